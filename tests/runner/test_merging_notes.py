"""Notes that two clones wrote at once."""

import pytest
from sample_histories import LATER, with_note
from support import problems, run


@pytest.fixture
def noted(repo):
    return with_note(repo)


@pytest.mark.slow
def test_two_sessions_in_one_new_note_both_stay_whole(noted, origin, phone):
    noted.adopt()

    def session(name):
        return f"printf '# Today\\n\\n## {name}\\n- Ran the tests\\n- Met {name}\\n' > {LATER}"

    run(
        noted,
        f"(cd {phone.path}; git pull -q; {session('Ann')}; git add .; git commit -qm a; git push -q); {session('Bo')}",
    )
    assert noted.read(LATER) == "# Today\n\n## Bo\n- Ran the tests\n- Met Bo\n\n## Ann\n- Ran the tests\n- Met Ann\n"


@pytest.mark.slow
def test_a_file_that_only_fits_the_glob_is_merged_as_git_would(repo):
    repo.save({".gitmemory.toml": 'format = 2\n[files]\nnotes = ["**/*.md"]\n'})
    assert problems(repo) == ["merge-driver"]
    repo.adopt().git("branch", "side")
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        repo.save({"CLAUDE.md": f"{branch}\n"})
    assert repo.run("git", "merge", "side").returncode == 1 and "<<<<<<<" in repo.read("CLAUDE.md")
