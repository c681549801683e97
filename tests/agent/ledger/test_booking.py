"""The ledger: what counts as a transaction, what it adds up to, and where a new row goes."""

from decimal import Decimal

import pytest
from support import LEDGER_HEAD, TODAY, unmarked

from gitmemory import FileError, Refused, UsageError
from gitmemory.agent.ledger.balance import sums_in
from gitmemory.core.formats.ledger.role import LEDGER


def table(columns, *rows):
    return "".join(f"| {row} |\n" for row in (columns, " | ".join("---" for _ in columns.split("|")), *rows))


def sales(*amounts):
    return LEDGER_HEAD + "".join(f"| 2026-01-01 | {amount} | Sale | till |\n" for amount in amounts)


def summed(text):
    return sums_in(LEDGER.read(text))


def as_sums(text):
    return {currency: Decimal(value) for value, currency in (each.split() for each in text.split(", ") if each)}


@pytest.mark.parametrize(
    ("columns", "row", "balance"),
    [
        ("Date | Income | Fees | Net", "$10 | $1 | $8", "8 USD"),
        ("Date | Amount | Net", "$10 | $9", "9 USD"),
        ("Date | Revenue | Net revenue", "$10 | $9", "9 USD"),
        ("Date | Income | Fees", "$10 | $3", "7 USD"),
        ("Date | Price | Income | Cost", "$99 | $10 | $3", "7 USD"),
        ("Date | Price | Cost", "$99 | $3", "-3 USD"),
        ("Date | Price | Total", "$5 | $5", "5 USD"),
        ("Date | Item | Price", "Planner | +$5", "5 USD"),
        ("Date | Amount | Amount before tax", "$5 |", "5 USD"),
        ("Date | Amount (EUR) | Amount (USD)", "10 | 11", "10 EUR"),
        ("Date | Amount (EUR) | Amount (USD)", " | 11", "11 USD"),
        ("Date | Amount (EUR) | Amount (USD)", "0 | 11", "11 USD"),
        ("Date | Type | Amount in EUR", "fee | 4", "-4 EUR"),
        ("Date | In/Out | Amount", "out | $4", "-4 USD"),
        ("Date | Type | Amount", "refund | $4", "-4 USD"),
        ("Date | Type | Amount", "fee | +$4", "4 USD"),
        ("Date | Type | Amount", "sale | -$4", "-4 USD"),
        ("Date | Paid to | Cost", "Printer | $4", "-4 USD"),
        ("Date | Balance change", "-$4", "-4 USD"),
        ("Date | +/-", "-4", "-4 USD"),
        ("Date | CHF", "4", "4 CHF"),
        ("Date | Amount | Currency", "4 | pts", "4 PTS"),
        ("Date | Amount | Currency", "4 | €", "4 EUR"),
        ("Date | Note", "Sold a planner, +$4", "4 USD"),
        ("Date | Note | Amount | Balance", "Opening balance | | $40", "40 USD"),
        ("Date | Note | Amount | Balance", "Sale | $4 | soon", "4 USD"),
        ("Date | Note | Amount", "Net terms invoice | +$4", "4 USD"),
        ("Date | Note | Amount", "Total refit of the shop | -$4", "-4 USD"),
    ],
)
def test_columns_are_read_by_their_meaning(columns, row, balance):
    ledger = summed(table(columns, f"2026-01-01 | {row}"))
    assert (ledger.balances, ledger.transactions, ledger.unread) == (as_sums(balance), 1, [])


@pytest.mark.parametrize(
    ("text", "balance"),
    [
        ("- 2026-01-01 Sold a $9 planner, +$7 after fees\n", "7 USD"),
        ("- 2026-01-01 +$7 sale, balance $7\n", "7 USD"),
        ("- 2026-01-01 Cost: $4 for hosting\n", "-4 USD"),
        ("- 2026-01-01 -4.50 hosting\n", "-4.50 USD"),
        ("| Hosting | -$4 |\n", "-4 USD"),
        ("- Hosting -$4\n", "-4 USD"),
        ("## 2026-01-01\n- Sold a planner +$4\n", "4 USD"),
        ("Opening balance: $40\n\n- 2026-01-01 -$4 hosting\n", "36 USD"),
        ("Balance carried forward: $40\n", "40 USD"),
        ("## Costs\n### Hosting\n- 2026-01-01 Server $4\n", "-4 USD"),
        ("## Costs\n### Income\n- 2026-01-01 Planner $4\n", "4 USD"),
        ("## Costs in March\n- 2026-01-01 Server $4\n", "-4 USD"),
        ("**Costs**\n\n" + sales("$4", "$1").removeprefix("# Ledger\n\n"), "-5 USD"),
        ("**Costs**\n\n# Ledger\n\n" + table("Date | Amount", "2026-01-01 | $4"), "4 USD"),
        ("- Costs\n\n" + table("Date | Amount", "2026-01-01 | $4"), "4 USD"),
        (table("Item | Amount", "Planner | +$4"), "4 USD"),
        (table("Item | Note", "Planner | sold for +$4 on 2026-01-01"), "4 USD"),
        ("## Monthly books\n" + table("Date | Amount", "2026-01-01 | $4"), "4 USD"),
        ("# Books\n## Budget\n### Sales\n" + table("Item | Amount", "Planner | $4"), "4 USD"),
        ("## Costs\n" + table("Date | Debit | Credit", "2026-01-01 | | $4"), "4 USD"),
        ("# Budget\n## Sales\n" + table("Item | Amount", "Planner | $4"), "4 USD"),
        (table("Item | Total", "Planner | +$4"), "4 USD"),
        (table("Date | Note | Amount", " | Balance carried forward | $40"), "40 USD"),
        (sales("+4 EUR", "+3"), "7 EUR"),
        (sales("+4 EUR", "+$3"), "4 EUR, 3 USD"),
        (sales("+1.234 €", "+2,50 €"), "1236.50 EUR"),
        ("- 2026-01-01 +1.234 € sale\n- 2026-01-02 +2,50 € sale\n", "1236.50 EUR"),
        (table("Date | Amount", "_none yet_ |", "2026-01-02 | $4"), "4 USD"),
    ],
)
def test_lines_headings_and_captions_are_read_too(text, balance):
    ledger = summed(text)
    assert (ledger.balances, ledger.unread) == (as_sums(balance), [])


@pytest.mark.parametrize(
    "note",
    [
        "We hope for $900 a month.\n",
        "We hope for +$900 a month.\n",
        "- A planner sells at $9\n",
        "- 2026-01-02 Opened a second shop\n",
        "## 2026-01-02\nA planner sells at $9.\n",
        "The opening balance is not known.\n",
        "## Summary\n" + table("Item | Amount", "Planners | $900"),
        "# Books\n## Shop\n### Summary\n" + table("Item | Amount", "Planners | $900"),
        table("Metric | Value", "Revenue | $900"),
        table("Shop | Note", "Etsy | takes -$1 of each sale"),
        table("Date | Amount | Note", "2026-01-02 | — | —"),
        table("Date | Amount | Note", "2026-01-02 | | No sales yet"),
    ],
)
def test_a_note_or_a_summary_is_no_transaction(note):
    ledger = summed(f"{sales('+$4')}\n{note}")
    assert (ledger.balances, ledger.transactions, ledger.unread) == ({"USD": 4}, 1, [])


@pytest.mark.parametrize(
    "row",
    [
        "| 2026-01-02 | | Sale | till |\n",
        "| 2026-01-02 | $1 | Sale | till | $2 |\n",
        "| 2026-01-02 | 5 | Sale | till |\n",
        "\n- 2026-01-02 Sold one for $5 and one for $6\n",
        "\n- 2026-01-02 Sold one for 5.00\n",
        "\n- 2026-01-02 Sold one for +1.234 €\n",
        "\n" + table("Date | Note", "2026-01-02 | Sold one"),
        "\n" + table("Date | Type | Amount", "2026-01-02 | other | $4"),
        "\n" + table("Item | Amount", "Planner | $4"),
        "\n## Income and costs\n- 2026-01-02 Planner $4\n",
        "\n" + table("Date | Note | Amount | Balance", "2026-01-02 | Sale | | $40"),
    ],
)
def test_a_row_that_cannot_be_read_is_named_and_left_out(row):
    text = sales("+4 EUR", "+$3") + row
    ledger = summed(text)
    assert (ledger.balances, [each.line for each in ledger.unread]) == ({"EUR": 4, "USD": 3}, [text.count("\n")])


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
