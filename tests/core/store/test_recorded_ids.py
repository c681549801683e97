"""A cited id can still be followed after a squash, an amend or a shallow clone gives its entry another id."""

import pytest
from support import bullets

from gitmemory.agent.memory.causes.aliases import find_by_recorded_id
from gitmemory.core.git.repository import Repository
from gitmemory.core.markdown.declarations import is_declaration, read_stated_outcomes
from gitmemory.core.store.store import Store

pytestmark = pytest.mark.slow

FIRST = "2026-03-01 The marketplace hides cheap products"
REWORDED = "2026-03-01 The marketplace hides all cheap products"
CITING_COMMANDS = {
    "MEMORY.md": ("add", "--kind", "decision"),
    "TODO.md": ("todo", "add"),
    "LEDGER.md": ("ledger", "add", "--source", "till", "9.00 USD"),
}


def do(repo, *arguments):
    done = repo.cli(*arguments)
    assert done.returncode == 0, done.stderr


def assert_leads_to(repo, cited_id, words, path=None):
    todays_id = repo.belief(words, path).id
    assert todays_id != cited_id
    assert find_by_recorded_id(Store(Repository(repo.path)), [cited_id, "2345abcd"]) == {cited_id: todays_id}


def assert_commits_quietly(repo):
    done = repo.commit()
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.parametrize("path", CITING_COMMANDS)
def test_a_reworded_cause_after_a_shallow_clone_and_a_squash(repo, tmp_path, path):
    start = repo.head
    repo.save(bullets(FIRST))
    repo.save(bullets(REWORDED))
    cause = repo.belief("hides").id
    for text in ("Go upmarket", "Order a sign"):  # the second must still join the list or table, above the comment
        do(repo, *CITING_COMMANDS[path], text, "--because", cause)
        assert_commits_quietly(repo)
    comment = repo.read(path).splitlines()[-1]
    assert cause in comment and is_declaration(comment) and read_stated_outcomes(comment) == {}

    assert_leads_to(repo.clone(tmp_path / "shallow", "--depth=1"), cause, "hides")
    repo.git("reset", "--soft", start)
    assert_commits_quietly(repo)
    assert_leads_to(repo, cause, "hides")


def test_a_cause_that_is_replaced_twice_before_its_first_commit(repo):
    do(repo, "add", "The shop opens on Monday", "--kind", "fact")
    cause = repo.belief("opens").id
    do(repo, "todo", "add", "Reprice", "--because", cause)
    assert "<!-- gitmemory" not in repo.read() + repo.read("TODO.md")  # the id follows from the wording

    do(repo, "add", "Trading starts on Friday", "--kind", "fact", "--replaces", cause)
    do(repo, "add", "Doors unlock at the weekend", "--kind", "fact", "--replaces", repo.belief("Trading").id)
    assert_commits_quietly(repo)
    assert_leads_to(repo, cause, "Doors")


def test_a_cited_task_that_is_ticked_in_an_amend(repo):
    do(repo, "todo", "add", "Read the inbox")
    cause = repo.belief("inbox", "TODO.md").id
    do(repo, "add", "Go upmarket", "--kind", "decision", "--because", cause)
    repo.save()
    do(repo, "todo", "done", "inbox")
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert_leads_to(repo, cause, "inbox", "TODO.md")


@pytest.mark.parametrize("command", ["forget", "retract"])
def test_a_record_outlasts_the_cause(repo, command):
    start = repo.head
    repo.save(bullets(FIRST))
    repo.save(bullets(REWORDED))
    cause = repo.belief("hides").id
    do(repo, *CITING_COMMANDS["MEMORY.md"], "Go upmarket", "--because", cause)
    repo.git("reset", "--soft", start)
    repo.save()

    todays_id = repo.belief("hides").id
    do(repo, command, todays_id, "it was a scam")
    repo.save()
    assert find_by_recorded_id(Store(Repository(repo.path)), [cause]) == {cause: todays_id}


def test_a_merge_keeps_the_records_of_both_sides(repo):
    repo.save(bullets(FIRST, "2026-03-01 The van is painted blue"))
    repo.save(bullets(REWORDED, "2026-03-01 The van is painted dark blue"))
    causes = [repo.belief(words).id for words in ("hides", "van")]
    repo.git("branch", "side")
    do(repo, "todo", "add", "Reprice", "--because", causes[0])
    repo.save()
    repo.git("switch", "-q", "side")
    do(repo, "todo", "add", "Order a sign", "--because", causes[1])
    repo.save()
    repo.git("merge", "-q", "--no-edit", "-")
    assert all(f"{cause} is " in repo.read("TODO.md") for cause in causes)
