"""Where a merge puts things, and that it neither loses nor doubles any."""

import itertools

import pytest
from merged_texts import MINE, A, B, C, D, either_way, merged, row
from support import LEDGER_HEAD, bullets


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
