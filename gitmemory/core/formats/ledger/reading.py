"""Read a whole ledger file into a `Book`: its transactions, its stated totals, and the lines that are not counted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, TypeVar, cast

from gitmemory.core.formats.ledger.columns import MONEY_COLUMNS, column_meanings
from gitmemory.core.formats.ledger.ids import find_row_marks
from gitmemory.core.formats.ledger.model import (
    DEFAULT_CURRENCY,
    OPENING_BALANCE,
    Book,
    Total,
    Transaction,
    UncountedLine,
)
from gitmemory.core.formats.ledger.reversals import find_reversal_target
from gitmemory.core.formats.ledger.row_cache import CachedRow, CachedRows, FormatHints, RowCache, cache_key_of
from gitmemory.core.formats.ledger.scope import split_by_scope
from gitmemory.core.formats.ledger.summaries import explain_uncounted_line, is_total, read_total
from gitmemory.core.formats.ledger.summary_tables import drop_summary_rows
from gitmemory.core.formats.ledger.tables import has_money_column, read_cells, read_row
from gitmemory.core.formats.ledger.text_lines import read_line
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.patterns import regex

T = TypeVar("T")

# Matches the start of "-4.50", "$-4.50" and "(4.50)".
_NEGATIVE_AMOUNT = regex(r"^[*_ ]*[$€£]?[-−–(]")
# Matches the name of a file with older rows, such as "ledger-2025.md".
_ARCHIVE_FILE = regex(r"(?i)(?:ledger|archive)\S*\.md\b")
# Matches a short text with no digits, such as "**Costs**".
_CAPTION = regex(r"\D{1,30}")

_first_equal_value = lru_cache(maxsize=4096)(lambda value: value)


class _Group(NamedTuple):
    """Consecutive entries with the same shape, headings and columns, such as the rows of one table."""

    cache_key: Hashable
    entries: list[Entry]
    cached_rows: dict[str, CachedRow]  # keyed by the text of the entry


@lru_cache(maxsize=4)
def read_book(document: Document) -> Book:
    """Return the transactions of a ledger, with its totals and the lines that are not counted."""
    book = _read_entries_one_by_one(document)

    transactions, copies = _split_off_copies(book.transactions)
    transactions, out_of_scope = split_by_scope(transactions)
    transactions = list(_fill_in_currencies(transactions))
    transactions = _resolve_ambiguous_dates(transactions)
    transactions, summary_rows = drop_summary_rows(transactions)

    uncounted_lines = sorted(book.uncounted_lines + out_of_scope + summary_rows)
    return Book(transactions, book.totals, book.decimal_mark, uncounted_lines, copies)


def _read_entries_one_by_one(document: Document) -> Book:
    """Return a first draft of the book, in which no row has been compared with the others. Use the row cache."""
    entries = _read_entries_with_headings(document)
    row_marks = find_row_marks(document)

    row_cache = document.cache if isinstance(document.cache, RowCache) else RowCache()
    cached_rows = row_cache.get_rows(len(entries))
    groups = [_Group(key, list(members), cached_rows.get(key, {})) for key, members in groupby(entries, cache_key_of)]
    decimal_mark, tables_with_minus = _detect_number_format(groups, row_marks)

    transactions: list[Transaction] = []
    totals: list[Total] = []
    uncounted_lines: list[UncountedLine] = []
    rows_to_cache: CachedRows = {}
    for group in groups:
        table_has_minus = group.entries[0].list_key in tables_with_minus
        number_format = (decimal_mark, table_has_minus)
        for entry in group.entries:
            row_mark = row_marks.get(entry.line, "")

            cached_row = group.cached_rows.get(entry.text)
            if cached_row:
                _hints, cached_format, cached_fields = cached_row
                if cached_format == number_format:
                    transactions.append(Transaction._make((entry, *cached_fields, row_mark)))
                    continue

            if entry.marks.is_filler:
                continue
            if is_total(entry.without_causes):
                if total := read_total(entry.without_causes, decimal_mark):
                    totals.append(total._replace(entry=entry))
            elif transaction := _read_transaction(entry.without_causes, decimal_mark, table_has_minus):
                transactions.append(transaction._replace(entry=entry, mark=row_mark))
                hints = _intern(_read_format_hints(entry))
                fields = transaction[1:-1]  # all but the entry and the mark
                rows_to_cache.setdefault(group.cache_key, {})[entry.text] = (hints, number_format, fields)
                continue

            if uncounted_line := explain_uncounted_line(entry.without_causes):
                uncounted_lines.append(uncounted_line._replace(entry=entry))

    if rows_to_cache:
        row_cache.add_rows(rows_to_cache, transactions, document.text)
    return Book(transactions, totals, decimal_mark, uncounted_lines, copies=[])


def _read_entries_with_headings(document: Document) -> list[Entry]:
    """Return the entries, with each `section` in the form that the other ledger modules expect.

    A caption above a table, such as "**Costs**", counts as one more heading for its rows. The first heading is always
    the title of the file, which is "" if the file has none.
    """
    entries = []
    caption: Entry | None = None
    for entry in document.entries:
        is_under_same_caption = entry.shape == "row" and (not caption or caption.section == entry.section)
        if not is_under_same_caption:
            is_caption = entry.shape == "paragraph" and _CAPTION.fullmatch(entry.text)
            caption = entry if is_caption else None

        if caption:
            entry = entry._replace(section=(*entry.section, caption.text))
        if entry.section and not document.has_title:
            entry = entry._replace(section=("", *entry.section))
        entries.append(entry)
    return entries


def _detect_number_format(groups: list[_Group], row_marks: dict[int, str]) -> tuple[str, set[Hashable]]:
    """Return the file's decimal mark ("" if unclear), and the tables and lists that write costs with a minus."""
    decimal_marks: set[str] = set()
    tables_with_minus: set[Hashable] = set()
    for _, entries, cached_rows in groups:
        group_has_minus = False
        for entry in entries:
            cached_row = cached_rows.get(entry.text)
            row_decimal_marks, has_minus = cached_row[0] if cached_row else _read_format_hints(entry)
            decimal_marks.update(row_decimal_marks)
            # gitmemory signs its own rows in any table, so they say nothing about how the table is written.
            if has_minus and entry.line not in row_marks:
                group_has_minus = True
        if group_has_minus:
            tables_with_minus.add(entries[0].list_key)

    decimal_mark = decimal_marks.pop() if len(decimal_marks) == 1 else ""
    return decimal_mark, tables_with_minus


def _read_format_hints(entry: Entry) -> FormatHints:
    """Return the decimal marks that an entry's amounts clearly use, and whether any of the amounts is negative."""
    entry = entry.without_causes
    if entry.columns:
        cells = read_cells(entry)
        amount_texts = [cell.text for cell in cells if cell.meaning in MONEY_COLUMNS or cell.meaning == "balance"]
    else:
        amount_texts = amounts.find_amounts(entry.text)

    decimal_marks = {amounts.detect_decimal_mark([text]) for text in amount_texts}
    has_minus = any(_NEGATIVE_AMOUNT.search(text) for text in amount_texts)
    return "".join(sorted(decimal_marks)), has_minus


def _intern(value: T) -> T:
    """Return one shared object for all equal values, which makes the saved row cache faster to load."""
    return cast(T, _first_equal_value(value))


def _read_transaction(entry: Entry, decimal_mark: str, table_has_minus: bool) -> Transaction | None:
    """Return the transaction in one entry, or None if it has none.

    The result is cached, so it must depend only on the arguments, and not on the entry's line numbers.
    """
    if has_money_column(entry):
        transaction = read_row(entry, decimal_mark, table_has_minus)
    elif not entry.columns or "date" in column_meanings(entry.columns) or dates.find_dates(entry.text):
        transaction = read_line(entry, decimal_mark)
    else:
        return None
    if not transaction:
        return None

    cites_archive = transaction.source != entry.text and bool(_ARCHIVE_FILE.search(transaction.source))
    is_labelled_as_opening = not transaction.is_signed and bool(OPENING_BALANCE.search(entry.text))
    return transaction._replace(
        is_opening=cites_archive or is_labelled_as_opening,
        reverses=find_reversal_target(entry.text),
        written_date=_intern(transaction.written_date),
        day=transaction.written_date.value if transaction.written_date else None,
    )


def _split_off_copies(rows: list[Transaction]) -> tuple[list[Transaction], list[Entry]]:
    """Return the rows without their copies, and the copies.

    A copy has the same random mark and the same words as an earlier row. A merge without our driver can leave one.
    """
    marks = [row.mark for row in rows if row.mark]
    if len(set(marks)) == len(marks):
        return rows, []

    equal_rows: dict[Hashable, list[Transaction]] = defaultdict(list)
    for row in rows:
        if row.mark:
            text_without_spaces = "".join(row.entry.text.split())
            equal_rows[row.mark, text_without_spaces].append(row)
        else:
            equal_rows[row.entry.line].append(row)

    originals = []
    copies = []
    for first, *others in equal_rows.values():
        originals.append(first)
        copies += [row.entry for row in others]
    return originals, copies


def _fill_in_currencies(rows: list[Transaction]) -> Iterator[Transaction]:
    """Give the ledger's currency to each row that names none. If the ledger has several, the row gets a problem."""
    currencies = {row.currency for row in rows if not row.is_doubtful} - {""}
    default_currency = min(currencies, default=DEFAULT_CURRENCY)
    for row in rows:
        if row.currency or row.value is None:
            yield row
        elif len(currencies) <= 1 or row.value == 0:
            yield row._replace(currency=default_currency)
        else:
            yield row._replace(value=None, problem="the amount names no currency, and the ledger has several")


def _resolve_ambiguous_dates(rows: list[Transaction]) -> list[Transaction]:
    """Read a date such as 12/1/2026 with the day and month in the order that the ledger's other dates use."""
    if all(row.day or not row.written_date for row in rows):
        return rows
    days = dates.resolve_days([row.written_date for row in rows])
    return [row._replace(day=day) for row, day in zip(rows, days, strict=True)]
