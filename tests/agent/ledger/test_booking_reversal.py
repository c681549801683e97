"""Reversing a row."""

import pytest

from gitmemory import UsageError


def test_a_row_is_reversed_once(repo):
    row = repo.memory.ledger_add("+40.00 USD", "Poster", "the till").line
    repo.memory.ledger_reverse(row)
    with pytest.raises(UsageError, match="already reversed"):
        repo.memory.ledger_reverse(row)
    assert repo.memory.ledger().balances == {"USD": 0}


@pytest.mark.parametrize("mark", ["", " (because: kr6l3mwh)"])
def test_the_text_of_a_row_is_not_the_source_of_its_reversal(repo, mark):
    repo.save({"LEDGER.md": f"- 2026-01-05 +40.00 USD Poster, order g_102{mark}\n"})
    reversal = repo.memory.ledger_reverse(1).text
    assert reversal.endswith("(source: id g_102)") and "because" not in reversal
    assert repo.memory.ledger().balances == {"USD": 0}
