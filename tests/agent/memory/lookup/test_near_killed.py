"""Whoever writes near a killed idea is shown that idea and its reason."""

import pytest

GRAVEYARD = "## Graveyard\n- 2026-02-01 Killed: Reddit promotion, because the account was shadowbanned\n"


@pytest.mark.parametrize("command", [["add"], ["todo", "add"], ["ask"]])
def test_the_writer_and_check_show_it_once_with_no_advice_to_forget_it(repo, command):
    repo.save(GRAVEYARD)
    for done in repo.cli(*command, "Promote the kit on Reddit"), repo.cli("check"):
        printed = done.stdout + done.stderr
        assert done.returncode == 0 and printed.count("shadowbanned") == 1 and "forget" not in printed


def test_the_library_returns_it(repo):
    repo.save(GRAVEYARD)
    (idea,) = repo.memory.add("Promoted the kit on Reddit").near
    assert idea.is_killed and idea.id == repo.belief("shadowbanned").id
    assert "shadowbanned" in repo.memory.todo_add("Promote the kit on Reddit").notes[0]
    assert repo.memory.todo_add("Order ink").notes == []


def test_an_old_task_is_left_alone(repo):
    repo.save({"MEMORY.md": GRAVEYARD, "TODO.md": "1. [ ] Order ink\n2. [ ] Promote the kit on Reddit\n"})
    assert repo.memory.todo_top("Reddit").notes == [] and repo.memory.check().near == []


def test_a_run_is_not_shown_the_owners_draft(repo):
    repo.write("MEMORY.md", GRAVEYARD)
    done = repo.cli("todo", "add", "Promote the kit on Reddit", env={"GITMEMORY_RUN": "one"})
    assert done.returncode == 0 and "shadowbanned" not in done.stdout + done.stderr
