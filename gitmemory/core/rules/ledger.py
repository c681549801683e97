"""The rule that keeps the sums in the ledger correct. The *ledger* is the file that lists the agent's transactions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import Decimal

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.ledger.model import Book, Total, Transaction, sum_by_currency
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import find_double_bookings, find_wrong_balances
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, rule

_SAMPLE_LEDGER = "| Date | Amount | Source |\n|---|---|---|\n| 2026-03-01 | +7.00 USD | order g_1 |\n"

_MAX_TOTALS_CHECKED = 50  # in one change, since each total takes a pass over the whole ledger


@rule(
    "error",
    Sample(
        "LEDGER.md",
        before=_SAMPLE_LEDGER,
        failing=_SAMPLE_LEDGER + "| 2026-03-02 | +7.00 USD | order g_1 |\n",
        passing=_SAMPLE_LEDGER + "| 2026-03-02 | +7.00 USD | order g_2 |\n",
    ),
)
def ledger_row(change: Change) -> Iterator[Finding]:
    """A new row's amount cannot be read, a transaction is booked twice, or a stated balance does not add up.

    The ledger shows how well the agent is doing, so its sums must be right. Two rows are the same transaction if they
    have the same amount and cite the same id. Two equal sales with no id count as two sales.

    It is only a warning if a merge kept both rows because it could not be sure. It is also only a warning if a line has
    an amount but is outside the table, or if it is unclear whether the money moved, or in which direction.
    """
    for file in change.files_with_role(LEDGER):
        book = read_book(file.new_document)
        new_lines = {entry.line for entry in file.changed_entries if not file.old_copies_of(entry)}
        yield from _check_uncounted_lines(file, book, new_lines)
        yield from _check_copied_rows(file, book)
        yield from _check_double_bookings(file, book, new_lines)
        yield from _check_stated_balances(file, book, new_lines)


def _check_uncounted_lines(file: FileChange, book: Book, new_lines: set[int]) -> Iterator[Finding]:
    for row in book.transactions:
        if not row.problem or row.entry.line not in new_lines:
            continue
        if row.is_doubtful:
            fix = "this row is not counted until its amount is written once, with its sign, as in -12.00 USD."
        else:
            fix = "write one amount with its sign and currency, such as +7.00 USD or -1234.50 EUR."
        yield file.finding(row.entry, row.problem, fix, is_minor=row.is_doubtful)

    for uncounted_line in book.uncounted_lines:
        if uncounted_line.may_be_transaction and uncounted_line.entry.line in new_lines:
            fix = "if this line is a transaction, book it with `gitmemory ledger add`; until then it is not counted."
            yield file.finding(uncounted_line.entry, uncounted_line.reason, fix, is_minor=True)


def _check_copied_rows(file: FileChange, book: Book) -> Iterator[Finding]:
    """Report each new row that has the same words as another, and the same random id in its comment."""
    old_copy_count = sum(len(read_book(document).copies) for document in file.old_documents)
    for entry in book.copies[old_copy_count:]:
        fix = "delete this row. If it is a separate transaction, remove the comment at its end."
        yield file.finding(entry, "this is a copy of a row that is booked, so it is not counted", fix, is_minor=True)


def _check_double_bookings(file: FileChange, book: Book, new_lines: set[int]) -> Iterator[Finding]:
    double_bookings = find_double_bookings(book)
    if not double_bookings:
        return

    old_counts: Counter[Hashable] = Counter()  # the most duplicates of each transaction that any parent had
    for document in file.old_documents:
        old_counts |= Counter(duplicate.identity for _first, duplicate in find_double_bookings(read_book(document)))

    for original, duplicate in double_bookings:
        if old_counts[duplicate.identity] > 0:
            old_counts[duplicate.identity] -= 1
            continue

        if original.entry.line in new_lines and duplicate.entry.line not in new_lines:
            original, duplicate = duplicate, original  # the new row was inserted above the old one

        amount = f"{duplicate.value:+f} {duplicate.currency}"
        message = f"{duplicate.reference} ({amount}) is already booked on line {original.entry.line}"
        fix = "delete this row. If it is another transaction, cite its own id."
        yield file.finding(duplicate.entry, message, fix, is_minor=file.is_merge)


def _check_stated_balances(file: FileChange, book: Book, new_lines: set[int]) -> Iterator[Finding]:
    mismatches = [(row.entry, row.balance, expected) for row, expected in find_wrong_balances(book, new_lines)]
    mismatches += _find_wrong_totals(book, new_lines)
    if not mismatches or not book.is_fully_counted:  # if some line was not counted, the sum itself is uncertain
        return

    for entry, stated, expected in mismatches:
        if stated is not None:
            difference = stated - expected
            message = f"the balance is given as {stated:f}, but the rows add up to {expected:f} (off by {difference:f})"
            yield file.finding(entry, message, f"write {expected:f}, or add the row that is missing.")


def _find_wrong_totals(book: Book, new_lines: set[int]) -> Iterator[tuple[Entry, Decimal, Decimal]]:
    """Yield (entry, stated, expected) for each new total that matches none of the sums that it could mean."""
    if not book.totals:
        return

    sums = sum_by_currency(book.transactions)
    new_totals = [total for total in book.totals if total.entry.line in new_lines and total.currency in sums]
    for total in new_totals[:_MAX_TOTALS_CHECKED]:
        if total.value not in _find_acceptable_values(book, total):
            yield total.entry, total.value, sums[total.currency]


def _find_acceptable_values(book: Book, total: Total) -> set[Decimal]:
    """Return every sum that a stated total could mean.

    A balance covers all the rows, or the rows above it. A plain "Total" may also cover only the table above it, or only
    the income or the costs, and it may leave out the minus.
    """
    rows_above = [row for row in book.transactions if row.entry.line < total.entry.line]
    selections = [book.transactions, rows_above]

    if not total.is_balance:
        table_above = [row for row in rows_above if _table_of(row) == _table_of(rows_above[-1])]
        selections.append(table_above)
        for rows in (book.transactions, rows_above, table_above):
            selections.append([row for row in rows if row.value and row.value > 0])
            selections.append([row for row in rows if row.value and row.value < 0])

    values = {sum_by_currency(rows).get(total.currency, Decimal()) for rows in selections}
    if not total.is_balance:
        values |= {value.copy_negate() for value in values}
    return values


def _table_of(row: Transaction) -> Hashable:
    return row.entry.section, row.entry.columns
