"""Check a ledger's rows against each other: duplicates, wrong balances, and money that is not counted."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator
from datetime import date
from decimal import Decimal
from typing import cast

from gitmemory.core.formats.ledger.model import (
    DEFAULT_CURRENCY,
    EXACT_ARITHMETIC,
    Book,
    Total,
    Transaction,
    UncountedLine,
    sum_by_currency,
)
from gitmemory.core.formats.ledger.reversals import find_reversal_pairs
from gitmemory.core.markdown.entry import Entry


def find_double_bookings(book: Book) -> list[tuple[Transaction, Transaction]]:
    """Return a (first, duplicate) pair for each row that books a transaction again.

    Booking a transaction again after it was reversed is fine.
    """
    id_counts = Counter(row.ids.first for row in book.transactions)
    booked_rows: dict[Hashable, list[Transaction]] = defaultdict(list)  # by identity, without the reversed ones

    pairs = []
    for row in book.transactions:
        if id_counts[row.ids.first] == 1 or not row.identity or not row.value:
            continue

        first = next((booked for booked in booked_rows[row.identity] if row.repeats(booked)), None)
        if first:
            pairs.append((first, row))
        else:
            reversed_identity = (row.value.copy_negate(), row.currency, row.reference)
            booked_rows.pop(reversed_identity, None)
            booked_rows[row.identity].append(row)
    return pairs


def find_wrong_balances(book: Book, lines: Container[int] | None = None) -> list[tuple[Transaction, Decimal]]:
    """Return each row whose running balance is wrong, with the expected balance. `lines` limits the rows reported."""

    def is_wanted(row: Transaction) -> bool:
        return lines is None or row.entry.line in lines

    if not any(row.balance is not None and is_wanted(row) for row in book.transactions):
        return []

    rows_by_currency: dict[str, list[Transaction]] = defaultdict(list)
    for row in book.transactions:
        if row.value is not None:
            rows_by_currency[row.currency].append(row)

    wrong_balances = []
    for rows in rows_by_currency.values():
        wrong_balances += [(row, expected) for row, expected in _check_running_balances(rows) if is_wanted(row)]
    return wrong_balances


def _check_running_balances(rows: list[Transaction]) -> Iterator[tuple[Transaction, Decimal]]:
    """Yield each row of one currency whose running balance is wrong, with the expected balance.

    A balance is right if it follows from the last balance above it, from the sum of all rows so far, or from the
    balance in the row below it. The last of these is for a ledger that has its newest row at the top.
    """
    is_newest_first = (rows[0].day or date.min) > (rows[-1].day or date.max)
    balances_below = [row.balance for row in rows[1:]]
    balances_below.append(Decimal() if is_newest_first else None)

    sum_so_far = Decimal()
    expected = Decimal()
    for row, balance_below in zip(rows, balances_below, strict=True):
        value = cast(Decimal, row.value)
        sum_so_far = EXACT_ARITHMETIC.add(sum_so_far, value)
        expected = EXACT_ARITHMETIC.add(expected, value)
        if row.balance is None:
            continue

        if row.balance not in (expected, sum_so_far):
            follows_from_below = balance_below is not None and row.balance == EXACT_ARITHMETIC.add(balance_below, value)
            if not follows_from_below:
                yield row, expected
        expected = row.balance


def find_uncounted_lines(book: Book) -> list[UncountedLine]:
    """Return every line with money that is not in the balance, and each stated balance that differs from the sum."""
    unreadable_rows = [
        UncountedLine(row.entry, row.problem, may_be_transaction=True) for row in book.transactions if row.value is None
    ]

    other_lines = {line.entry: line for line in book.uncounted_lines}
    if not unreadable_rows and book.is_fully_counted:  # otherwise the sum itself is uncertain
        for entry, stated, expected in _find_balance_mismatches(book):
            reason = f"it gives the balance as {stated:f}, but the rows add up to {expected:f}"
            other_lines[entry] = UncountedLine(entry, reason, may_be_transaction=True)

    copies = [UncountedLine(entry, "it is a copy of a row above, which is counted") for entry in book.copies]
    return sorted([*unreadable_rows, *other_lines.values(), *copies])


def _find_balance_mismatches(book: Book) -> Iterator[tuple[Entry, Decimal | None, Decimal]]:
    """Yield (entry, stated, expected) for the first wrong running balance, and for each wrong final balance."""
    wrong_balances = find_wrong_balances(book)
    if wrong_balances:
        row, expected = wrong_balances[0]
        yield row.entry, row.balance, expected

    sums = sum_by_currency(book.transactions)
    final_balances = {total.currency: total for total in book.totals if total.is_balance}
    for currency, total in final_balances.items():
        if not _is_total_correct(book, total):
            yield total.entry, total.value, sums.get(currency, Decimal())


def _is_total_correct(book: Book, total: Total) -> bool:
    """Return whether a stated total is the sum of all the rows, or of the rows above it."""
    currency = total.currency or DEFAULT_CURRENCY
    if sum_by_currency(book.transactions).get(currency, 0) == total.value:
        return True
    rows_above = [row for row in book.transactions if row.entry.line < total.entry.line]
    return bool(rows_above) and sum_by_currency(rows_above).get(currency, 0) == total.value


def find_expenses(book: Book) -> list[Transaction]:
    """Return the rows of money that was spent. A cost that was reversed is left out, as is the reversal of income."""
    cancelled_lines = set()
    for original, reversal in find_reversal_pairs(book.transactions):
        cancelled_lines.add(original.entry.line)
        cancelled_lines.add(reversal.entry.line)

    negative_rows = [row for row in book.transactions if row.value and row.value < 0]
    return [row for row in negative_rows if not row.is_opening and row.entry.line not in cancelled_lines]
