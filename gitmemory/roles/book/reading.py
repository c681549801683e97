"""The ledger: transactions from any table or log, with columns found by their meaning."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from gitmemory.markdown.blocks import cells
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.roles.book.columns import column_meanings, direction, section_direction
from gitmemory.roles.book.ids import Ids, ids_in
from gitmemory.text import amounts, dates, sources
from gitmemory.text.amounts import Amount, UnreadableAmount
from gitmemory.text.words import tokens

DEFAULT_CURRENCY = "USD"
EXACT = Context(prec=100)

_TEXT_COLUMNS = ("source", "reference", "description", "currency", "type")
_TOTAL = re.compile(
    r"[\W_]*(?:(?:grand|sub|running|current|closing|ending|final|net|new|month\w*)[ -]?)?"
    r"(?:totals?|balance|net|sum|solde|saldo|summe|合计|合計|总计|總計|余额|餘額)(?![a-z])",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"\b(?:opening|starting|initial) balance|\b(?:carried|brought) (?:forward|over)|期初", re.IGNORECASE
)
_STATED_BALANCE = re.compile(r"(?i)\b(?:balance|bal|solde|saldo)\b|余额")
_BLANK_CELL = re.compile(r"[-–—_*. ]*|n/?a", re.IGNORECASE)


class Transaction(NamedTuple):
    entry: Entry
    value: Decimal | None  # None where `problem` says why it cannot be read
    currency: str
    source: str
    problem: str = ""
    balance: Decimal | None = None  # the running balance that the row states
    ids: Ids = Ids()

    @property
    def reference(self) -> str:
        """An id such as "g_101"."""
        return self.ids.first

    @property
    def identity(self) -> tuple[Decimal, str, str] | None:
        """What two bookings of one transaction share. Without an id, equal rows are separate sales."""
        return (self.value, self.currency, self.reference) if self.ids.own and self.value is not None else None

    def repeats(self, other: Transaction) -> bool:
        """Whether the two seem to be one: they share an identity, and no other id tells them apart."""
        is_nested = self.ids.own <= other.ids.own or other.ids.own <= self.ids.own
        return self.identity is not None and self.identity == other.identity and is_nested

    @property
    def is_sourced(self) -> bool:
        return sources.is_meaningful(self.source)

    @property
    def is_opening(self) -> bool:
        return bool(_OPENING.search(self.entry.text))


class Total(NamedTuple):
    """A line outside the rows that says what the balance is."""

    entry: Entry
    value: Decimal
    currency: str
    is_balance: bool  # a bare "total" may also be of one table, or of the income or the costs alone


class Book(NamedTuple):
    transactions: list[Transaction]
    totals: list[Total]
    decimal_mark: str


def balances(transactions: Iterable[Transaction]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for each in transactions:
        if each.value is not None:
            sums[each.currency] = EXACT.add(sums[each.currency], each.value)
    return dict(sums)


@lru_cache(maxsize=4)
def read_book(document: Document) -> Book:
    entries = _under_captions(document.entries)
    mark = amounts.decimal_mark([cell for entry in entries for cell in _money_cells(entry)])
    transactions, totals = [], []
    for entry in entries:
        if entry.marks.is_filler:
            continue
        if is_total(entry):
            totals += _totals(entry, mark)
        elif found := (_row if entry.shape == "row" and entry.columns else _line)(entry, mark):
            transactions.append(found)
    named = {each.currency for each in transactions} - {""}
    usual = named.pop() if len(named) == 1 else DEFAULT_CURRENCY if not named else ""
    return Book([_with_currency(each, usual) for each in transactions], totals, mark)


def _under_captions(entries: list[Entry]) -> list[Entry]:
    """A bare title above a table, such as "**Costs**", counts as one more heading of its rows."""
    result: list[Entry] = []
    caption: Entry | None = None
    for entry in entries:
        if entry.shape != "row" or (caption and caption.section != entry.section):
            caption = entry if entry.shape == "paragraph" and re.fullmatch(r"\D{1,30}", entry.text) else None
        result.append(entry._replace(section=(*entry.section, caption.text)) if caption else entry)
    return result


def _fields(entry: Entry) -> list[tuple[str, str, str]]:
    """Each cell of a row, after its column's meaning and title."""
    return list(zip(column_meanings(entry.columns), entry.columns, cells(entry.text), strict=False))


def _money_cells(entry: Entry) -> list[str]:
    if not entry.columns:
        return amounts.amounts_in(entry.text)
    return [cell for meaning, _, cell in _fields(entry) if meaning in ("amount", "income", "cost", "balance")]


def is_total(entry: Entry) -> bool:
    if entry.shape != "row":
        return bool(_TOTAL.match(dates.without_leading(entry.text))) and not _OPENING.search(entry.text)
    row = cells(entry.text)
    return any(map(_TOTAL.match, row)) and not _OPENING.search(entry.text) and not any(map(dates.leading, row))


def _totals(entry: Entry, mark: str) -> list[Total]:
    """A total that is qualified, as by a month or a kind of cost, is not ours to add up."""
    label, sums = _TOTAL.match(entry.text), amounts.amounts_in(entry.text)
    if not label or not sums or dates.mentions(entry.text):
        return []
    is_balance = bool(_STATED_BALANCE.search(label[0]))
    if not is_balance and tokens(entry.text) != ["total", *tokens(sums[0])]:
        return []
    try:
        return [Total(entry, *amounts.read_amount(sums[0], mark)[:2], is_balance)]
    except UnreadableAmount:
        return []


def _row(entry: Entry, mark: str) -> Transaction | None:
    fields = _fields(entry)
    text = {meaning: " ".join(cell for each, _, cell in fields if each == meaning) for meaning in _TEXT_COLUMNS}
    money = [field for field in fields if field[0] in ("amount", "income", "cost")]
    if not money:
        return _line(entry, mark) if "date" in column_meanings(entry.columns) or dates.mentions(entry.text) else None
    if "date" not in column_meanings(entry.columns) and not entry.marks.stamp() and _is_summary(entry):
        return None
    source = f"{text['source']} {text['reference']}".strip() or _source_in(entry)
    titles = " ".join(column for meaning, column, _ in fields if meaning == "reference")
    label = "transaction" if re.fullmatch(r"(?i)id|.*(?:tx|order|invoice|transaction|hash).*", titles) else "id"
    has_place_for_ids = {"source", "reference"} & {*column_meanings(entry.columns)}
    ids = ids_in(f"{text['source']} ; {label} {text['reference']}" if has_place_for_ids else text["description"])
    currency = amounts.currency_named(text["currency"]) or text["currency"].upper()
    found = Transaction(entry, None, currency, source, ids=ids)
    if any(cells(entry.text)[len(entry.columns) :]):
        return found._replace(problem=f"the row has more cells than the table's {len(entry.columns)} columns")
    balance = _stated_balance(fields, mark)
    filled = [field for field in money if not _BLANK_CELL.fullmatch(field[2])]
    if not filled:
        if balance and found.is_opening:
            return found._replace(value=balance.value, currency=balance.currency, balance=balance.value)
        is_note = not any(_BLANK_CELL.fullmatch(cell) is None for _, _, cell in fields if not dates.leading(cell))
        is_placeholder = is_note or re.search(r"(?i)\bno(?:ne| \w+) yet\b", entry.text)
        return None if is_placeholder else found._replace(problem="the row has no amount")
    value, currencies = Decimal(), list[str]()
    for meaning, column, cell in filled:
        try:
            amount = amounts.read_amount(cell, mark, currency or amounts.currency_in(column))
        except UnreadableAmount as why:
            return found._replace(problem=f'the amount "{cell}" {why}')
        if currencies and meaning == "amount" and value:
            break  # the same sum again, converted to another currency
        value = EXACT.add(value, _signed(amount, meaning, text["type"], entry.section))
        currencies.append(amount.currency)
    return found._replace(value=value, currency=currencies[-1], balance=balance.value if balance else None)


def _is_summary(entry: Entry) -> bool:
    """An undated table of metrics or budgets, which restates the transactions and is none itself."""
    return bool(
        re.search(
            r"(?i)summary|total|budget|metric|overview|month", " ".join((*entry.section[-1:], *entry.columns[:1]))
        )
    )


def _signed(amount: Amount, meaning: str, kind: str, section: tuple[str, ...]) -> Decimal:
    """A written sign always holds; without one, the column, the type or the heading decides."""
    is_refund = "refund" in kind.lower()
    way = {"income": 1, "cost": -1}.get(meaning) or direction(kind) or -is_refund or section_direction(section)
    return amount.value.copy_negate() if way < 0 and not amount.is_signed and amount.value else amount.value


def _stated_balance(fields: list[tuple[str, str, str]], mark: str) -> Amount | None:
    for meaning, column, cell in fields:
        if meaning == "balance":
            try:
                return amounts.read_amount(cell, mark, amounts.currency_in(column))
            except UnreadableAmount:
                return None
    return None


def _line(entry: Entry, mark: str) -> Transaction | None:
    """A transaction written as a log line. Prose with no date and no signed sum is only a note."""
    claim, *rest = _STATED_BALANCE.split(entry.marks.claim, 1)
    is_opening = bool(_OPENING.search(entry.text))
    sums = amounts.amounts_in(entry.text if is_opening else claim)
    undated = dates.blank(claim, dates.mentions(claim))
    sums = sums or re.findall(r"(?<![^\s|])[-+−]\d[\d.,]*\d(?![^\s|])", undated)
    signed = [each for each in sums if re.search(r"[-+−]", each)]
    is_listed = entry.shape in ("item", "row")
    is_dated = dates.leading(entry.text) or (is_listed and entry.marks.stamp())
    if not is_dated and not (is_listed and signed) and not (is_opening and sums):
        return None
    source = _source_in(entry)
    found = Transaction(entry, None, "", source, ids=ids_in(entry.text))
    if not sums:
        has_figure = entry.shape == "row" or re.search(r"(?<![\w.])\d+[.,]\d\d(?![\w.%])", undated)
        return found._replace(problem="the line has no amount with a sign or a currency") if has_figure else None
    if len(signed or sums) > 1:
        return found._replace(problem=f"the line has several amounts ({', '.join(sums[:3])}); give one a sign")
    try:
        amount = amounts.read_amount((signed or sums)[0], mark)
        stated = [amounts.read_amount(each, mark).value for each in amounts.amounts_in("".join(rest))[:1]]
    except UnreadableAmount as why:
        return found._replace(problem=f'the amount "{(signed or sums)[0]}" {why}')
    value = _signed(amount, "amount", re.sub(r"(?i)\b(?:in|out) [a-z]", "", claim), entry.section)
    return found._replace(value=value, currency=amount.currency, balance=stated[0] if stated else None)


def _source_in(entry: Entry) -> str:
    if labelled := entry.marks.labelled_sources:
        return labelled[0]
    return entry.text if entry.marks.is_sourced or ids_in(entry.text).first else ""


def _with_currency(transaction: Transaction, usual: str) -> Transaction:
    if transaction.currency or transaction.value is None:
        return transaction
    if usual:
        return transaction._replace(currency=usual)
    return transaction._replace(value=None, problem="the amount names no currency, and the ledger has several")
