"""What `retract` and `restore` commit, and what the other writers say of leaving a change uncommitted."""

import pytest
from support import TODAY, bullets, run

FALSE, TRUE = f"{TODAY} The marketplace hides cheap products", f"{TODAY} Parcels leave at noon"


@pytest.fixture
def false_id(repo):
    repo.save("## Facts\n" + bullets(FALSE, TRUE))
    return repo.belief("marketplace").id


def test_retract_commits_its_own_change_alone(repo, false_id):
    repo.write("draft.txt", "Half a thought\n")
    repo.git("add", "draft.txt")
    done = repo.cli("retract", false_id, "the mail was phishing")
    assert f"(committed as {repo.head[:8]})" in done.stdout and "Not committed" not in done.stderr
    assert repo.git("show", "--name-only", "--format=") == "MEMORY.md"
    assert repo.status == "A  draft.txt"
    assert repo.memory.audit() == []


def test_restore_commits(repo, false_id):
    repo.save("## Facts\n" + bullets(TRUE))
    assert repo.json("restore", false_id)["commit"] == repo.head
    assert FALSE in repo.git("show", "HEAD:MEMORY.md") and repo.status == ""


def test_restoring_an_uncommitted_deletion_leaves_nothing_to_commit(repo, false_id):
    head = repo.head
    repo.write("MEMORY.md", "## Facts\n" + bullets(TRUE))
    assert repo.cli("restore", false_id).stderr == ""
    assert repo.head == head and repo.status == ""


def test_a_file_with_other_changes_is_written_and_not_committed(repo, false_id):
    head = repo.head
    repo.append("MEMORY.md", bullets(f"{TODAY} Half a thought"))
    done = repo.cli("retract", false_id, "the mail was phishing")
    assert "not committed, because MEMORY.md had other uncommitted changes" in done.stderr
    assert repo.head == head and "phishing" in repo.read()


def test_nothing_is_committed_into_an_open_merge(repo, false_id):
    repo.git("switch", "-qc", "side")
    repo.save({"side.txt": "x\n"})
    repo.git("switch", "-q", "-")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "side")
    head = repo.head
    assert "merge is in progress" in repo.cli("retract", false_id, "the mail was phishing").stderr
    assert repo.head == head


def test_with_no_commit_it_only_writes(repo, false_id):
    head = repo.head
    assert "Not committed yet: MEMORY.md" in repo.cli("retract", false_id, "it was phishing", "--no-commit").stderr
    assert repo.head == head


def test_the_library_commits_only_when_asked(repo, false_id):
    assert repo.memory.retract(false_id, "the mail was phishing").commit is None
    repo.git("checkout", "MEMORY.md")
    assert repo.memory.retract(false_id, "the mail was phishing", commit=True).commit == repo.head


@pytest.mark.slow
def test_in_a_run_the_run_commits(repo, false_id):
    head = repo.head
    result = run(repo, f"gitmemory retract {false_id} 'the mail was phishing'; git rev-parse HEAD")
    assert result.output.split()[-1] == head and "Not committed" not in result.errors
    assert "phishing" in repo.git("show", "HEAD:MEMORY.md")


@pytest.mark.slow
def test_the_brief_says_that_the_owner_retracted_it(repo, false_id):
    run(repo, "true")
    repo.cli("retract", false_id, "the mail was phishing")
    text = repo.memory.brief().text
    assert f'retracted an entry of MEMORY.md as false: "{FALSE}"' in text
    assert f'wrote an entry of MEMORY.md: "{FALSE}"' not in text


@pytest.mark.parametrize(
    ("command", "path"),
    [
        (["add", "Frames come from the neighbour"], "MEMORY.md"),
        (["todo", "add", "Order ink"], "TODO.md"),
        (["ledger", "add", "+5 USD", "A print", "--source", "order 1042"], "LEDGER.md"),
        (["directive", "add", "Sell prints", "--no-commit"], "HUMAN_DIRECTIVE.md"),
    ],
)
def test_a_writer_that_does_not_commit_says_so(repo, command, path):
    assert f"Not committed yet: {path}." in repo.cli(*command).stderr
