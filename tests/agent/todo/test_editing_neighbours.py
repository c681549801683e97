"""Editing an item leaves the text around it alone."""

import pytest


@pytest.mark.parametrize(
    ("before", "command", "after"),
    [
        (
            "- [ ] Ask why parcels get blocked by customs, then resend\n",
            "done",
            "- [x] Ask why parcels get blocked by customs, then resend\n",
        ),
        (
            "- [ ] Sell abroad (blocked on: tax id; unblocks: owner)\n  - Blocked countries need a list\n    - Ask the post\n",
            "unblock",
            "- [ ] Sell abroad\n  - Blocked countries need a list\n    - Ask the post\n",
        ),
        (
            "| Task  | Status |\n|---|---|\n| Order ink  | open |\n",
            "done",
            "| Task  | Status |\n|---|---|\n| Order ink  | done |\n",
        ),
    ],
)
def test_a_change_of_state_keeps_the_items_words(repo, before, command, after):
    repo.save({"TODO.md": before})
    assert repo.cli("todo", command, "1").returncode == 0
    assert repo.read("TODO.md") == after


@pytest.mark.parametrize(
    ("top", "tasks"),
    [(True, "1. [ ] Order glue\n2. [ ] Order ink\n"), (False, "1. [ ] Order ink\n2. [ ] Order glue\n")],
)
def test_a_new_item_joins_the_tasks_and_leaves_another_list_alone(repo, top, tasks):
    steps = "\nAfter each sale:\n\n1. Pack it\n2. Post it\n"
    repo.save({"TODO.md": f"# To do\n1. [ ] Order ink\n{steps}"})
    repo.memory.todo_add("Order glue", top=top)
    assert repo.read("TODO.md") == f"# To do\n{tasks}{steps}"


def test_a_new_item_goes_to_the_stage_that_has_open_ones(repo):
    stages = "# To do\n## Spring\n- [ ] Sell abroad (blocked on: tax id; unblocks: owner)\n## Summer\n- [ ] Order ink\n"
    repo.save({"TODO.md": stages})
    repo.memory.todo_add("Order glue")
    assert repo.read("TODO.md") == stages + "- [ ] Order glue\n"
