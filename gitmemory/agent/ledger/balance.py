"""Add up the ledger, which is the Markdown file of the agent's income and expenses."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from gitmemory.core.formats.ledger.model import Transaction, sum_by_currency
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import find_uncounted_lines
from gitmemory.core.formats.unread import UnreadRow, unread_row
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count


@dataclass(frozen=True)
class Ledger:
    """The ledger's exact totals. If any line is `unread`, they may differ from the true balance."""

    balances: dict[str, Decimal]  # by currency
    months: dict[str, dict[str, Decimal]]  # by month ("2026-03" or "undated"), and then by currency
    transactions: int  # how many were counted
    unread: list[UnreadRow]  # lines that may be transactions but could not be counted
    ignored: list[UnreadRow] = field(default_factory=list)  # other lines with an amount, such as totals and plans


def total_ledger(store: Store) -> Ledger:
    return total_ledger_file(store.read_primary(LEDGER))


def total_ledger_file(document: Document) -> Ledger:
    """Return the totals of a ledger file."""
    book = read_book(document)
    transactions = [transaction for transaction in book.transactions if transaction.value is not None]

    by_month: dict[str, list[Transaction]] = defaultdict(list)
    for transaction in transactions:
        month = transaction.day.isoformat()[: len("YYYY-MM")] if transaction.day else "undated"
        by_month[month].append(transaction)

    uncounted_lines = find_uncounted_lines(book)
    return Ledger(
        balances=sum_by_currency(transactions),
        months={month: sum_by_currency(by_month[month]) for month in sorted(by_month)},
        transactions=len(transactions),
        unread=[unread_row(line.entry, line.reason) for line in uncounted_lines if line.may_be_transaction],
        ignored=[unread_row(line.entry, line.reason) for line in uncounted_lines if not line.may_be_transaction],
    )


def describe_balance(totals: Ledger, formatted_amounts: str) -> str:
    """Describe the balance in one line. Any warning is on that same line, so that the figure is never quoted alone."""
    transactions = format_count(totals.transactions, "transaction")
    if not totals.unread:
        return f"Balance: {formatted_amounts}, from {transactions}"

    unread_lines = format_count(len(totals.unread), "line")
    return f"Balance: not known, as {unread_lines} could change it. The {transactions} counted: {formatted_amounts}"
