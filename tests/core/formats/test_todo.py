"""To-do lists as people keep them: each is read right, or the doubt is reported."""

from datetime import date

import pytest
from sample_files import AS_SAVED, LISTS, as_saved
from support import TODAY

from gitmemory.core.formats import TODO
from gitmemory.core.formats.todo import next_item, read_items
from gitmemory.core.markdown.document import Document


def test_todo_states():
    text = """# To do
- [x] shipped
- [!] shop — BLOCKED BY: ID check; owner unblocks
- [~] fix the launch blocker
- [ ] UNBLOCKED: newsletter
## Backlog
- [ ] someday
"""
    items = read_items(Document(text))
    assert [item.status for item in items] == ["done", "blocked", "open", "open", "open"]
    assert (items[1].task.blocked_on, items[1].task.unblocks) == ("ID check", "owner")
    assert next_item(items, date(2026, 3, 2)).text == "fix the launch blocker"


@pytest.mark.parametrize("name", LISTS)
def test_the_next_action_is_a_task_that_is_open(name):
    for document in as_saved(TODO, f"# To do\n\n{LISTS[name]}"):
        assert "Frame the prints" in next_item(read_items(document), TODAY).text


def test_the_next_action_is_read_from_a_file_however_it_was_saved(plain):
    for saved in AS_SAVED.values():
        plain.write("TODO.md", saved(f"# To do\n\n{LISTS['a bold caption']}"))
        assert "Frame the prints" in plain.memory.todo().next_action


def test_a_list_that_cannot_be_read_is_not_called_empty(repo):
    repo.save({"TODO.md": "# To do\n\nFirst frame the prints, and then order ink.\n"})
    assert "no task could be read" in repo.cli("todo").stdout
    assert "no task could be read" in repo.memory.brief().text


def test_a_state_in_doubt_is_told_beside_the_next_action(repo):
    repo.save({"TODO.md": "| Task | Status |\n|---|---|\n| Frame the prints | sorted |\n"})
    assert 'It may be done already: its status "sorted" is taken as open' in repo.memory.brief().text
