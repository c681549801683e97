"""A table's row as a transaction, by the meaning of its columns."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Decimal

from gitmemory.core.formats.ledger.columns import (
    MONEY_COLUMNS,
    column_meanings,
    direction,
    not_moved,
    section_direction,
)
from gitmemory.core.formats.ledger.ids import ids_in
from gitmemory.core.formats.ledger.logs import source_in
from gitmemory.core.formats.ledger.model import EXACT, NO_SIGN, OPENING, Transaction, signed
from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.numbers.amounts import Amount, UnreadableAmount
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import tokens

Field = tuple[str, str, str]  # a column's meaning, its title, and the row's cell

_TEXT_COLUMNS = ("date", "source", "reference", "description", "currency", "type", "status")
_BLANK_CELL = regex(r"[-–—_*. ]*|n/?a", re.IGNORECASE)


def fields_of(entry: Entry) -> list[Field]:
    return list(zip(column_meanings(entry.columns), entry.columns, cells(entry.text), strict=False))


def has_money_column(entry: Entry) -> bool:
    return not MONEY_COLUMNS.isdisjoint(column_meanings(entry.columns))


def is_summary(entry: Entry) -> bool:
    """An undated table of metrics or budgets, which restates the transactions and is none itself."""
    title = " ".join((*entry.section[-1:], *entry.columns[:1]))
    return bool(re.search(r"(?i)summary|total|budget|metric|overview|month", title))


def read_row(entry: Entry, mark: str, has_minus: bool) -> Transaction | None:
    """`mark` is the file's decimal mark. `has_minus` is whether its table marks costs with one."""
    fields, meanings = fields_of(entry), column_meanings(entry.columns)
    text = {meaning: " ".join(cell for each, _, cell in fields if each == meaning) for meaning in _TEXT_COLUMNS}
    stamp = _stamp(entry, text["date"])
    if "date" not in meanings and not stamp and is_summary(entry):
        return None
    source = f"{text['source']} {text['reference']}".strip() or source_in(entry)
    id_titles = " ".join(column for meaning, column, _ in fields if meaning == "reference")
    label = "transaction" if re.fullmatch(r"(?i)id|.*(?:tx|order|invoice|transaction|hash).*", id_titles) else "id"
    has_place_for_ids = {"source", "reference"} & {*meanings}
    ids = ids_in(f"{text['source']} ; {label} {text['reference']}" if has_place_for_ids else text["description"])
    currency = amounts.currency_named(text["currency"]) or text["currency"].upper()
    found = Transaction(entry, None, currency, source, ids=ids, stamp=stamp)
    if any(cells(entry.text)[len(entry.columns) :]):
        return found._replace(problem=f"the row has more cells than the table's {len(entry.columns)} columns")
    balance = _stated_balance(fields, mark)
    if filled := [each for each in fields if each[0] in MONEY_COLUMNS and not _BLANK_CELL.fullmatch(each[2])]:
        found = found._replace(balance=balance.value if balance else None)
        return _with_sum(found, filled, text, mark, has_minus)
    if balance and OPENING.search(entry.text):
        return found._replace(value=balance.value, currency=balance.currency, balance=balance.value)
    is_note = all(_BLANK_CELL.fullmatch(cell) or dates.leading(cell) for _, _, cell in fields)
    is_placeholder = is_note or re.search(r"(?i)\bno(?:ne| \w+) yet\b", entry.text)
    return None if is_placeholder else found._replace(problem="the row has no amount")


def _stamp(entry: Entry, date_cell: str) -> dates.Mention | None:
    """Where there is a column for it, a date in another cell is not the row's."""
    if "date" not in column_meanings(entry.columns):
        return entry.marks.stamp()
    return entry._replace(text=date_cell).marks.stamp()


def _with_sum(
    row: Transaction, filled: list[Field], text: Mapping[str, str], mark: str, has_minus: bool
) -> Transaction:
    entry, value, currencies, is_signed = row.entry, Decimal(), list[str](), False
    doubt = _doubt_about(entry, text["status"])
    for meaning, column, cell in filled:
        try:
            amount = amounts.read_amount(cell.replace("~~", ""), mark, row.currency or amounts.currency_in(column))
        except UnreadableAmount as why:
            return row._replace(problem=f'the amount "{cell}" {why}', balance=None)
        if currencies and meaning == "amount" and value:
            break  # the same sum again, converted to another currency
        way = {"income": 1, "cost": -1}.get(meaning) or _way_of_bare_amount(entry, text["type"], column, has_minus)
        if amount.value and not (way or amount.is_signed):
            doubt = doubt or NO_SIGN.format(cell)
        if value and amount.value and amount.currency not in ("", *currencies):
            doubt = doubt or "the row has amounts in two currencies"
        value, is_signed = EXACT.add(value, signed(amount, way)), is_signed or amount.is_signed or meaning != "amount"
        currencies.append(amount.currency)
    row = row._replace(value=value, currency=currencies[-1], is_signed=is_signed)
    return row.doubted(doubt) if doubt else row


def _way_of_bare_amount(entry: Entry, kind: str, column: str, has_minus: bool) -> int:
    """The sign that the row's type or heading gives. Else it is + where costs have a minus, or nothing else is said."""
    if way := direction(kind) or -("refund" in kind.lower()) or section_direction(entry.section):
        return way
    meanings = column_meanings(entry.columns)
    others = [cell for meaning, _, cell in fields_of(entry) if meaning in ("type", "description", "")]
    has_words = any(cell and amounts.amounts_in(cell) != [cell] for cell in others)
    is_income = has_minus or "balance" in meanings or "net" in tokens(column) or not has_words
    return int(is_income or bool(OPENING.search(entry.text)))


def _doubt_about(entry: Entry, status: str) -> str:
    fields = fields_of(entry)
    if any(cell.startswith("~~") and cell.endswith("~~") for _, _, cell in fields):
        return "it is struck out, so the money may not have moved"
    failed = "".join(re.findall("(?i)failed|declined", status))
    if word := not_moved(" ".join((status, *entry.section[1:][-1:]))) or failed:
        return f'it is marked "{word}", so the money may not have moved'
    for meaning, column, cell in fields:
        is_unread_fee = not meaning and re.search(r"(?i)\bfees?\b", column) and re.search(r"[1-9]", cell)
        if is_unread_fee and not any(re.search(r"(?i)\bnet\b", each) for each in entry.columns):
            return f'its amount may be before or after its "{column}"; add a Net column'
    return ""


def _stated_balance(fields: list[Field], mark: str) -> Amount | None:
    for meaning, column, cell in fields:
        if meaning == "balance":
            try:
                return amounts.read_amount(cell, mark, amounts.currency_in(column))
            except UnreadableAmount:
                return None
    return None
