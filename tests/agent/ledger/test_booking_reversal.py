"""Reversing a row."""

import pytest

from gitmemory import UsageError


def test_a_row_is_reversed_once(repo):
    row = repo.memory.ledger_add("+40.00 USD", "Poster", "the till").line
    repo.memory.ledger_reverse(row)
    with pytest.raises(UsageError, match="already reversed"):
        repo.memory.ledger_reverse(row)
    assert repo.memory.ledger().balances == {"USD": 0}
