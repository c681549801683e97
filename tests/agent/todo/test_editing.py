"""Adding to the to-do list, and changing its items."""

import pytest

from gitmemory import Refused, UsageError


class TestTodo:
    def test_a_list_through_its_life(self, repo):
        repo.save({"TODO.md": "# To do\n1. [ ] Draft\n   - outline first\n2. [ ] Print\n\n## Backlog\n- [ ] Dream\n"})
        for command in (
            ["add", "Ship"],
            ["top", "ship"],
            ["done", "1"],
            ["block", "draft", "--on", "copy", "--unblocks", "owner"],
        ):
            assert repo.cli("todo", *command).returncode == 0
        assert repo.read("TODO.md") == (
            "# To do\n1. [x] Ship\n2. [ ] Draft (blocked on: copy; unblocks: owner)\n   - outline first\n3. [ ] Print\n"
            "\n## Backlog\n- [ ] Dream\n"
        )
        assert repo.json("todo")["next_action"] == "Print"
        repo.memory.todo_unblock(2)
        assert repo.memory.todo().next_action == "Draft\n  - outline first" and repo.rules() == []

    def test_a_table(self, repo):
        head = "| Task | Status |\n|---|---|\n"
        repo.save({"TODO.md": head + "| Draft | open |\n"})
        repo.memory.todo_add("Print | bind", top=True)
        repo.memory.todo_block("Draft", "copy", "owner")
        repo.memory.todo_done("Draft")
        assert repo.read("TODO.md") == head + "| Print \\| bind | open |\n| Draft | done |\n"

    def test_an_unclear_name_and_an_empty_reason(self, repo):
        repo.save({"TODO.md": "- [ ] Draft one\n- [ ] Draft two\n"})
        with pytest.raises(UsageError, match="matches 2 items"):
            repo.memory.todo_done("draft")
        with pytest.raises(Refused, match="blocked-reason"):
            repo.memory.todo_block(1, "copy", "")
