"""What does not add up in a ledger's rows."""

from __future__ import annotations

from collections import defaultdict
from decimal import Decimal

from gitmemory.roles.book.reading import EXACT, Book, Transaction


def repeats(book: Book) -> list[tuple[Transaction, Transaction]]:
    """Each second booking, after the first. A transaction that was reversed may be booked again."""
    standing: dict[object, list[Transaction]] = defaultdict(list)
    found = []
    for each in book.transactions:
        if not each.identity or not each.value:
            continue
        if first := next(filter(each.repeats, standing[each.identity]), None):
            found.append((first, each))
        else:
            standing.pop((each.value.copy_negate(), each.currency, each.reference), None)
            standing[each.identity].append(each)
    return found


def wrong_balances(book: Book) -> list[tuple[Transaction, Decimal]]:
    """The rows whose running balance follows neither from the whole book nor from the row beside them."""
    by_currency: dict[str, list[tuple[Transaction, Decimal]]] = defaultdict(list)
    for each in book.transactions:
        if each.value is not None:
            by_currency[each.currency].append((each, each.value))
    found = []
    for rows in by_currency.values():
        total = carried = Decimal()
        for at, (each, value) in enumerate(rows):
            total, carried = EXACT.add(total, value), EXACT.add(carried, value)
            if each.balance is not None:
                below = rows[at + 1][0].balance if at + 1 < len(rows) else None  # some ledgers put the newest first
                if each.balance not in (total, carried, None if below is None else EXACT.add(below, value)):
                    found.append((each, carried))
                carried = each.balance
    return found
