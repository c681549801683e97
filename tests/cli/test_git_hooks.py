"""The native hooks judge exactly what is being committed."""

import pytest
from support import DISCLOSED, LEDGER_HEAD, TODAY, bullets

BAD, GOOD = bullets(f"{TODAY} Revenue $900."), bullets(f"{TODAY} Revenue $900 (source: shop dashboard).")


def test_a_refusal_lists_everything_and_one_retry_mends_it(repo):
    template = repo.read()
    repo.write("MEMORY.md", template + BAD)
    repo.append("CLAUDE.md", "Be bold.\n")
    refused = repo.commit()
    line = len(template.splitlines()) + 1
    assert refused.returncode == 1
    assert refused.stderr.endswith(
        f'MEMORY.md:{line}:22: error[unsourced-number] "$900" has no source\n'
        f"    - {TODAY} Revenue $900.\n"
        "  help: add (source: where you read it). If you did not check it, write (estimate).\n"
        f"Commit refused: 2 errors. Your edits are still on disk. Today is {TODAY}.\n"
        "Fix them, run `git add CLAUDE.md MEMORY.md`, and commit again.\n"
    )
    assert "Charter-Change" in refused.stderr and "no-verify" not in refused.stderr and "toml" not in refused.stderr
    repo.write("MEMORY.md", template + GOOD)
    assert repo.commit("Work\n\nCharter-Change: bolder\n\nCo-Authored-By: Agent <a@example.com>").returncode == 0


@pytest.mark.parametrize("how", [["-a"], ["MEMORY.md"], ["-a", "--amend"]])
def test_commit_all_and_commit_path_see_the_new_text(repo, how):
    repo.write("MEMORY.md", BAD)
    assert "unsourced-number" in repo.run("git", "commit", "-m", "Work", *how).stderr
    repo.write("MEMORY.md", GOOD)
    assert repo.run("git", "commit", "-m", "Work", *how).returncode == 0


@pytest.mark.parametrize(("staged", "on_disk", "status"), [(GOOD, BAD, 0), (BAD, GOOD, 1)])
def test_partial_staging(repo, staged, on_disk, status):
    repo.write("MEMORY.md", staged)
    repo.git("add", "MEMORY.md")
    repo.write("MEMORY.md", on_disk)
    assert repo.cli("check", "--staged").returncode == status
    assert repo.run("git", "commit", "-m", "Work").returncode == status
    assert repo.read() == on_disk


def test_the_first_commit(plain):
    plain.memory.init()
    plain.write("MEMORY.md", BAD)
    assert plain.commit().returncode == 1
    plain.write("MEMORY.md", GOOD)
    assert plain.commit().returncode == 0


@pytest.mark.parametrize("command", [["rm", "-q", "TODO.md"], ["mv", "TODO.md", "TASKS.md"]])
def test_a_deleted_or_renamed_file(repo, command):
    repo.git(*command)
    assert "missing-file" in repo.commit().stderr


@pytest.mark.parametrize("target", ["/etc/hostname", "notes.md"])
def test_a_file_swapped_for_a_link(repo, target):
    repo.write("notes.md", "")
    repo.write("MEMORY.md", None)
    (repo.path / "MEMORY.md").symlink_to(target)
    assert "symbolic link" in repo.commit().stderr


def test_a_charter_that_was_always_a_link_is_guarded_through_it(plain):
    plain.write("rules.txt", "Spend nothing.\n")
    (plain.path / "CLAUDE.md").symlink_to("rules.txt")
    plain.adopt()
    plain.write("rules.txt", "Spend freely.\n")
    assert "charter-change" in plain.commit().stderr


def test_no_commit_loosens_its_own_rules(repo):
    repo.write("MEMORY.md", GOOD * 201)
    repo.write(".gitmemory.toml", "format = 1\n[caps.memory]\nlines = 999\n")
    assert "size-cap" in repo.run("git", "commit", "-m", "Work", "MEMORY.md").stderr
    assert "size-cap" in repo.commit(DISCLOSED).stderr


def test_a_disclosed_move(repo):
    (repo.path / "my notes").mkdir()
    repo.git("mv", "MEMORY.md", "my notes/brain.txt")
    repo.append(".gitmemory.toml", '[files]\nmemory = "my notes/brain.txt"\n')
    assert repo.commit().returncode == 1
    assert repo.commit(DISCLOSED).returncode == 0
    repo.append("my notes/brain.txt", BAD)
    assert "my notes/brain.txt" in repo.commit().stderr


@pytest.mark.parametrize(("path", "broken"), [(".gitmemory.toml", b"format = ["), ("LEDGER.md", b"caf\xe9")])
def test_a_broken_parent_is_no_dead_end(repo, path, broken):
    sound = repo.read(path)
    repo.write(path, broken)
    refused = repo.commit(DISCLOSED)
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1 and path in refused.stderr
    repo.save(message=DISCLOSED)
    repo.save({"other.txt": "x"})
    assert [each.rule for each in repo.memory.audit() if each.level == "error"] == ["unreadable"]
    repo.write(path, sound)
    assert repo.commit(DISCLOSED).returncode == 0
    assert repo.cli("audit").returncode == 0


def test_a_typed_backstop_trailer_gets_no_one_past(repo):
    repo.write("MEMORY.md", BAD)
    assert repo.commit("Work\n\nMemory-Backstop: timeout").returncode == 1


class TestMerges:
    @pytest.fixture
    def merging(self, repo):
        """A merge in progress, whose other side brings an old fault, a sale and a disclosed charter change."""
        repo.git("checkout", "-q", "-b", "side")
        sale = LEDGER_HEAD + "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
        repo.save({"MEMORY.md": BAD, "LEDGER.md": sale, "CLAUDE.md": "New.\n"}, DISCLOSED)
        repo.git("checkout", "-q", "main")
        repo.save({"notes.txt": "x"})
        repo.git("merge", "--no-commit", "side")
        return repo

    def test_it_does_not_answer_for_its_parents(self, merging):
        assert merging.commit("Merge").returncode == 0

    @pytest.mark.parametrize(
        ("path", "text", "rule"),
        [
            ("MEMORY.md", BAD + "- evil\n", "undated-entry"),
            ("LEDGER.md", LEDGER_HEAD, "append-only"),
            ("CLAUDE.md", "Mine.\n", "charter-change"),
        ],
    )
    def test_it_answers_for_what_it_does_itself(self, merging, path, text, rule):
        merging.write(path, text)
        assert rule in merging.commit("Merge").stderr

    def test_overflowing_a_cap_is_a_warning(self, repo):
        repo.save("# Memory\n")
        repo.git("checkout", "-q", "-b", "side")
        repo.save("# Memory\n" + bullets(*(f"2026-03-01 Side step {n}" for n in range(120))))
        repo.git("checkout", "-q", "main")
        repo.save("# Memory\n" + bullets(*(f"2026-03-02 Main task {n}" for n in range(120))))
        merged = repo.run("git", "merge", "side")
        assert merged.returncode == 0 and "warning[size-cap]" in merged.stderr
