"""What a ledger's rows come to, and what does not add up in them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from datetime import date
from decimal import Decimal
from operator import attrgetter
from typing import cast

from gitmemory.core.formats.ledger.model import DEFAULT_CURRENCY, EXACT, Aside, Book, Total, Transaction, balances
from gitmemory.core.formats.ledger.reversals import pairs_in


def repeats(book: Book) -> list[tuple[Transaction, Transaction]]:
    """Each second booking, after the first. A transaction that was reversed may be booked again."""
    standing: dict[object, list[Transaction]] = defaultdict(list)
    found, cited = [], Counter(map(attrgetter("ids.first"), book.transactions))
    for row in book.transactions:
        if cited[row.ids.first] == 1 or not row.identity or not row.value:
            continue
        if first := next(filter(row.repeats, standing[row.identity]), None):
            found.append((first, row))
        else:
            standing.pop((row.value.copy_negate(), row.currency, row.reference), None)
            standing[row.identity].append(row)
    return found


def wrong_balances(book: Book, lines: Container[int] | None = None) -> list[tuple[Transaction, Decimal]]:
    """The rows, of those on these lines, whose running balance follows neither from the book nor from the next row."""
    if not any(row.balance is not None and (lines is None or row.entry.line in lines) for row in book.transactions):
        return []
    by_currency: dict[str, list[Transaction]] = defaultdict(list)
    for each in book.transactions:
        if each.value is not None:
            by_currency[each.currency].append(each)
    found = (wrong for rows in by_currency.values() for wrong in _wrong_in_one_currency(rows))
    return [(row, due) for row, due in found if lines is None or row.entry.line in lines]


def _wrong_in_one_currency(rows: list[Transaction]) -> Iterator[tuple[Transaction, Decimal]]:
    is_newest_first = (rows[0].day or date.min) > (rows[-1].day or date.max)
    belows = [*(each.balance for each in rows[1:]), Decimal() if is_newest_first else None]
    total, carried, add = Decimal(), Decimal(), EXACT.add
    for row, below in zip(rows, belows, strict=True):
        value, stated = cast(Decimal, row.value), row.balance
        total, carried = add(total, value), add(carried, value)
        if stated is not None:
            if stated != carried and stated != total and (below is None or stated != add(below, value)):
                yield row, carried
            carried = stated


def uncounted(book: Book) -> list[Aside]:
    """Every line that holds money and is not in the balance, and each stated balance that differs from it."""
    found = [Aside(row.entry, row.problem, True) for row in book.transactions if row.value is None]
    sums, asides = balances(book.transactions), {aside.entry: aside for aside in book.asides}
    if not found and book.is_whole:
        stated = [(row.entry, row.balance, due) for row, due in wrong_balances(book)[:1]]
        last = {total.currency: total for total in book.totals if total.is_balance}.values()
        stated += [
            (total.entry, total.value, sums.get(total.currency, Decimal()))
            for total in last
            if not _is_met(book, total)
        ]
        for entry, value, due in stated:
            asides[entry] = Aside(entry, f"it gives the balance as {value:f}, but the rows add up to {due:f}", True)
    copies = [Aside(entry, "it is a copy of a row above, which is counted") for entry in book.copies]
    return sorted([*found, *asides.values(), *copies])


def _is_met(book: Book, total: Total) -> bool:
    """Whether a stated total is the sum of all the rows, or of those above it."""
    above = [row for row in book.transactions if row.entry.line < total.entry.line]
    parts = [book.transactions, *([above] if above else [])]
    return any(balances(part).get(total.currency or DEFAULT_CURRENCY, 0) == total.value for part in parts)


def outgoings(book: Book) -> list[Transaction]:
    """The rows of money that went out. One that was reversed is left out, and so is the reversal of an income."""
    undone = {row.entry.line for pair in pairs_in(book.transactions) for row in pair}
    return [
        row
        for row in book.transactions
        if row.value and row.value < 0 and not row.is_opening and row.entry.line not in undone
    ]
