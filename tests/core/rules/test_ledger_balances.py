"""Double bookings, stated balances and changed headers."""

import pytest
from sample_ledgers import table
from support import TODAY


@pytest.mark.parametrize(
    ("columns", "first", "second", "fired"),
    [
        ("Date | Amount | Order", "1001", "1001", ["ledger-row"]),
        ("Date | Amount | Order", "1001", "1002", []),
        ("Date | Amount | Note", "Sale, order 1001", "Seen again, order 1001", ["ledger-row"]),
        ("Date | Amount | Note | Source", "Item #12 | till", "Item #12 | till", []),
        ("Date | Amount | Source", "order 20260101", "order 20260101", ["ledger-row"]),
        ("Date | Amount | Source", "payout 2026-01-01", "payout 2026-01-01", []),
        ("Date | Amount | Source", "Stripe ch_3x9", "bank, CH_3X9", ["ledger-row"]),
        ("Date | Amount | Source", "Stripe ch_3x9", "Stripe ch_4y1", []),
    ],
)
def test_a_second_booking_is_known_by_its_id(plain, columns, first, second, fired):
    text = table(columns, f"2026-01-01 | +$7 | {first}", f"2026-01-02 | +$7 | {second}")
    assert plain.rules({"LEDGER.md": text}) == fired


class TestStatedBalances:
    BOOK = "## Shop\n" + table("Date | Amount | Source", "2026-01-01 | +$10 | till", "2026-01-02 | -$3 | till")

    MORE = "\n## Fair\n" + table("Date | Amount | Source", "2026-01-03 | +$20 | till", "2026-01-04 | -$1 | till")

    @pytest.mark.parametrize(
        ("line", "right", "wrong"),
        [
            (BOOK + MORE + "\nTotal: {}\n", ["$26", "$19", "$30", "$20", "$4", "-$4", "$1"], ["$7", "$25", "$0"]),
            (BOOK + MORE + "\nBalance: {}\n", ["$26"], ["-$26", "$19", "$30"]),
            (BOOK + "\nBalance: {}\n" + MORE, ["$7", "$26"], ["$19", "$27"]),
            (BOOK + "\nBalance: {} (goal: $50)\n", ["$7"], ["$50"]),
            (BOOK + "\nBalance on 2026-01-01: {}\n", ["$10"], []),
            (BOOK + "\nBalance: {}\n", ["unknown", "1.234 €"], []),
            ("- 2026-01-01 +$10 order 1\n- 2026-01-02 -$3 order 2, balance {}, goal $50\n", ["$7"], ["$8"]),
        ],
        ids=["total", "balance", "midway", "first sum", "dated", "unreadable", "log"],
    )
    def test_a_total_may_be_of_a_part_and_a_balance_may_not(self, plain, line, right, wrong):
        refused = [each for each in right + wrong if "ledger-row" in plain.rules({"LEDGER.md": line.format(each)})]
        assert refused == wrong

    @pytest.mark.parametrize(
        ("rows", "lines"),
        [
            (["$5 | $5", "$2 | $7", "$1 | $8"], []),
            (["$5 | $5", "$2 | $70", "$1 | $71"], [4]),
            (["$5 | $5", "$2 | $70", "$1 | $8"], [4]),
            (["$5 | $5", "$2 | ", "$1 | $8"], []),
            (["$5 | $5", "€2 | €2", "$1 | $6"], []),
        ],
    )
    def test_only_the_row_whose_running_balance_slipped_is_refused(self, plain, rows, lines):
        plain.write(
            "LEDGER.md", table("Date | Amount | Balance | Source", *(f"2026-01-01 | {row} | till" for row in rows))
        )
        assert [each.line for each in plain.memory.check()] == lines

    @pytest.mark.parametrize(("balance", "fired"), [("$8", []), ("$9", ["ledger-row"])])
    def test_where_the_newest_comes_first_a_balance_follows_from_the_row_below(self, plain, balance, fired):
        columns, old = "Date | Amount | Balance | Source", "2026-01-01 | $5 | $5 | till"
        plain.save({"LEDGER.md": table(columns, old)})
        text = table(columns, f"2026-01-03 | $1 | {balance} | till", "2026-01-02 | $2 | $7 | till", old)
        assert plain.rules({"LEDGER.md": text}) == fired


def test_a_header_cannot_change_old_rows_currency(repo):
    text = f"| Date | Amount (USD) | Source |\n|---|---|---|\n| {TODAY} | -40.00 | invoice a_1 |\n"
    repo.save({"LEDGER.md": text})
    assert repo.rules({"LEDGER.md": text.replace("USD", "JPY")}) == ["append-only"]
