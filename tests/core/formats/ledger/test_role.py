"""Merging two ledgers counts each transaction once."""

import pytest
from merged_texts import either_way, row
from support import LEDGER_HEAD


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
