"""Where a merge puts things, and that it neither loses nor doubles any."""

import itertools

import pytest
from support import LEDGER_HEAD, bullets

from gitmemory.core.formats import ROLES
from gitmemory.core.merging.content import OnConflict
from gitmemory.core.merging.merge import merge

A, B, C, D = (
    f"- 2026-01-01 {text}\n" for text in ("Covers are matte", "The owner is in Porto", "Ink is dear", "Post goes daily")
)
MINE, YOURS = "- 2026-01-02 Mine\n", "- 2026-01-03 Yours\n"


def merged(base, ours, theirs, role="memory", **options):
    return merge(ROLES[role], *map(ROLES[role].read, (base, ours, theirs)), **options).document.text


def either_way(base, one, other, role="memory"):
    """The result, which must not depend on which side is ours."""
    result = merged(base, one, other, role)
    assert merged(base, other, one, role) == result
    return result


def row(day, source, amount="+7.00 USD", words="Sale"):
    return f"| 2026-01-0{day} | {amount} | {words} | {source} |\n"


@pytest.mark.parametrize(
    "text",
    [
        A + B + A + A,
        A + "\n\n" + B + "## Facts\n\n\n" + C,
        "---\ntitle: Memory\n---\n" + A + "\n---\n\n" + B + "\n---\n",
        "<!-- one\n\ntwo -->\n\n```\ncode\n\ncode\n```\n" + A + "<!-- last\nwords -->\n",
        A + "  - child\n\n  more\n" + B,
        (A + B).replace("\n", "\r\n"),
    ],
)
def test_what_only_one_side_wrote_comes_through_byte_for_byte(text):
    assert either_way("", text, "") == either_way(text, text, text) == text
    assert either_way(text, text, "") == ""


class TestOrder:
    def test_any_reordering_on_one_side_is_kept_with_the_other_sides_addition(self):
        head, base = "## New\n", "## Old\n" + A + B + C + D
        for order in itertools.permutations([A, B, C, D]):
            moved = "## Old\n" + "".join(order)
            assert either_way(head + base, head + moved, head + MINE + base) == head + MINE + moved

    def test_an_addition_stays_by_its_neighbour_when_another_entry_moves(self):
        assert either_way(A + B + C + D, D + A + B + C, A + B + MINE + C + D) == D + A + B + MINE + C
        assert either_way(A + B + C + D, B + C + D + A, A + B + MINE + C + D) == B + MINE + C + D + A

    def test_the_entry_that_moved_is_the_one_that_leaves_its_neighbours(self):
        last = "- 2026-01-01 Mugs chip\n"
        moved, added = A + C + D + B + last, A + B + C + MINE + D + last
        assert either_way(A + B + C + D + last, moved, added) == A + C + MINE + D + B + last

    def test_one_side_may_both_reorder_and_drop(self):
        assert either_way(A + B + C + D, A + B + C + D, C + A + B) == C + A + B

    def test_where_both_sides_reorder_ours_stands(self):
        assert merged(A + B + C, C + A + B, B + A + C) == C + A + B

    def test_a_move_to_another_section_outlives_the_other_sides_reordering(self):
        text = "## Now\n{}## Later\n{}".format
        more = bullets("2026-01-01 Paper is thick", "2026-01-01 Boxes are brown")
        base, reordered, moved = text(A + B + C, more + D), text(A + B + C, D + more), text(B + C, more + A + D)
        now, later = merged(base, reordered, moved).split("## Later\n")
        assert now.split() == f"## Now\n{B}{C}".split() and later.replace(A, "") == D + more and later.count(A) == 1

    @pytest.mark.parametrize(
        ("role", "ours", "theirs", "first"),
        [
            ("memory", "2026-01-02 Mine", "2026-01-02 Yours", "Mine"),
            ("memory", "2026-01-02 9:50 Mine", "2026-01-02 10:05 Yours", "Yours"),
            ("memory", "2026-01-02 10:05 Mine", "2026-01-02 9:50 Yours", "Mine"),
            ("memory", "2026-01-02 10:05 Mine", "2026-01-02 10:06 Yours", "Yours"),
            ("memory", "Mine", "2026-01-02 Yours", "Mine"),
            ("ledger", "2026-01-02 +$1 Mine", "2026-01-02 +$2 Yours", "Mine"),
            ("ledger", "2026-01-02 +$1 Mine", "+$2 Yours", "Mine"),
            ("todo", "[ ] 2026-01-02 Mine", "[ ] 2026-01-01 Yours", "Mine"),
            ("todo", "[ ] 2026-01-01 Mine", "[ ] 2026-01-02 Yours", "Mine"),
        ],
    )
    def test_additions_go_by_their_time_and_else_ours_comes_first(self, role, ours, theirs, first):
        due = bullets(ours, theirs) if first == "Mine" else bullets(theirs, ours)
        assert merged("", bullets(ours), bullets(theirs), role) == due

    def test_one_sentence_on_two_days_is_two_entries(self):
        first, second = "## 2026-01-01\n- Checked the shop\n", "## 2026-01-02\n- Checked the shop\n"
        assert either_way("", first, second) == f"{second}\n{first}"


class TestSections:
    BASE = f"## Facts\n{A}\n## Ideas\n{B}"

    def test_a_dropped_section_stays_gone(self):
        assert either_way(self.BASE, f"## Facts\n{A}", f"## Facts\n{MINE}{A}\n## Ideas\n{B}") == f"## Facts\n{MINE}{A}"

    def test_a_dropped_heading_returns_for_the_other_sides_new_entry(self):
        added = f"## Facts\n{A}\n## Ideas\n{MINE}{B}"
        assert either_way(self.BASE, f"## Facts\n{A}", added) == f"## Facts\n{A}\n## Ideas\n{MINE}"

    def test_a_renamed_heading_takes_the_other_sides_new_entry(self):
        added = self.BASE + MINE
        assert either_way(self.BASE, self.BASE.replace("Ideas", "Plans"), added) == added.replace("Ideas", "Plans")

    def test_new_sections_under_one_title_keep_their_own_entries(self):
        facts, ideas = f"\n## Facts\n{A}", f"\n## Ideas\n{B}"
        assert merged("# Memory\n", "# Memory\n" + facts, "# Memory\n" + ideas) == "# Memory\n" + facts + ideas

    def test_a_table_stays_one_when_each_side_drops_a_row(self):
        one, two, three = (row(day, f"order {day}") for day in (1, 2, 3))
        sides = (LEDGER_HEAD + rows for rows in (one + two + three, two + three, one + three))
        assert either_way(*sides) == LEDGER_HEAD + three

    def test_fences_from_two_sides_stay_whole_under_a_comment(self):
        one, two = (f"<!-- To deploy -->\n```\nmake\n\n{command}\n```\n" for command in ("push", "upload"))
        assert merged("", one, two) == f"{one}\n{two}"

    def test_paragraphs_from_two_sides_stay_apart(self):
        one, two = "2026-01-01 The shop is live.\n", "2026-01-02 The blog is live.\n"
        assert either_way("", one, two) == f"{two}\n{one}"
        assert either_way("", A, two) == f"{two}\n{A}"

    def test_comments_from_two_sides_stay_whole(self):
        one, two = "<!-- Note\n\nmine\n\nend -->\n", "<!-- Note\n\nyours\n\nend -->\n"
        assert merged(A, f"{A}\n{one}", f"{A}\n{two}") == f"{A}\n{one}\n{two}"

    def test_new_tables_from_two_sides_keep_their_own_heads(self):
        table = "| Date | {} |\n|---|---|\n| 2026-01-0{} | {} |\n".format
        one, two = table("Shop", 1, "Etsy"), table("Printer", 2, "Lulu")
        assert merged("", one, two) == f"{one}\n{two}"


class TestConflicts:
    STATE = "## State\n- 2026-01-01 Sales: {}\n- 2026-01-01 Visitors: {}\n- 2026-01-01 Readers: {}\n".format

    def test_changes_to_different_entries_are_no_conflict(self):
        result = merged(self.STATE(1, 2, 3), self.STATE(4, 2, 3), self.STATE(1, 2, 5))
        assert result == self.STATE(4, 2, 5)

    def test_the_same_change_on_both_sides_is_no_conflict(self):
        changed = self.STATE(4, 2, 3)
        assert merged(self.STATE(1, 2, 3), changed, changed) == changed
        assert merged(self.STATE(1, 2, 3), changed, changed, on_conflict=OnConflict.KEEP_OURS) == changed

    def test_every_contested_entry_is_settled_and_no_other(self):
        sides = self.STATE(1, 2, 3), self.STATE(1, 4, 5), self.STATE(6, 7, 8)
        marked = [line.split()[2:4] for line in merged(*sides).splitlines() if "(conflict:" in line]
        assert sorted(marked) == [["Readers:", "5"], ["Readers:", "8"], ["Visitors:", "4"], ["Visitors:", "7"]]
        assert sorted(merged(*sides, on_conflict=OnConflict.KEEP_OURS).splitlines()) == sorted(
            self.STATE(6, 4, 5).splitlines()
        )

    @pytest.mark.parametrize("on_conflict", OnConflict)
    def test_a_version_that_both_sides_hold_is_not_contested(self, on_conflict):
        six, seven = "- 2026-01-02 Sales: 6\n", "- 2026-01-02 Sales: 7\n"
        for ours, theirs in itertools.permutations([six, six + seven]):
            result = merged("## State\n", f"## State\n{ours}", f"## State\n{theirs}", on_conflict=on_conflict)
            assert result == f"## State\n{six}{seven}"

    def test_two_new_facts_with_no_label_are_no_conflict(self):
        assert either_way("## Facts\n", f"## Facts\n{MINE}", f"## Facts\n{YOURS}") == f"## Facts\n{YOURS}{MINE}"

    def test_a_comment_that_each_side_put_on_one_entry_is_kept(self):
        note = "- 2026-01-01 Covers are matte <!-- {} -->\n".format
        result = merged(A, note("ask the printer"), note("ask"))
        assert "<!-- ask the printer -->" in result and "<!-- ask -->" in result

    def test_one_label_twice_in_the_log_is_two_entries(self):
        one, two = "- 2026-01-02 Sales: 6\n", "- 2026-01-03 Sales: 7\n"
        assert either_way("## Log\n", f"## Log\n{one}", f"## Log\n{two}") == f"## Log\n{two}{one}"

    def test_two_orders_from_the_owner_are_never_marked(self):
        said = "## 2026-01-01 — owner\nSpend at most {} a month on ads.\n".format
        assert merged(said("$5"), said("$6"), said("$7"), "directives") == f"{said('$6')}\n{said('$7')}"

    def test_one_sides_new_bullet_or_ack_is_taken_once(self):
        assert either_way(A + B, A + B, (A + B).replace("- ", "* ")) == (A + B).replace("- ", "* ")
        said = "## 2026-01-01 — owner\nNo ads.\n"
        assert either_way(said, said + "> ack: ok\n", said + "> ack: ok\n", "directives") == said + "> ack: ok\n"

    def test_an_entry_that_one_side_dropped_and_the_other_only_restyled_is_gone(self):
        assert either_way(A + B, B, A.replace("- ", "1. ") + B) == B


class TestLedger:
    @pytest.mark.parametrize(
        ("base", "ours", "theirs", "result"),
        [
            ("", row(1, "order 1"), row(1, "order 1"), row(1, "order 1")),
            ("", row(1, "till"), row(2, "till"), row(1, "till") + row(2, "till")),
            ("", row(1, "till") * 2, row(1, "till"), row(1, "till") * 3),
            (row(1, "till"), row(1, "till") * 2, row(1, "till"), row(1, "till") * 2),
            ("", *[row(1, "bank", words="Opening balance")] * 3),
            (row(1, "order 1") * 2, row(1, "order 1"), row(1, "order 1") * 2, row(1, "order 1")),
            (
                "",
                row(1, "order 1"),
                row(2, "order 1", "-7.00 USD"),
                row(1, "order 1") + row(2, "order 1", "-7.00 USD"),
            ),
            (
                row(1, "order 1"),
                row(1, "order 1") + row(4, "till"),
                row(1, "order 1") + row(2, "order 1", "-7.00 USD") + row(3, "order 1"),
                row(1, "order 1") + row(2, "order 1", "-7.00 USD") + row(3, "order 1") + row(4, "till"),
            ),
        ],
        ids=["one id", "two days", "equal sales", "one more", "opening", "double dropped", "refund", "booked again"],
    )
    def test_each_transaction_counts_once_and_stays_in_the_table(self, base, ours, theirs, result):
        assert either_way(*(LEDGER_HEAD + rows for rows in (base, ours, theirs)), "ledger") == LEDGER_HEAD + result

    def test_a_balance_that_only_one_side_states_is_brought_up_to_date(self):
        stated = LEDGER_HEAD + row(1, "order 1") + "\nBalance: 7.00 USD\n"
        result = either_way(LEDGER_HEAD, stated, LEDGER_HEAD + row(2, "order 2"), "ledger")
        assert result == LEDGER_HEAD + row(1, "order 1") + row(2, "order 2") + "\nBalance: 14.00 USD\n"

    def test_a_first_row_joins_the_table_though_the_other_side_padded_its_head(self):
        padded = LEDGER_HEAD.replace("---", "-----").replace(" | ", "  |  ")
        assert either_way(LEDGER_HEAD, padded, LEDGER_HEAD + row(1, "till"), "ledger") == padded + row(1, "till")
