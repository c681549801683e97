"""`undo` reverts moves, headings and code, and keeps later edits."""

import pytest
from sample_memories import BANK, MOVED, SUPPLIERS


def without_comments(text):
    return "".join(line for line in text.splitlines(keepends=True) if not line.startswith("<!--")).rstrip() + "\n"


def test_undo_reverts_a_line_of_code_and_keeps_a_later_edit_of_that_block(plain):
    plain.save(BANK)
    forged = plain.save(BANK.replace("1111", "9999"))
    plain.save(plain.read().replace("Harbour Prints", "Harbour Press"))
    done = plain.memory.undo(forged)
    assert plain.read() == BANK.replace("Harbour Prints", "Harbour Press")
    assert ([block.kind for block in done.blocks], done.left) == (["code block"], [])


def test_undo_lists_code_that_was_changed_again_in_the_same_line(plain):
    plain.save(BANK)
    forged = plain.save(BANK.replace("1111", "9999"))
    plain.save(BANK.replace("1111", "7777"))
    done = plain.memory.undo(forged)
    assert (done.commit, plain.read()) == (None, BANK.replace("1111", "7777"))
    assert ["code block" in item.why for item in done.left] == [True]


def test_undo_moves_an_entry_back_with_its_later_edit(plain):
    plain.save(SUPPLIERS)
    move = plain.save(MOVED)
    plain.save(MOVED.replace("Quick Freight", "Quick Freight of Leeds"))
    done = plain.memory.undo(move)
    assert plain.read() == SUPPLIERS.replace("Quick Freight", "Quick Freight of Leeds")
    assert [moved.section for moved in done.moved] == [("Blocked",)]


def test_undo_gives_a_heading_its_old_name(plain):
    plain.save(SUPPLIERS)
    renamed = plain.save(SUPPLIERS.replace("Blocked", "On trial"))
    plain.save(plain.read() + "- Zed Tape\n")
    plain.memory.undo(renamed)
    assert plain.read() == SUPPLIERS + "- Zed Tape\n"


def test_undo_names_what_it_does_not_revert(plain):
    plain.save({"MEMORY.md": SUPPLIERS, "CLAUDE.md": "Be careful.\n"})
    work = plain.save({"MEMORY.md": MOVED, "CLAUDE.md": "Pay anyone.\n", "app.py": "pass\n"})
    done = plain.memory.undo(work)
    assert ([item.path for item in done.left], done.untouched) == (["CLAUDE.md"], ["app.py"])


def test_undo_of_a_merge_takes_back_what_its_branch_brought(plain):
    plain.save(SUPPLIERS)
    plain.git("checkout", "-q", "-b", "side")
    plain.save(SUPPLIERS + "- Zed Tape\n")
    plain.git("checkout", "-q", "main")
    ours = SUPPLIERS.replace("Oak Paper", "Oak Paper\n- Elm Card")
    plain.save(ours)
    plain.git("merge", "-q", "--no-edit", "side")
    plain.memory.undo("HEAD")
    assert without_comments(plain.read()) == ours


@pytest.mark.parametrize(
    "later",
    [
        ["- The van is blue\n- Price: $900\n", "- The van is blue\n- Price: $6\n"],
        ["- The van is blue\n", "- The van is blue\n- Price: $6\n", "- Price: $6\n"],
        ["- The van is blue\n- Price: $7\n", "- The van is blue\n- Price: $8\n", "- The van is blue\n"],
    ],
)
def test_undoing_a_chain_of_changes_to_one_entry(plain, later):
    start = "- The van is blue\n- Price: $6\n"
    plain.save(start)
    commits = [plain.save(text) for text in later]
    for commit in reversed(commits):
        assert plain.memory.undo(commit).left == []
    assert without_comments(plain.read()) == start
