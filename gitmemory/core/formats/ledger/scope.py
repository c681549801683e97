"""Decide which of the lines that look like transactions really count, by where they are and not by their words."""

from __future__ import annotations

from gitmemory.core.formats.ledger.columns import (
    MONEY_COLUMNS,
    column_meanings,
    find_unpaid_word,
    innermost_subheading,
    is_summary_title,
    section_direction,
)
from gitmemory.core.formats.ledger.model import Transaction, UncountedLine
from gitmemory.core.formats.ledger.tables import has_money_column
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

# Matches a column title such as "Change" or "Total", which could be about money or about anything else.
_GENERIC_QUANTITY_TITLE = regex(r"(?i)\W*(?:change|delta|net|total|value|\+/-|±|Δ)\W*")


def is_table_of_transactions(columns: tuple[str, ...]) -> bool:
    """Return whether a table has a column for the date and a column for money."""
    meanings = column_meanings(columns)
    return "date" in meanings and not MONEY_COLUMNS.isdisjoint(meanings)


def split_by_scope(rows: list[Transaction]) -> tuple[list[Transaction], list[UncountedLine]]:
    """Return the rows that count, and the lines that do not.

    If the ledger has a table of transactions, lines outside such tables do not count. If it has dated lines, undated
    lines do not count. The exceptions are an opening balance and a table without dates, if they come first.
    """
    table_headers = {row.entry.columns for row in rows}  # () stands for the lines outside any table
    if len(table_headers) == 1:
        is_single_table = table_headers != {()}
        if is_single_table or all(row.written_date for row in rows):
            return rows, []

    rows, non_money_rows = _split_off_non_money_tables(rows)
    rows, outside_rows = _split_off_rows_outside_main_list(rows)
    return rows, non_money_rows + outside_rows


def _split_off_non_money_tables(rows: list[Transaction]) -> tuple[list[Transaction], list[UncountedLine]]:
    """Split off each table that has only a generic column such as "Change" and names no currency.

    Such a table may count followers or visits. It is taken for money only if no other line names a currency either.
    """
    headers_with_currency = {row.entry.columns for row in rows if row.currency}
    if not headers_with_currency:
        return rows, []

    counted = []
    uncounted = []
    for row in rows:
        if row.entry.columns not in headers_with_currency and _has_only_generic_money_columns(row.entry):
            uncounted.append(UncountedLine(row.entry, "its table names no currency"))
        else:
            counted.append(row)
    return counted, uncounted


def _split_off_rows_outside_main_list(rows: list[Transaction]) -> tuple[list[Transaction], list[UncountedLine]]:
    """Split off the rows that are not in the main list: the tables of transactions, or else the dated lines."""
    main_rows = [
        row for row in rows if is_table_of_transactions(row.entry.columns) and not _is_summary_or_plan(row.entry)
    ]
    has_main_table = bool(main_rows)
    if not has_main_table:
        main_rows = [row for row in rows if row.written_date and (row.entry.columns or row.value is not None)]
    if not main_rows:
        return rows, []

    first_main_line = main_rows[0].entry.line
    main_sections = {row.entry.section for row in main_rows}
    reason = "it is outside the table of transactions" if has_main_table else "it has no date, unlike the transactions"

    def is_counted(row: Transaction) -> bool:
        comes_first = row.entry.line < first_main_line
        if row.is_opening and comes_first:
            return True
        if has_money_column(row.entry):
            return is_table_of_transactions(row.entry.columns) or bool(row.written_date) or comes_first
        return not has_main_table and bool(row.written_date)

    counted = []
    uncounted = []
    for row in rows:
        if is_counted(row):
            counted.append(row)
            continue
        entry = row.entry
        looks_like_transaction = (
            dates.find_leading_date(entry.text) or entry.section in main_sections or section_direction(entry.section)
        )
        uncounted.append(
            UncountedLine(entry, reason, may_be_transaction=bool(looks_like_transaction) and row.value != 0)
        )
    return counted, uncounted


def _is_summary_or_plan(entry: Entry) -> bool:
    """Return whether an entry is under a heading such as "Monthly totals" or "Budget"."""
    heading = innermost_subheading(entry.section)
    return is_summary_title(heading) or bool(find_unpaid_word(heading))


def _has_only_generic_money_columns(entry: Entry) -> bool:
    columns = zip(column_meanings(entry.columns), entry.columns, strict=True)
    money_titles = [title for meaning, title in columns if meaning in MONEY_COLUMNS]
    return bool(money_titles) and all(_GENERIC_QUANTITY_TITLE.fullmatch(title) for title in money_titles)
