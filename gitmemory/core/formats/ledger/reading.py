"""The ledger as a whole: its transactions, their days and currencies, and the lines that are left aside."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import TypeVar, cast

from gitmemory.core.formats.ledger.columns import MONEY_COLUMNS, column_meanings
from gitmemory.core.formats.ledger.ids import marks_by_line
from gitmemory.core.formats.ledger.logs import read_line
from gitmemory.core.formats.ledger.model import DEFAULT_CURRENCY, OPENING, Book, Transaction
from gitmemory.core.formats.ledger.restating import once_each
from gitmemory.core.formats.ledger.reversals import named_by
from gitmemory.core.formats.ledger.row_cache import Clues, RowCache, Rows, place_of
from gitmemory.core.formats.ledger.scope import in_scope
from gitmemory.core.formats.ledger.summaries import asides_in, is_total, totals_in
from gitmemory.core.formats.ledger.tables import fields_of, has_money_column, read_row
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.patterns import regex

_MINUS = re.compile(r"^[*_ ]*[$€£]?[-−–(]")
_ARCHIVE = regex(r"(?i)(?:ledger|archive)\S*\.md\b")
_first_copy = lru_cache(maxsize=4096)(lambda value: value)

T = TypeVar("T")


@lru_cache(maxsize=4)
def read_book(document: Document) -> Book:
    entries, booked = _under_captions(document.entries), marks_by_line(document)
    if not document.is_titled:  # so that every heading but the first is of a part
        entries = [entry._replace(section=("", *entry.section)) if entry.section else entry for entry in entries]
    row_cache = document.cache if isinstance(document.cache, RowCache) else RowCache()
    known = row_cache.take(len(entries))
    runs = [(place, list(run), known.get(place, {})) for place, run in groupby(entries, place_of)]
    marks, with_minus = set[str](), set[Hashable]()
    for _, run, rows in runs:
        clues = {(rows[entry.text][0] if entry.text in rows else _clues(entry), entry.line in booked) for entry in run}
        marks.update(*(used for (used, _), _ in clues))
        if any(has_minus and not is_ours for (_, has_minus), is_ours in clues):  # ours has its sign in any table
            with_minus.add(run[0].setting)
    mark = marks.pop() if len(marks) == 1 else ""
    transactions, totals, asides, fresh = [], [], [], Rows()
    for place, run, rows in runs:
        manner = (mark, run[0].setting in with_minus)
        for entry in run:
            if (row := rows.get(entry.text)) and row[1] == manner:
                transactions.append(Transaction._make((entry, *row[2], booked.get(entry.line, ""))))
            elif entry.marks.is_filler:
                continue
            elif is_total(entry):
                totals += totals_in(entry, mark)
                asides += asides_in(entry)
            elif found := _transaction(entry, *manner):
                transactions.append(found._replace(mark=booked.get(entry.line, "")))
                fresh.setdefault(place, {})[entry.text] = (_shared(_clues(entry)), manner, found[1:-1])
            else:
                asides += asides_in(entry)
    if fresh:
        row_cache.put(fresh, transactions, document.text)
    transactions, copies = _without_copies(transactions)
    transactions, outside = in_scope(transactions)
    transactions, restating = once_each(_with_days([*_with_currencies(transactions)]))
    return Book(transactions, totals, mark, sorted(asides + outside + restating), copies)


def _shared(value: T) -> T:
    """One copy of what many rows have alike, so that the row cache is loaded sooner."""
    return cast(T, _first_copy(value))


def _clues(entry: Entry) -> Clues:
    if entry.columns:
        sums = [cell for meaning, _, cell in fields_of(entry) if meaning in MONEY_COLUMNS or meaning == "balance"]
    else:
        sums = amounts.amounts_in(entry.text)
    return "".join(sorted({amounts.decimal_mark([amount]) for amount in sums})), any(map(_MINUS.search, sums))


def _transaction(entry: Entry, mark: str, has_minus: bool) -> Transaction | None:
    """It must depend on nothing else, and not on the entry's lines, since it is remembered by that."""
    if has_money_column(entry):
        found = read_row(entry, mark, has_minus)
    elif not entry.columns or "date" in column_meanings(entry.columns) or dates.mentions(entry.text):
        found = read_line(entry, mark)
    else:
        return None
    if not found:
        return None
    is_carried = found.source != entry.text and bool(_ARCHIVE.search(found.source))
    return found._replace(
        is_opening=is_carried or (not found.is_signed and bool(OPENING.search(entry.text))),
        reverses=named_by(entry.text),
        stamp=_shared(found.stamp),
        day=found.stamp.value if found.stamp else None,
    )


def _under_captions(entries: list[Entry]) -> list[Entry]:
    """A bare title above a table, such as "**Costs**", counts as one more heading of its rows."""
    result: list[Entry] = []
    caption: Entry | None = None
    for entry in entries:
        if entry.shape != "row" or (caption and caption.section != entry.section):
            caption = entry if entry.shape == "paragraph" and re.fullmatch(r"\D{1,30}", entry.text) else None
        result.append(entry._replace(section=(*entry.section, caption.text)) if caption else entry)
    return result


def _without_copies(rows: list[Transaction]) -> tuple[list[Transaction], list[Entry]]:
    """A row that has another's mark and words is that row, as a merge without our driver may leave it."""
    marks = [each.mark for each in rows if each.mark]
    if len({*marks}) == len(marks):
        return rows, []
    firsts: dict[Hashable, list[Transaction]] = defaultdict(list)
    for row in rows:
        firsts[(row.mark, "".join(row.entry.text.split())) if row.mark else row.entry.line].append(row)
    return [alike[0] for alike in firsts.values()], [each.entry for alike in firsts.values() for each in alike[1:]]


def _with_currencies(rows: list[Transaction]) -> Iterator[Transaction]:
    named = {each.currency for each in rows if not each.is_doubtful} - {""}
    usual = min(named, default=DEFAULT_CURRENCY)
    for row in rows:
        if row.currency or row.value is None:
            yield row
        elif len(named) < 2 or not row.value:
            yield row._replace(currency=usual)
        else:
            yield row._replace(value=None, problem="the amount names no currency, and the ledger has several")


def _with_days(rows: list[Transaction]) -> list[Transaction]:
    """A date such as 12/1/2026 is read as the ledger's other dates show."""
    if all(row.day or not row.stamp for row in rows):
        return rows
    days = dates.settled([row.stamp for row in rows])
    return [row._replace(day=day) for row, day in zip(rows, days, strict=True)]
