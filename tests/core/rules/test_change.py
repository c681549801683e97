"""A rule sees only what a change introduces, in a merge too, and its finding points at that."""

import pytest
from rule_cases import check_edit, dated, findings_of, rules_fired
from support import LEDGER_HEAD, TODAY, bullets

SALE = "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
FEE = "| 2026-03-02 | -2.00 USD | Postage | receipt r_2 |\n"


class TestJudgingOnlyTheChange:
    LEGACY = bullets("The shop has 40 products on its shelves", "Customers like short emails")

    def test_old_faults_may_stay_move_and_be_reworded(self):
        edited = bullets(
            f"{TODAY} New", "Customers really like short emails", "The shop has 40 products on its shelves"
        )
        assert rules_fired(self.LEGACY, edited) == []
        assert rules_fired(None, edited) == ["undated-entry", "unsourced-number"]

    def test_a_revised_figure_is_new(self):
        assert rules_fired(self.LEGACY, self.LEGACY.replace("40", "41")) == ["undated-entry", "unsourced-number"]

    def test_an_entry_restored_from_history_is_not_new(self, plain):
        plain.save(self.LEGACY)
        plain.save(bullets("Customers like short emails"))
        assert plain.rules(self.LEGACY) == []


def test_a_finding_points_at_the_figure():
    after = "# M\n- 2026-03-06 Sales are\n  now 6 units\n"
    (finding,) = check_edit(None, after)
    assert (finding.path, finding.line, finding.column) == ("MEMORY.md", 3, 7)


def merging(repo, base, ours, theirs, path):
    """Leave a merge open, for the test to write its result."""
    repo.save({path: base})
    repo.git("checkout", "-q", "-b", "side")
    repo.save({path: theirs, "side.txt": "x"})
    repo.git("checkout", "-q", "main")
    repo.save({path: ours})
    repo.git("merge", "-q", "-s", "ours", "--no-commit", "side")


def test_a_finding_shows_its_own_line_around_the_fault():
    text = dated("Fine", "Revenue $900", "So it goes on. " * 20 + "Costs $20", "Fine too")
    short, long = findings_of("unsourced-number", None, text)
    assert short.excerpt == "- 2026-03-01 Revenue $900" and long.excerpt.endswith("goes on. Costs $20")


class TestMerges:
    @pytest.mark.parametrize(
        ("base", "ours", "theirs", "result", "fired"),
        [
            (SALE + FEE, SALE, SALE + FEE, SALE, []),
            (SALE + FEE, SALE + FEE, SALE, SALE, []),
            (SALE, SALE, SALE + FEE, SALE, ["append-only"]),
            (SALE, SALE + FEE, SALE, SALE, ["append-only"]),
            ("", SALE, FEE, FEE + SALE, []),
        ],
        ids=["we removed", "they removed", "they added", "we added", "both added"],
    )
    def test_a_merge_owes_what_was_added_and_not_what_was_removed(self, plain, base, ours, theirs, result, fired):
        merging(plain, LEDGER_HEAD + base, LEDGER_HEAD + ours, LEDGER_HEAD + theirs, "LEDGER.md")
        assert plain.rules({"LEDGER.md": LEDGER_HEAD + result}) == fired

    @pytest.mark.parametrize(
        ("result", "fired"), [("Ours.\nBase.\nTheirs.\n", []), ("Ours.\nBase.\n", ["charter-change"])]
    )
    def test_a_merge_of_the_charter_must_keep_both_sides(self, plain, result, fired):
        merging(plain, "Base.\n", "Ours.\nBase.\n", "Base.\nTheirs.\n", "CLAUDE.md")
        assert plain.rules({"CLAUDE.md": result}) == fired

    def test_a_merge_is_not_refused_for_the_order_of_the_todo(self, plain):
        ours, theirs = "## Now\n- [ ] Print (top priority)\n", "## Today\n- [ ] Ship (top priority)\n"
        merging(plain, "", ours, theirs, "TODO.md")
        assert plain.rules({"TODO.md": ours + theirs}) == []
