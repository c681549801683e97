"""Dropping a to-do item that will not be done."""

import pytest
from support import needs

from gitmemory import UsageError

LISTS = [
    "# To do\n\n1. [ ] Post in the forum\n   - find the rules\n2. [ ] Draft the newsletter\n",
    "| Task | Status |\n|---|---|\n| Post in the forum | open |\n| Draft the newsletter | open |\n",
]


@pytest.mark.parametrize("start", LISTS)
def test_the_item_goes_and_the_history_keeps_the_reason(repo, start):
    repo.save({"TODO.md": start})
    task = repo.memory.blame("TODO.md")[0].id
    assert repo.cli("todo", "drop", task, "the account is banned").returncode == 0
    assert [(item.number, item.status) for item in repo.memory.todo().items] == [(1, "open")]
    assert "forum" not in repo.read("TODO.md") and repo.rules() == []

    repo.save()
    assert "the account is banned" in repo.cli("show", task).stdout
    assert "the account is banned" in repo.cli("log").stdout
    assert repo.memory.todo().next_action.count("newsletter") == 1


@pytest.mark.parametrize("is_block_committed", [False, True])
def test_it_is_no_loss_after_a_squash(repo, is_block_committed):
    base = repo.save({"TODO.md": LISTS[0]})
    task = repo.memory.blame("TODO.md")[0].id
    repo.memory.todo_block("forum", "an account", "owner")
    if is_block_committed:
        repo.save()
    repo.memory.todo_drop("forum", "the account is banned")
    repo.memory.todo_drop("newsletter")
    repo.save()
    repo.memory.todo_add("Sweep")
    repo.save()

    repo.git("reset", "--soft", base)
    assert repo.rules() == []
    repo.save()
    assert repo.memory.show(task).events[-1].forgotten == "the account is banned"


def test_a_question_is_withdrawn_by_its_id_in_status(repo):
    repo.memory.ask("May I buy the domain?")
    repo.save()
    (need,) = needs(repo, "question")
    assert repo.memory.todo_drop(need.id).notes == ["The question is withdrawn."]
    assert needs(repo, "question") == [] and repo.rules() == []


def test_a_dropped_item_can_be_added_again(repo):
    repo.save({"TODO.md": LISTS[1]})
    repo.memory.todo_drop("forum", "banned")
    repo.save()
    repo.memory.todo_add("Post in the forum")
    assert len(repo.memory.todo().items) == 2 and repo.rules() == []


def test_an_unclear_name_drops_nothing(repo):
    repo.save({"TODO.md": LISTS[0]})
    with pytest.raises(UsageError, match="matches 2 items"):
        repo.memory.todo_drop("the")
    assert repo.read("TODO.md") == LISTS[0]
