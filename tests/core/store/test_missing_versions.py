"""The brief, `verify` and a run when git lacks an old version of a file, and nothing is cached."""

import shutil

import pytest
from support import TODAY, bullets, mostly_slow, run

from gitmemory import RepositoryError

FACTS = [f"{TODAY} Ink is dear", f"{TODAY} Buyers like short titles", f"{TODAY} The shop closes on Mondays"]
WARNING = "The history is incomplete"


def lose(repo, name):
    """Delete an object and all caches. Return a function that puts the object back."""
    blob = repo.git("rev-parse", name)
    path = f".git/objects/{blob[:2]}/{blob[2:]}"
    content = (repo.path / path).read_bytes()
    repo.write(path, None)
    shutil.rmtree(repo.path / ".git/gitmemory/cache", ignore_errors=True)
    return lambda: repo.write(path, content)


def grow(repo, path="MEMORY.md"):
    for count in (1, 2, 3):
        repo.save({path: bullets(*FACTS[:count])})


@pytest.mark.parametrize(
    ("commit", "path"),
    mostly_slow([("HEAD~", "MEMORY.md"), ("HEAD", "MEMORY.md"), ("HEAD~", "TODO.md"), ("HEAD~", "CLAUDE.md")]),
)
def test_the_present_memory_is_shown_with_a_warning(repo, commit, path):
    repo.save(bullets(*FACTS))
    grow(repo, path)
    repo.append("MEMORY.md", bullets("The sale is on (until: 2020-01-01)"))
    lose(repo, f"{commit}:{path}")

    brief = repo.cli("brief").stdout
    assert WARNING in brief and f"{path} cannot be read" in brief and all(fact in brief for fact in FACTS)
    verified = repo.cli("verify").stdout
    assert WARNING in verified and f"{path} cannot be read" in verified and "it was valid only until" in verified


def test_the_gap_is_no_part_of_any_other_answer(repo):
    grow(repo)
    beliefs = repo.memory.blame()
    put_back = lose(repo, "HEAD~:MEMORY.md")
    assert repo.memory.verify().warnings
    with pytest.raises(RepositoryError, match=r"MEMORY\.md cannot be read"):
        repo.memory.blame()

    put_back()
    assert repo.memory.blame() == beliefs and WARNING not in repo.memory.brief().text


@pytest.mark.slow
def test_a_run_is_warned_and_hears_of_no_removal_that_never_was(repo, origin, tmp_path):
    run(repo, "true")
    grow(repo)
    repo.git("push", "-q", "--no-verify")
    lose(repo, "HEAD~:MEMORY.md")

    result = run(repo, f"cat > {tmp_path}/prompt; echo '- {TODAY} Cats purr' >> MEMORY.md")
    prompt = (tmp_path / "prompt").read_text()
    assert WARNING in prompt and not any("removed" in line and "Ink is dear" in line for line in prompt.splitlines())
    assert result.outcome == "complete" and "Cats purr" in repo.git("show", "HEAD:MEMORY.md")


@pytest.mark.slow
def test_a_partial_clone_whose_remote_is_gone(repo, tmp_path):
    grow(repo)
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "partial", "--filter=blob:none")
    repo.path.rename(tmp_path / "gone")
    brief = clone.cli("brief").stdout
    assert WARNING in brief and all(fact in brief for fact in FACTS)
