"""Add up the ledger, which is the Markdown file of the agent's income and expenses."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from gitmemory.core.formats.ledger.model import Transaction, balances
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import uncounted
from gitmemory.core.formats.unread import UnreadRow, unread_row
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import counted


@dataclass(frozen=True)
class Ledger:
    """The ledger's exact totals. If any line is `unread`, they may differ from the true balance."""

    balances: dict[str, Decimal]  # by currency
    months: dict[str, dict[str, Decimal]]  # by month ("2026-03" or "undated"), and then by currency
    transactions: int  # how many were counted
    unread: list[UnreadRow]  # lines that may be transactions but could not be counted
    ignored: list[UnreadRow] = field(default_factory=list)  # other lines with an amount, such as totals and plans


def ledger(store: Store) -> Ledger:
    return sums_in(store.document(LEDGER))


def sums_in(document: Document) -> Ledger:
    """Return the totals of a ledger file."""
    book = read_book(document)
    transactions = [transaction for transaction in book.transactions if transaction.value is not None]

    by_month: dict[str, list[Transaction]] = defaultdict(list)
    for transaction in transactions:
        month = transaction.day.isoformat()[: len("YYYY-MM")] if transaction.day else "undated"
        by_month[month].append(transaction)

    uncounted_lines = uncounted(book)
    return Ledger(
        balances=balances(transactions),
        months={month: balances(by_month[month]) for month in sorted(by_month)},
        transactions=len(transactions),
        unread=[unread_row(line.entry, line.why) for line in uncounted_lines if line.may_count],
        ignored=[unread_row(line.entry, line.why) for line in uncounted_lines if not line.may_count],
    )


def balance_in_words(totals: Ledger, formatted_amounts: str) -> str:
    """Describe the balance in one line. Any warning is on that same line, so that the figure is never quoted alone."""
    transactions = counted(totals.transactions, "transaction")
    if not totals.unread:
        return f"Balance: {formatted_amounts}, from {transactions}"

    unread_lines = counted(len(totals.unread), "line")
    return f"Balance: not known, as {unread_lines} could change it. The {transactions} counted: {formatted_amounts}"
