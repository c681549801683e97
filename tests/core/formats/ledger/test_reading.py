"""Ledgers as people keep them: each is read right, or the doubt is reported."""

from decimal import Decimal

import pytest
from sample_files import LEDGERS, as_saved

from gitmemory.agent.ledger.balance import total_ledger_file
from gitmemory.core.formats import LEDGER


@pytest.mark.parametrize("name", LEDGERS)
def test_a_ledger_counts_what_is_plain_and_lists_all_other_money(name):
    text, counted, unread, ignored = LEDGERS[name]
    for document in as_saved(LEDGER, text):
        book = total_ledger_file(document)
        assert book.balances == {"USD": Decimal(counted)}
        assert ([each.line for each in book.unread], [each.line for each in book.ignored]) == (unread, ignored)


def test_no_command_shows_a_bare_balance_while_a_line_could_change_it(repo):
    repo.save({"LEDGER.md": LEDGERS["no sign"][0]})
    for command in ("ledger", "brief"):
        assert "Balance: not known, as 1 line could change it" in repo.cli(command).stdout
        assert [each["line"] for each in repo.json(command)["unread"]] == [2]
    assert "40.00</strong></figcaption>" in (page := repo.memory.report()) and "Balance in" not in page
    assert "The balance is not known: 1 line could change it." in page
