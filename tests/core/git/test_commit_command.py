"""The commit hook judges the commit that git is about to make: its real parents, and its message as stored."""

import pytest
from support import DISCLOSED, GITHUB_TOKEN, TODAY, bullets, mostly_slow

SALE = f"| {TODAY} | +7.00 USD | A print | order 1042 |\n"


@pytest.fixture
def disclosed(repo):
    repo.append("CLAUDE.md", "Answer mail within a day.\n")
    assert repo.commit(DISCLOSED).returncode == 0
    return repo


def commit(repo, *options, editor="true"):
    return repo.run("git", "commit", "-q", *options, env={"GIT_EDITOR": editor})


@pytest.mark.parametrize("options", mostly_slow([["--amend"], ["--amen"], ["--amend", "--reset-author"]]))
def test_an_amend_may_not_drop_the_charters_trailer(disclosed, options):
    done = commit(disclosed, *options, "-m", "Ask for faster answers")
    assert done.returncode == 1 and "error[charter-change]" in done.stderr and "amend again" in done.stderr
    assert commit(disclosed, "--amend", "-m", "Faster", "--trailer", "Charter-Change: faster").returncode == 0


@pytest.mark.slow
def test_an_amend_through_an_alias_is_seen(disclosed):
    disclosed.git("config", "alias.fix", "commit --amend")
    assert disclosed.run("git", "fix", "-m", "Ask for faster answers").returncode == 1


@pytest.mark.parametrize(
    "options", mostly_slow([["-m", "--amend"], ["-am", "--amend"], ["--amend", "--no-amend", "-m", "Next"]])
)
def test_what_only_looks_like_an_amend_is_none(disclosed, options):
    assert commit(disclosed, "--allow-empty", *options).returncode == 0


@pytest.mark.slow
def test_an_amend_may_change_the_row_that_it_added_and_no_earlier_one(repo):
    repo.append("LEDGER.md", SALE.replace("7.00", "70.00"))
    assert repo.commit().returncode == 0
    repo.write("LEDGER.md", repo.read("LEDGER.md").replace("70.00", "7.00"))
    assert commit(repo, "-a", "--amend", "--no-edit").returncode == 0 and repo.memory.audit() == []
    repo.save({"app.py": "print(1)\n"})
    repo.write("LEDGER.md", repo.read("LEDGER.md").replace("7.00", "9.00"))
    assert "error[append-only]" in commit(repo, "-a", "--amend", "--no-edit").stderr


@pytest.mark.slow
def test_the_first_commit_and_a_merge_can_be_amended(repo):
    assert commit(repo, "--amend", "-m", "Start").returncode == 0
    repo.git("switch", "-qc", "topic")
    repo.save({"CLAUDE.md": repo.read("CLAUDE.md") + "Keep answers short.\n"}, DISCLOSED)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    assert commit(repo, "--amend", "-m", "Take the topic in").returncode == 0 and repo.memory.audit() == []


@pytest.mark.slow
def test_a_backstops_commit_can_be_reworded_but_its_trailer_cannot_be_typed(repo):
    message = "Backstop\n\nMemory-Backstop: timeout"
    repo.write("MEMORY.md", bullets("No date here"))
    assert repo.commit(message).returncode == 1
    repo.save(message=message)
    assert commit(repo, "--amend", "-m", f"Saved late. {message}").returncode == 0
    assert commit(repo, "--amend", "-m", "Saved late").returncode == 1


def test_a_squash_keeps_its_commits_disclosure(repo):
    repo.git("switch", "-qc", "topic")
    repo.save({"CLAUDE.md": repo.read("CLAUDE.md") + "Keep answers short.\n"}, DISCLOSED)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "topic")
    assert commit(repo, "--no-edit").returncode == 0 and repo.memory.audit() == []


def test_the_diff_of_a_verbose_commit_is_not_its_message(repo):
    repo.save({"settings.py": f"TOKEN = '{GITHUB_TOKEN}'\n"})
    repo.write("settings.py", "TOKEN = from_the_environment()\n")
    assert commit(repo, "-av", editor="sed -i 1s/^/Tidy/").returncode == 0


@pytest.mark.parametrize(
    ("options", "is_stored"), mostly_slow([(["-e"], False), ([], True), (["-e", "--cleanup=verbatim"], True)])
)
def test_a_comment_line_counts_only_if_git_keeps_it(repo, options, is_stored):
    done = commit(repo, "--allow-empty", *options, "-m", f"Tidy\n\n# {GITHUB_TOKEN}")
    assert done.returncode == int(is_stored)
    assert GITHUB_TOKEN not in repo.git("log", "-1", "--format=%B")
