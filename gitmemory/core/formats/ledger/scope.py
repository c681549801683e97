"""Which of the lines that read as transactions count. That goes by where they stand, and not by their words."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gitmemory.core.formats.ledger.columns import MONEY_COLUMNS, column_meanings, not_moved, section_direction, sums_up
from gitmemory.core.formats.ledger.model import Aside, Transaction
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

_ANY_QUANTITY = regex(r"(?i)\W*(?:change|delta|net|total|value|\+/-|±|Δ)\W*")  # a title that does not say money


def is_table_of_transactions(columns: tuple[str, ...]) -> bool:
    meanings = column_meanings(columns)
    return "date" in meanings and not MONEY_COLUMNS.isdisjoint(meanings)


def in_scope(rows: list[Transaction]) -> tuple[list[Transaction], list[Aside]]:
    """Beside a table of transactions, nothing else counts; beside dated lines, no undated one does.

    An opening balance stands outside either, and so do the rows that an earlier table with no dates holds.
    """
    kinds = {row.entry.columns for row in rows}
    if len(kinds) == 1 and (kinds != {()} or all(row.stamp for row in rows)):
        return rows, []
    rows, asides = _parted(rows, _in_other_units(rows), lambda row: Aside(row.entry, "its table names no currency"))
    tables = [row for row in rows if is_table_of_transactions(row.entry.columns) and not _is_aside(row.entry)]
    main = tables or [row for row in rows if row.stamp and (row.entry.columns or row.value is not None)]
    if not main:
        return rows, asides
    sections, first = {row.entry.section for row in main}, main[0].entry.line

    def is_outside(row: Transaction) -> bool:
        if row.is_opening and row.entry.line < first:
            return False
        if row.entry.columns and not MONEY_COLUMNS.isdisjoint(column_meanings(row.entry.columns)):
            return not (is_table_of_transactions(row.entry.columns) or row.stamp or row.entry.line < first)
        return bool(tables) or not row.stamp

    def aside(row: Transaction) -> Aside:
        is_like_one = (
            dates.leading(row.entry.text) or row.entry.section in sections or section_direction(row.entry.section)
        )
        why = "it stands outside the table of transactions" if tables else "it has no date, as the transactions have"
        return Aside(row.entry, why, may_count=bool(is_like_one) and row.value != 0)

    rows, outside = _parted(rows, is_outside, aside)
    return rows, asides + outside


def _is_aside(entry: Entry) -> bool:
    """Whether its heading says that it sums up or plans."""
    title = " ".join(entry.section[1:][-1:])
    return sums_up(title) or bool(not_moved(title))


def _in_other_units(rows: Sequence[Transaction]) -> Callable[[Transaction], bool]:
    """A table whose column is only called "Change" is of money if it names a currency, or if no other line does."""
    with_currency = {row.entry.columns for row in rows if row.currency}
    return lambda row: bool(with_currency) and row.entry.columns not in with_currency and _may_be_anything(row.entry)


def _may_be_anything(entry: Entry) -> bool:
    money = [
        title
        for meaning, title in zip(column_meanings(entry.columns), entry.columns, strict=True)
        if meaning in MONEY_COLUMNS
    ]
    return bool(money) and all(map(_ANY_QUANTITY.fullmatch, money))


def _parted(
    rows: Sequence[Transaction], is_out: Callable[[Transaction], bool], aside: Callable[[Transaction], Aside]
) -> tuple[list[Transaction], list[Aside]]:
    return [row for row in rows if not is_out(row)], [aside(row) for row in rows if is_out(row)]
