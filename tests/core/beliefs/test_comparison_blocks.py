"""`diff` sees moves, headings and code, as well as entries."""

from sample_memories import BANK, MOVED, SUPPLIERS
from support import bullets


def test_diff_lists_a_move_which_keeps_its_id_and_age(plain):
    plain.save(SUPPLIERS, day="2026-03-02")
    before = plain.belief("Quick Freight")
    plain.save(MOVED, day="2026-03-09")

    (moved,) = plain.json("diff", "HEAD^..HEAD")["moved"]
    assert (moved["id"], moved["previous_section"], moved["section"]) == (before.id, ["Blocked"], ["Approved"])
    assert 'from "Blocked" to "Approved"' in plain.cli("diff", "HEAD^..HEAD").stdout
    after = plain.belief("Quick Freight")
    assert (after.id, after.since) == (before.id, before.since)


def test_a_renamed_heading_is_one_line(plain):
    plain.save(SUPPLIERS)
    plain.save(SUPPLIERS.replace("Blocked", "On trial"))
    found = plain.memory.diff("HEAD^..HEAD")
    assert found.moved == []
    assert [block.summary for block in found.blocks] == ['heading "Blocked" is now "On trial"']


def test_a_move_to_an_archive_is_only_counted(plain):
    plain.save(bullets("The van is blue", "The roof leaks in March"))
    plain.save({"MEMORY.md": bullets("The van is blue"), "memory/archive/2026.md": bullets("The roof leaks in March")})
    found = plain.memory.diff("HEAD^..HEAD")
    assert (found.moved, found.removed, found.added) == ([], [], [])
    assert "1 " in found.unlisted


def test_diff_shows_a_change_in_a_code_block(plain):
    plain.save(BANK)
    plain.save(BANK.replace("1111", "9999"))
    printed = plain.cli("diff", "HEAD^..HEAD").stdout
    assert 'code block changed under "Bank"' in printed
    assert "[-1111-]{+9999+}" in printed
