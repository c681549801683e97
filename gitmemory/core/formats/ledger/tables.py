"""Read a row of a ledger table as a transaction, going by what each column means."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from gitmemory.core.formats.ledger.columns import (
    MONEY_COLUMNS,
    MONEY_IN,
    MONEY_OUT,
    UNKNOWN_DIRECTION,
    column_meanings,
    direction_of,
    find_unpaid_word,
    section_direction,
)
from gitmemory.core.formats.ledger.ids import Ids, find_ids
from gitmemory.core.formats.ledger.model import (
    EXACT_ARITHMETIC,
    NO_SIGN_PROBLEM,
    OPENING_BALANCE,
    STRUCK_OUT_PROBLEM,
    Transaction,
    apply_direction,
)
from gitmemory.core.formats.ledger.text_lines import find_source
from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.numbers.amounts import Amount, UnreadableAmount
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import split_into_words

_TEXT_COLUMNS = ("date", "source", "reference", "description", "currency", "type", "status")

# Matches a cell such as "", "—" or "n/a".
_BLANK_CELL = regex(r"[-–—_*. ]*|n/?a", re.IGNORECASE)
# Matches "None yet" and "No sales yet".
_NOTHING_YET = regex(r"(?i)\bno(?:ne| \w+) yet\b")
# Matches a column title such as "ID", "Order no." or "Tx hash".
_TRANSACTION_ID_TITLE = regex(r"(?i)id|.*(?:tx|order|invoice|transaction|hash).*")
_SUMMARY_WORD = regex(r"(?i)summary|total|budget|metric|overview|month")
_FAILED_STATUS = regex(r"(?i)failed|declined")
_FEE_TITLE = regex(r"(?i)\bfees?\b")
_NET_TITLE = regex(r"(?i)\bnet\b")
_NONZERO_DIGIT = regex(r"[1-9]")


class Cell(NamedTuple):
    meaning: str  # of its column, as `column_meanings` returns it
    title: str  # of its column
    text: str


def read_cells(entry: Entry) -> list[Cell]:
    return list(map(Cell, column_meanings(entry.columns), entry.columns, split_cells(entry.text)))


def has_money_column(entry: Entry) -> bool:
    return not MONEY_COLUMNS.isdisjoint(column_meanings(entry.columns))


def is_in_summary_table(entry: Entry) -> bool:
    """Return whether a row's heading or first column suggests metrics or a budget, and not transactions."""
    title = " ".join(entry.section[-1:] + entry.columns[:1])
    return bool(_SUMMARY_WORD.search(title))


def read_row(entry: Entry, decimal_mark: str, table_has_minus: bool) -> Transaction | None:
    """Return the transaction in a table row, or None for a placeholder or a row of a summary.

    `table_has_minus` says whether the table writes its costs with a minus. If the row cannot be read, the result has a
    `problem` and no value.
    """
    row_cells = read_cells(entry)
    text_by_meaning = {}
    for meaning in _TEXT_COLUMNS:
        text_by_meaning[meaning] = " ".join([cell.text for cell in row_cells if cell.meaning == meaning])

    if "date" in column_meanings(entry.columns):  # then a date in any other cell is not the date of the row
        written_date = entry._replace(text=text_by_meaning["date"]).marks.written_date()
    else:
        written_date = entry.marks.written_date()
        if not written_date and is_in_summary_table(entry):
            return None

    source = f"{text_by_meaning['source']} {text_by_meaning['reference']}".strip()
    currency_text = text_by_meaning["currency"]
    row = Transaction(
        entry,
        value=None,
        currency=amounts.currency_code_for(currency_text) or currency_text.upper(),
        source=source or find_source(entry),
        ids=_find_row_ids(entry, row_cells, text_by_meaning),
        written_date=written_date,
    )

    extra_cells = split_cells(entry.text)[len(entry.columns) :]
    if any(extra_cells):
        return row._replace(problem=f"the row has more cells than the table's {len(entry.columns)} columns")

    balance = _read_balance(row_cells, decimal_mark)
    if _filled_money_cells(row_cells):
        row = row._replace(balance=balance.value if balance else None)
        return _add_up_money_cells(row, row_cells, text_by_meaning, decimal_mark, table_has_minus)

    if balance and OPENING_BALANCE.search(entry.text):
        return row._replace(value=balance.value, currency=balance.currency, balance=balance.value)

    is_empty = all(_BLANK_CELL.fullmatch(cell.text) or dates.find_leading_date(cell.text) for cell in row_cells)
    if is_empty or _NOTHING_YET.search(entry.text):
        return None
    return row._replace(problem="the row has no amount")


def _find_row_ids(entry: Entry, row_cells: list[Cell], text_by_meaning: Mapping[str, str]) -> Ids:
    """Return the ids in the source and reference columns or, if the table has neither, in the description."""
    meanings = column_meanings(entry.columns)
    if "source" not in meanings and "reference" not in meanings:
        return find_ids(text_by_meaning["description"])

    # A reference cell contains a bare id, so put a keyword in front of it that `find_ids` knows.
    reference_titles = " ".join(cell.title for cell in row_cells if cell.meaning == "reference")
    keyword = "transaction" if _TRANSACTION_ID_TITLE.fullmatch(reference_titles) else "id"
    return find_ids(f"{text_by_meaning['source']} ; {keyword} {text_by_meaning['reference']}")


def _filled_money_cells(row_cells: list[Cell]) -> list[Cell]:
    return [cell for cell in row_cells if cell.meaning in MONEY_COLUMNS and not _BLANK_CELL.fullmatch(cell.text)]


def _add_up_money_cells(
    row: Transaction,
    row_cells: list[Cell],
    text_by_meaning: Mapping[str, str],
    decimal_mark: str,
    table_has_minus: bool,
) -> Transaction:
    """Return the row with its value and currency filled in, or with the reason why it is not counted."""
    total = Decimal()
    currencies: list[str] = []
    is_signed = False
    doubt = _find_reason_to_doubt(row.entry, row_cells, text_by_meaning["status"])

    for cell in _filled_money_cells(row_cells):
        default_currency = row.currency or amounts.find_currency_code(cell.title)
        try:
            amount = amounts.read_amount(cell.text.replace("~~", ""), decimal_mark, default_currency)
        except UnreadableAmount as error:
            return row._replace(problem=f'the amount "{cell.text}" {error}', balance=None)
        if cell.meaning == "amount" and total:
            break  # a second amount column has the same money, converted to another currency

        money_direction = _infer_direction(row.entry, row_cells, cell, text_by_meaning["type"], table_has_minus)
        if amount.value and not doubt:
            if money_direction == UNKNOWN_DIRECTION and not amount.is_signed:
                doubt = NO_SIGN_PROBLEM.format(cell.text)
            elif total and amount.currency and amount.currency not in currencies:
                doubt = "the row has amounts in two currencies"

        total = EXACT_ARITHMETIC.add(total, apply_direction(amount, money_direction))
        currencies.append(amount.currency)
        if amount.is_signed or cell.meaning in ("income", "cost"):
            is_signed = True

    row = row._replace(value=total, currency=currencies[-1], is_signed=is_signed)
    return row.with_doubt(doubt) if doubt else row


def _infer_direction(
    entry: Entry, row_cells: list[Cell], money_cell: Cell, row_type: str, table_has_minus: bool
) -> int:
    """Return which way the money in a cell went, for use if the amount has no sign."""
    if money_cell.meaning == "income":
        return MONEY_IN
    if money_cell.meaning == "cost":
        return MONEY_OUT

    if type_direction := direction_of(row_type):
        return type_direction
    if "refund" in row_type.lower():
        return MONEY_OUT
    if heading_direction := section_direction(entry.section):
        return heading_direction

    # In these tables a cost would have a minus, so an amount without one is income.
    if table_has_minus or "balance" in column_meanings(entry.columns) or "net" in split_into_words(money_cell.title):
        return MONEY_IN

    # Otherwise it is income only if the row has no words that could describe a cost.
    descriptions = [cell.text for cell in row_cells if cell.meaning in ("type", "description", "")]
    has_words = any(text and amounts.find_amounts(text) != [text] for text in descriptions)
    if not has_words or OPENING_BALANCE.search(entry.text):
        return MONEY_IN
    return UNKNOWN_DIRECTION


def _find_reason_to_doubt(entry: Entry, row_cells: list[Cell], status: str) -> str:
    """Return why a row should not be counted even if its amount is readable, or ""."""
    if any(cell.text.startswith("~~") and cell.text.endswith("~~") for cell in row_cells):
        return STRUCK_OUT_PROBLEM

    subheadings = entry.section[1:]
    status_and_heading = " ".join((status, *subheadings[-1:]))
    unpaid_word = find_unpaid_word(status_and_heading) or "".join(_FAILED_STATUS.findall(status))
    if unpaid_word:
        return f'it is marked "{unpaid_word}", so the money may not have moved'

    for cell in row_cells:
        is_ignored_fee = not cell.meaning and _FEE_TITLE.search(cell.title) and _NONZERO_DIGIT.search(cell.text)
        if is_ignored_fee and not any(_NET_TITLE.search(title) for title in entry.columns):
            return f'its amount may be before or after its "{cell.title}"; add a Net column'
    return ""


def _read_balance(row_cells: list[Cell], decimal_mark: str) -> Amount | None:
    for cell in row_cells:
        if cell.meaning == "balance":
            try:
                return amounts.read_amount(cell.text, decimal_mark, amounts.find_currency_code(cell.title))
            except UnreadableAmount:
                return None
    return None
