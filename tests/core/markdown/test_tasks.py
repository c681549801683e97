"""The note that says what blocks a task."""

import pytest
from support import bullets, mostly_slow, needs

from gitmemory.core.formats.todo import TODO, read_items


class TestBlockNotes:
    @pytest.mark.parametrize(
        ("item", "on", "who"),
        [
            ("[ ] Open a shop (blocked on: ID check; unblocks: owner)", "ID check", "owner"),
            ("[ ] Open a shop (blocked on: ID check, unblocks: Ana)", "ID check", "Ana"),
            ("[ ] Open a shop (blocked on: ID, tax number; unblocks: Ana, Rui)", "ID, tax number", "Ana, Rui"),
            ("[ ] Open a shop (waiting on: the owner)", "the owner", "owner"),
            ("[ ] Open a shop — BLOCKED BY: ID check", "ID check", None),
            ("[ ] Open a shop\n  - Blocked on: ID check\n  - Unblocks: Ana", "ID check", "Ana"),
            ("[ ] Open a shop ⛔", None, None),
            ("[!] Open a shop", None, None),
        ],
    )
    def test_a_note_is_read_replaced_and_taken_off(self, plain, item, on, who):
        plain.save({"TODO.md": bullets(item)})
        (read,) = plain.memory.todo().items
        assert (read.status, read.blocked_by, read.unblocks) == ("blocked", on, who)
        plain.memory.todo_block(1, "a lease", "landlord")
        assert plain.read("TODO.md") == "- [ ] Open a shop (blocked on: a lease; unblocks: landlord)\n"
        plain.write("TODO.md", bullets(item))
        plain.memory.todo_unblock(1)
        assert plain.read("TODO.md") == "- [ ] Open a shop\n"

    def test_a_note_comes_and_goes_beside_other_marks_whatever_its_words(self, plain):
        todo = bullets("[ ] Open a shop (until: March 5, 2027) (source: mail)")
        plain.save({"TODO.md": todo})
        plain.memory.todo_block(1, "ID (passport); tax", "[Ana]")
        (read,) = plain.memory.todo().items
        assert (read.blocked_by, read.unblocks) == ("ID passport tax", "Ana")
        plain.memory.todo_unblock(1)
        assert plain.read("TODO.md") == todo

    def test_talk_of_blocks_is_no_note(self):
        items = ["Fix the launch blocker", "UNBLOCKED: open a shop", "Print, no longer blocked", "List blocked senders"]
        assert [item.status for item in read_items(TODO.read(bullets(*items)))] == ["open"] * 4


@pytest.mark.parametrize(
    ("note", "is_need"),
    mostly_slow(
        [
            ("(waiting on owner OK — the directive says three)", True),
            ("— awaiting the owner's reply", True),
            ("[needs owner approval]", True),
            (", waiting for human review", True),
            ("and list what needs owner approval", False),
            ("(waiting for paint to dry is dull)", False),
        ]
    ),
)
def test_an_item_that_waits_for_the_owner_is_a_need(repo, note, is_need):
    assert repo.rules({"TODO.md": f"- [ ] Add Oban {note}\n- [ ] Make a sample\n"}) == []
    repo.save()
    assert bool(needs(repo, "blocked")) == is_need
    for need in needs(repo, "blocked"):
        repo.memory.answer(need.id, "Go ahead")
        assert repo.memory.todo().next_action == "Add Oban"
