"""Money is counted by the ledger's structure, and not by its words."""

import random

import pytest
from support import LEDGER_HEAD

from gitmemory.agent.ledger.balance import total_ledger_file
from gitmemory.core.formats.ledger.model import sum_by_currency
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import find_expenses, find_uncounted_lines

WORDS = """cancelling refund reversal reverses undo void pending goal budget total balance net opening carried forward
    summary average estimated would price each sold fee income cost followers pts 85 3.50 $4 -$9 +12 2026-02-03 march
    余额 合计 (draft) (pending) **bold** none yet so far example order""".split()


def sums_of(text):
    book = read_book(LEDGER.read(text))
    return (
        sum_by_currency(book.transactions),
        sum_by_currency(find_expenses(book)),
        [each.reason for each in find_uncounted_lines(book)],
    )


@pytest.mark.parametrize(
    ("head", "row"),
    [
        (LEDGER_HEAD, "| {day} | {sum} | {words} | order {id} |\n"),
        ("| Date | Item | Amount |\n|---|---|---|\n", "| {day} | {words} | {sum} |\n"),
        ("# Ledger\n\n", "- {day} {sum} {words}\n"),
    ],
    ids=["ours", "no source", "log"],
)
def test_no_word_of_a_signed_rows_description_changes_any_sum(head, row):
    for seed in range(300):
        rng = random.Random(seed)
        rows = [
            {
                "day": f"2026-03-0{at + 1}",
                "sum": rng.choice("+-") + rng.choice(["60.00 USD", "7.00 USD"]),
                "id": f"p_{at}",
            }
            for at in range(rng.randint(1, 6))
        ]
        plain = head + "".join(row.format(words="Thing", **each) for each in rows)
        worded = head + "".join(
            row.format(words=" ".join(rng.sample(WORDS, rng.randint(1, 5))), **each) for each in rows
        )
        assert sums_of(worded) == sums_of(plain), worded


class TestStructure:
    TABLE = (
        LEDGER_HEAD + "| 2026-06-01 | +40.00 GBP | Ticket | order 611 |\n| 2026-06-09 | -15.00 GBP | Room | bill 92 |\n"
    )

    @pytest.mark.parametrize(
        "recap",
        [
            "## How June went\n- Best day: +40.00 GBP\n- Profit: +25.00 GBP\n",
            "## Bilan\n| Poste | Montant |\n|---|---|\n| Recettes | +40.00 GBP |\n",
            "- 2026-06-30 We ended the month at +25.00 GBP\n",
            "## Reach\n| Date | Change |\n|---|---|\n| 2026-06-02 | +85 |\n",
        ],
    )
    def test_beside_a_table_of_transactions_only_its_rows_count(self, recap):
        assert sums_of(f"{self.TABLE}\n{recap}")[0] == {"GBP": 25}

    @pytest.mark.parametrize("figure", ["+85 followers", "+212 pts", "-3 kg", "+4.50 stars", "+12%"])
    def test_a_number_with_another_unit_is_no_money(self, figure):
        assert sums_of(f"- 2026-03-02 -$40 Copper\n- 2026-04-07 The week brought {figure}\n") == (
            {"USD": -40},
            {"USD": -40},
            [],
        )

    @pytest.mark.parametrize("line", ["2026-06-10 $5", "2026-06-10 $ 5", "June 10, 2026 $5"])
    def test_a_date_is_no_part_of_the_sum_after_it(self, line):
        assert sums_of(f"## Costs\n- {line} Stamps\n")[0] == {"USD": -5}

    @pytest.mark.parametrize("words", ["Hosting fee $4", "Sold a planner for $4"])
    def test_a_description_gives_no_sign(self, words):
        assert sums_of(f"- 2026-01-01 {words}\n") == ({}, {}, ['nothing says whether "$4" came in or went out'])

    @pytest.mark.parametrize(
        "row", ["| 2026-06-10 | 0 | Quiet day | |", "| 2026-06-10 | $0.00 | Free trial | |", "- 2026-06-10 $0 earned"]
    )
    def test_a_row_of_zero_leaves_no_doubt(self, row):
        ledger = total_ledger_file(LEDGER.read(f"{self.TABLE}{row}\n"))
        assert (ledger.balances["GBP"], ledger.unread) == (25, [])
