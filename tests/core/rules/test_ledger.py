"""The rule on a ledger's rows and totals."""

import pytest
from rule_cases import check_edit, reported_lines, rules_fired
from support import LEDGER_HEAD

SALE = "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
FEE = "| 2026-03-02 | -2.00 USD | Postage | receipt r_2 |\n"


@pytest.mark.parametrize(
    ("note", "fired"),
    [
        ("Total: 5.00 USD", []),
        ("| **Total** | 7.00 USD | | |", []),
        ("Total fees: 9.00 USD", []),
        ("Total: 9.00 USD", ["ledger-row"]),
        ("Balance: 7.00 USD", ["ledger-row"]),
        ("We also made $900.", ["unsourced-number"]),
    ],
)
def test_totals_and_notes_in_a_ledger(note, fired):
    assert (
        rules_fired(None, {"LEDGER.md": f"{LEDGER_HEAD}{SALE}| 2026-03-02 | -2.00 USD | Fee | till |\n\n{note}\n"})
        == fired
    )


def test_a_wrong_balance_gives_expected_actual_and_the_gap():
    head = "| Date | Amount | Balance | Source |\n|---|---|---|---|\n| 2026-03-01 | $7.00 | $7.00 | order 1 |\n"
    wrong = {"LEDGER.md": head + "| 2026-03-02 | $3.00 | $11.00 | order 2 |\n"}
    (finding,) = check_edit(None, wrong)
    assert finding.message == "the balance is given as 11.00, but the rows add up to 10.00 (off by 1.00)"
    assert rules_fired(wrong, {"LEDGER.md": head + "| 2026-03-02 | $3.00 | $10.00 | order 2 |\n"}) == []


class TestLedgerRows:
    @pytest.mark.parametrize(
        ("before", "after", "faulted"),
        [
            (SALE * 2, SALE * 2 + FEE, []),
            (SALE * 2, SALE * 3, [7]),
            (SALE, SALE.replace("03-01", "03-02") + SALE, [5]),
            (SALE, SALE + SALE.replace("03-01", "03-02"), [6]),
            ("", SALE + SALE.replace("03-01", "03-02"), [6]),
            (SALE, SALE + SALE.replace("7.00", "8.00"), []),
            ("", FEE.replace("receipt r_2", "till") + SALE * 2, [7]),
            ("", SALE.replace("7.00", "0.00") * 2, []),
            (SALE.replace("+7.00", "seven"), SALE.replace("+7.00", "seven") + FEE.replace("-2.00", "two"), [6]),
            (SALE + "\nBalance: 9.00 USD\n", SALE + FEE + "\nBalance: 9.00 USD\n", []),
        ],
    )
    def test_it_is_the_new_row_that_is_refused(self, before, after, faulted):
        assert reported_lines("ledger-row", LEDGER_HEAD + before, LEDGER_HEAD + after, "LEDGER.md") == faulted

    def test_an_old_unreadable_row_may_come_under_a_new_heading(self):
        before = LEDGER_HEAD + SALE.replace("+7.00", "seven")
        assert reported_lines("ledger-row", before, before.replace("Ledger", "Books"), "LEDGER.md") == []
