"""What counts as a transaction, and what the ledger adds up to."""

import pytest
from sample_ledgers import as_sums, sales, table
from support import LEDGER_HEAD

from gitmemory.agent.ledger.balance import total_ledger_file
from gitmemory.core.formats.ledger.role import LEDGER


def summed(text):
    return total_ledger_file(LEDGER.read(text))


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


def test_a_long_list_of_unread_lines_is_summed_up(repo):
    repo.save({"LEDGER.md": LEDGER_HEAD + "".join(f"| 2026-06-01 | ${at + 1} | Thing | till |\n" for at in range(400))})
    for text in (repo.cli("ledger").stdout, repo.memory.brief().text):
        assert text.count("came in or went out") < 20 and " more from line " in text
    assert len(repo.json("ledger")["unread"]) == 400
