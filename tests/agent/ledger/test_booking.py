"""How a new row or a reversal is written, and where it goes."""

import pytest
from sample_ledgers import as_sums, sales, table
from support import LEDGER_HEAD, TODAY, unmarked

from gitmemory import FileError, Refused, UsageError


class TestStatedBalances:
    BOOK = "## Shop\n" + table("Date | Amount | Source", "2026-01-01 | +$10 | till", "2026-01-02 | -$3 | till")

    @pytest.mark.parametrize(
        ("stated", "restated"),
        [
            ("Balance: $7", "Balance: $9"),
            ("Balance: +$7", "Balance: +$9"),
            ("Balance: $7 (it began at $7)", "Balance: $9 (it began at $7)"),
            ("Total: $10", "Total: $10"),
            ("Total: $3", "Total: $3"),
            ("Balance: €0", "Balance: €0"),
        ],
    )
    def test_a_booking_restates_only_what_stated_the_balance(self, plain, stated, restated):
        plain.save({"LEDGER.md": f"{self.BOOK}\n{stated}\n\nKept by the agent.\n"})
        plain.memory.ledger_add("2", "Sale", "till")
        assert (
            unmarked(plain.read("LEDGER.md"))
            == f"{self.BOOK}| {TODAY} | +$2 | Sale (source: till) |\n\n{restated}\n\nKept by the agent.\n"
        )

    def test_the_first_booking_restates_a_balance_of_nothing(self, plain):
        plain.save({"LEDGER.md": LEDGER_HEAD + "\nBalance: $0\n"})
        plain.memory.ledger_add("2", "Sale", "till")
        assert unmarked(plain.read("LEDGER.md")).endswith("\nBalance: $2\n")


class TestBooking:
    @pytest.mark.parametrize(
        ("columns", "old", "amount", "new"),
        [
            ("Amount | Note | Source", "+5,00 € | a | b", "2.50", "+2,50 € | New | till"),
            ("Amount | Note | Source", "+5€ | a | b", "-2", "-2€ | New | till"),
            ("Amount | Note | Source", "+$5 | a | b", "0.50", "+$0.50 | New | till"),
            ("Amount | Note | Source", "+$5 | Pack of 2 | b", "2", "+$2 | New | till"),
            ("Type | Amount | Note", "fee | $5 | a", "0", "income | +$0 | New (source: till)"),
            ("Amount | Note | Source", "+$5 | a | b", "0", "+$0 | New | till"),
            ("Amount | Note | Source", "+$5 | a | b", "-0.50", "-$0.50 | New | till"),
            ("Amount | Note | Source", "+$5 | a | b", "2 EUR", "+2 EUR | New | till"),
            ("Amount (EUR) | Note | Source", "+5 | a | b", "2", "+2 | New | till"),
            ("Amount (EUR) | Note | Source", "+€5 | a | b", "2", "+€2 | New | till"),
            ("Amount (EUR) | Amount (USD) | Note", "+5 | | a", "2 USD", " | +2 | New (source: till)"),
            ("Amount | Currency | Note | Invoice", "+5 | GBP | a | 1", "2", "+2 | GBP | New | till"),
            ("Debit | Credit | Balance | Note", " | $5 | $5 | a", "2", " | $2 | $7 | New (source: till)"),
            ("Debit | Credit | Balance | Note", "$5 | | -$5 | a", "-2", "$2 |  | -$7 | New (source: till)"),
            ("Debit | Credit | Note", "$1 | $5 | a", "0.50", " | $0.50 | New (source: till)"),
            ("Debit | Credit | Note", "$1 | $5 | a", "-0.50", "$0.50 |  | New (source: till)"),
            ("Cost | Note", "$5 | a", "2", "+$2 | New (source: till)"),
            ("Type | Amount | Note", "sale | $5 | a", "0.50", "sale | +$0.50 | New (source: till)"),
            ("Type | Amount | Note", "sale | $5 | a", "-0.50", "expense | -$0.50 | New (source: till)"),
            ("Type | Amount | Note", "fee | $5 | a", "-0.50", "fee | -$0.50 | New (source: till)"),
            ("Type | Amount | Note", "fee | $5 | a", "0.50", "income | +$0.50 | New (source: till)"),
            ("Type | Amount | Note", "other | $5 | a", "2", "income | +$2 | New (source: till)"),
        ],
    )
    def test_a_new_row_is_written_as_the_old_ones_are(self, plain, columns, old, amount, new):
        before = table(f"Date | {columns}", f"2026-01-01 | {old}")
        plain.save({"LEDGER.md": before})
        plain.memory.ledger_add(amount, "New", "till")
        assert unmarked(plain.read("LEDGER.md")).split() == f"{before}| {TODAY} | {new} |".split()

    @pytest.mark.parametrize(
        ("days", "line"), [([], 3), ([1], 4), ([1, 1], 5), ([1, 3, 2], 6), ([2, 1], 3), ([2, 3, 1], 3), ([2, 1, 3], 6)]
    )
    def test_it_goes_at_the_newest_end_of_the_table(self, plain, days, line):
        plain.save(
            {"LEDGER.md": table("Date | Amount | Note", *(f"2026-01-0{day} | $5 | a" for day in days)) + "\nEnd.\n"}
        )
        assert plain.memory.ledger_add("2", "New", "till").line == line

    @pytest.mark.parametrize(("amount", "title"), [("0.50", "Income"), ("-0.50", "Costs")])
    @pytest.mark.parametrize("titles", [("Income", "Costs"), ("Costs", "Income")])
    @pytest.mark.parametrize(
        "part",
        [
            "## {}\n" + table("Date | Amount | Note", "2026-01-01 | $5 | a"),
            "## {}\n" + table("Date | Amount | Note"),
            "**{}**\n\n" + table("Date | Amount | Note", "2026-01-01 | $5 | a"),
            table("Date | {} | Note", "2026-01-01 | $5 | a"),
        ],
        ids=["heading", "empty", "caption", "column"],
    )
    def test_income_and_costs_go_to_their_own_tables(self, plain, part, titles, amount, title):
        plain.write("LEDGER.md", "\n".join(map(part.format, titles)))
        size, place = part.count("\n") + 1, titles.index(title) + 1
        assert plain.memory.ledger_add(amount, "New", "till").line == size * place

    def test_it_goes_to_the_last_table_that_holds_transactions(self, plain):
        months = [table("Date | Amount | Note", f"2026-0{month}-01 | $5 | a") for month in (1, 2, 3)]
        plain.save({"LEDGER.md": "\n".join([*months, table("Metric | Value", "Sales | $15"), table("Date | Plan")])})
        assert plain.memory.ledger_add("2", "New", "till").line == 12

    def test_it_joins_the_table_and_not_the_log_lines_below_it(self, plain):
        plain.save({"LEDGER.md": sales("$5") + "\n- 2026-01-02 +$1 Tip\n"})
        assert plain.memory.ledger_add("2", "New", "till").line == 6

    def test_a_log_below_an_undated_table_goes_on(self, plain):
        before = table("Item | Amount", "Planner | $5") + "\n- 2026-01-02 +$1 Tip\n"
        plain.save({"LEDGER.md": before})
        plain.memory.ledger_add("2", "New", "till")
        assert unmarked(plain.read("LEDGER.md")) == f"{before}- {TODAY} +$2 New (source: till)\n"

    @pytest.mark.parametrize("bullet", ["", "* "])
    def test_a_log_gets_one_more_line(self, plain, bullet):
        log = f"- 2026-01-01 +$5 Sale\n- 2026-01-02 +$5 Sale\n\n{bullet}2026-01-03 +$5 Sale\n"
        plain.save({"LEDGER.md": f"{log}\n## Notes\n"})
        plain.memory.ledger_add("2", "New", "till")
        assert unmarked(plain.read("LEDGER.md")) == f"{log}{bullet}{TODAY} +$2 New (source: till)\n\n## Notes\n"

    @pytest.mark.parametrize(
        ("text", "balance"),
        [
            ("# Ledger\n", "2 USD"),
            (table("Date | Amount (EUR) | Note"), "2 EUR"),
            (table("Date | Debit (EUR) | Credit (EUR) | Note"), "2 EUR"),
            (table("Item | Amount", "Planner | +5 GBP"), "7 GBP"),
        ],
    )
    def test_a_bare_amount_is_in_the_ledgers_own_currency(self, plain, text, balance):
        plain.save({"LEDGER.md": text})
        plain.memory.ledger_add("2", "New", "till")
        assert plain.memory.ledger().balances == as_sums(balance)

    @pytest.mark.parametrize(
        ("text", "amount", "description", "error"),
        [
            (sales("$5"), "seven", "New", UsageError),
            (sales("+$5", "+€5"), "2", "New", UsageError),
            (table("Date | Amount"), "2", "New", FileError),
        ],
    )
    def test_what_cannot_be_booked_as_given_changes_nothing(self, plain, text, amount, description, error):
        plain.write("LEDGER.md", text)
        with pytest.raises(error):
            plain.memory.ledger_add(amount, description, "till")
        assert unmarked(plain.read("LEDGER.md")) == text

    def test_a_refused_booking_comes_back_whole(self, plain):
        plain.memory.ledger_add("+7", "Sale", "order g_1")
        with pytest.raises(Refused) as refusal:
            plain.memory.ledger_add("+7", "Sale again", "order g_1")
        assert refusal.value.text == "+7 Sale again (source: order g_1)"


class TestReversing:
    BOOK = table(
        "Date | Amount | Note | Source",
        "2026-01-01 | +$1 | Planner | order 4",
        "2026-01-02 | +$2 | Planner, blue | order g_12",
        "2026-01-03 | +$4 | Poster 77 | order g_1",
        "2026-01-04 | +$8 | Sticker |",
        "2026-01-05 | lots | Mug | till",
    )

    @pytest.mark.parametrize(
        ("name", "amount", "source"),
        [
            (4, "-$2", "order g_12"),
            ("G_1", "-$4", "order g_1"),
            ("blue", "-$2", "order g_12"),
            (6, "-$8", "ledger line 6"),
        ],
    )
    def test_a_row_is_found_by_its_line_then_its_id_then_its_words(self, plain, name, amount, source):
        plain.save({"LEDGER.md": self.BOOK})
        plain.memory.ledger_reverse(name, "refunded")
        old, _, new = unmarked(plain.read("LEDGER.md")).partition(f"| {TODAY} |")
        assert old == self.BOOK and new.startswith(f" {amount} |") and new.endswith(f": refunded | {source} |\n")

    @pytest.mark.parametrize("name", ["Planner", "Teapot", "77", "Mug"])
    def test_a_name_must_fit_one_readable_row(self, plain, name):
        plain.write("LEDGER.md", self.BOOK)
        with pytest.raises(UsageError):
            plain.memory.ledger_reverse(name)
        assert unmarked(plain.read("LEDGER.md")) == self.BOOK

    def test_a_log_line_is_cited_by_its_id(self, plain):
        plain.save({"LEDGER.md": "- 2026-01-01 +$5 Sale, order g_1\n"})
        plain.memory.ledger_reverse("g_1")
        assert unmarked(plain.read("LEDGER.md")).endswith(" -$5 Reverses the row of 2026-01-01 (source: id g_1)\n")
