"""What the ledger comes to."""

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
    """Exact sums for each currency, in all and by month. While any line is `unread`, they may not be the balance.

    `ignored` has the other lines that hold money, such as totals and plans.
    """

    balances: dict[str, Decimal]
    months: dict[str, dict[str, Decimal]]
    transactions: int
    unread: list[UnreadRow]
    ignored: list[UnreadRow] = field(default_factory=list)


def ledger(store: Store) -> Ledger:
    return sums_in(store.document(LEDGER))


def sums_in(document: Document) -> Ledger:
    book = read_book(document)
    rows, asides = [row for row in book.transactions if row.value is not None], uncounted(book)
    months: dict[str, list[Transaction]] = defaultdict(list)
    for row in rows:
        months[str(row.day or "undated")[:7]].append(row)
    unread, ignored = (
        [unread_row(aside.entry, aside.why) for aside in asides if aside.may_count is so] for so in (True, False)
    )
    return Ledger(
        balances(rows), {month: balances(months[month]) for month in sorted(months)}, len(rows), unread, ignored
    )


def balance_in_words(book: Ledger, sums: str) -> str:
    """The doubt is in the same line as the figure, so that nothing can part them."""
    rows = counted(book.transactions, "transaction")
    if not book.unread:
        return f"Balance: {sums}, from {rows}"
    return f"Balance: not known, as {counted(len(book.unread), 'line')} could change it. The {rows} counted: {sums}"
