"""Booking and reversing transactions, in whatever shape the ledger has."""

from __future__ import annotations

import re
from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import zip_longest

from gitmemory.agent.writer import Unbookable, Written, required, write
from gitmemory.core.base.errors import FileError, UsageError
from gitmemory.core.beliefs.tracing import Tracing
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.ledger.columns import column_meanings, direction, not_moved, section_direction, sums_up
from gitmemory.core.formats.ledger.ids import new_mark
from gitmemory.core.formats.ledger.model import DEFAULT_CURRENCY, EXACT, Book, Transaction, balances
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.reversals import pairs_in, reversal_mark
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.scope import is_table_of_transactions
from gitmemory.core.formats.ledger.summaries import is_total
from gitmemory.core.formats.ledger.totals import true_totals, with_totals_restated, written_like
from gitmemory.core.markdown.blocks import BULLET, cells
from gitmemory.core.markdown.document import Document, Table
from gitmemory.core.markdown.marks import with_suffix
from gitmemory.core.markdown.splice import Splice, appending, as_row, as_text, edged_like, spliced
from gitmemory.core.store.store import Store
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.words import plain

_COLUMNS = ("Date", "Amount", "Description", "Source")


def add(store: Store, amount: str, description: str, source: str) -> Written:
    def edit(document: Document) -> Edit:
        book = read_book(document)
        held = list(balances(book.transactions))
        named = [amounts.currency_in(column) for table in document.outline.tables for column in table.columns]
        usual = held or list(dict.fromkeys(filter(None, named))) or [DEFAULT_CURRENCY]
        try:
            value, currency, _ = amounts.read_amount(amount, currency=usual[0] if len(usual) == 1 else "")
        except amounts.UnreadableAmount as why:
            raise Unbookable(f'the amount "{amount}" {why}; write it like +7.00 USD') from None
        if not currency:
            raise Unbookable(f'the ledger has several currencies; name one, as in "{amount} {usual[0]}"')
        return _booked(document, store.today, value, currency, required(description, "the description"), source)

    return write(store, LEDGER, edit, f"{amount} {description}" + (f" (source: {source})" if source else ""))


def reverse(store: Store, name: str, reason: str) -> Written:
    def edit(document: Document) -> Edit:
        book = read_book(document)
        row = _find(store, book, name)
        if row.value is None:
            raise UsageError(f"line {row.entry.line} cannot be reversed, as {row.problem}; mend the row itself")
        if not _is_standing(book, row):
            raise UsageError(f"line {row.entry.line} is already reversed; to book it again, use `gitmemory ledger add`")
        words = reversal_mark(row) + (f": {reason}" if reason else "")
        is_cited = row.is_sourced and row.source != row.entry.text
        source = row.source if is_cited else f"id {row.reference}" if row.reference else f"ledger line {row.entry.line}"
        return _booked(document, store.today, row.value.copy_negate(), row.currency, words, source)

    return write(store, LEDGER, edit, f"reverse {name} {reason}".strip())


def _is_standing(book: Book, row: Transaction) -> bool:
    """Whether a row is not reversed yet. Among equal rows a reversal names none, so each stands while any does."""
    undone = {each.entry for each, _ in pairs_in(book.transactions)}
    alike = (row.value, row.currency, row.day, row.source)
    return any(
        (each.value, each.currency, each.day, each.source) == alike and each.entry not in undone
        for each in book.transactions
    )


def _find(store: Store, book: Book, name: str) -> Transaction:
    """A row by its line, its transaction's id, the id that `search` and `log` print, or words that only it has."""
    wanted = required(name, "the row's name").casefold()
    fitting = (
        [row for row in book.transactions if str(row.entry.line) == wanted]
        or [row for row in book.transactions if row.reference == wanted]
        or _with_belief_id(store, book, wanted)
        or [row for row in book.transactions if wanted in row.entry.text.casefold() and not wanted.isdigit()]
    )
    if len(fitting) != 1:
        cause = f"{len(fitting)} rows" if fitting else "no row"
        raise UsageError(f'"{name}" fits {cause} of the ledger; give the line number of one')
    return fitting[0]


def _with_belief_id(store: Store, book: Book, name: str) -> list[Transaction]:
    try:
        life = Tracing(store, store.current).life(name, None) if re.fullmatch(r"[a-z0-9]{8}", name) else None
    except UsageError:
        return []
    if not life or life.path != store.path_of(LEDGER):
        return []
    alike = [row for row in book.transactions if plain(row.entry.text) == plain(life.text)]
    return alike[:1]


def _booked(document: Document, day: date, value: Decimal, currency: str, description: str, source: str) -> Edit:
    book = read_book(document)
    description, source = as_text(description), as_text(source)
    tables = [table for table in document.outline.tables if _takes_rows(table, book, document.is_titled)]
    table = max(tables, key=lambda table: (_way_of(table, book) * value >= 0, table.line), default=None)
    if table:
        rows = _rows_of(table, book, document)
        row = _row(table, rows, book, day, value, currency, _running(book, rows, value, currency), description, source)
        splice = Splice(_next_line(table, rows), 0, [edged_like(row, document.lines[table.line - 1])])
    elif (
        last := next((row.entry for row in reversed(book.transactions) if row.value is not None), None)
    ) and last.shape != "row":
        bullet = BULLET.match(document.lines[last.line - 1])
        sum_ = written_like("".join(amounts.amounts_in(last.text)[:1]), value, currency, book.decimal_mark, True)
        line = f"{bullet[0] if bullet else ''}{day} {sum_} {description}" + (f" (source: {source})" if source else "")
        splice = Splice(last.end_line + 1, 0, [line])
    else:
        row = _row(Table(0, _COLUMNS, ()), [], book, day, value, currency, None, description, source)
        splice = appending(document, [as_row(_COLUMNS), "|---|---|---|---|", row])
    result = spliced(document, _marked(splice))
    pairs = zip_longest(book.transactions, read_book(result).transactions)
    was, now = (
        Counter((each.value, each.currency) for each in side if each and each.value is not None)
        for side in zip((None, None), *((old, new) for old, new in pairs if old != new), strict=True)
    )
    if was - now or not (now - was)[value, currency]:
        raise FileError("that row would not be read back as written; name its currency")
    stated = true_totals(document) if book.is_whole else set()
    return Edit(with_totals_restated(result, stated), [entry for entry in document.entries if entry.text in stated])


def _marked(splice: Splice) -> Splice:
    """The new row is its last line."""
    start, height, (*above, row) = splice
    return Splice(start, height, [*above, *with_suffix([row], new_mark())])


def _running(book: Book, rows: list[Transaction], value: Decimal, currency: str) -> Decimal | None:
    """The balance after a new row. Where some rows are not counted, only the last one that is stated can say."""
    if book.is_whole:
        return EXACT.add(balances(book.transactions).get(currency, Decimal()), value)
    last = max(reversed(rows), key=lambda row: row.day or date.min, default=None)
    return None if not last or last.balance is None else EXACT.add(last.balance, value)


def _takes_rows(table: Table, book: Book, is_titled: bool) -> bool:
    """A table of plans, or one that sums up others, does not."""
    title = " ".join(table.section[is_titled:][-1:])
    is_aside = any(aside.entry.line == table.line + 1 and not is_total(aside.entry) for aside in book.asides)
    is_apart = is_aside or not_moved(title) or sums_up(title)
    return not is_apart and is_table_of_transactions(table.columns)


def _rows_of(table: Table, book: Book, document: Document) -> list[Transaction]:
    end = min((each.line for each in document.outline.tables if each.line > table.line), default=len(document.lines))
    return [
        row for row in book.transactions if table.line < row.entry.line <= end and row.entry.columns == table.columns
    ]


def _way_of(table: Table, book: Book) -> int:
    """+1 for a table of income alone, -1 for one of costs, and 0 for one of both."""
    meanings = column_meanings(table.columns)
    if "amount" not in meanings:
        return ("income" in meanings) - ("cost" in meanings)
    first = next((row.entry for row in book.transactions if row.entry.line == table.line + 1), None)
    return section_direction(first.section if first else table.section)


def _next_line(table: Table, rows: list[Transaction]) -> int:
    if not rows:
        return table.line + 1
    first, last = rows[0].day, rows[-1].day
    if first and last and first > last:
        return rows[0].entry.line
    return rows[-1].entry.line + 1


def _row(
    table: Table,
    rows: list[Transaction],
    book: Book,
    day: date,
    value: Decimal,
    currency: str,
    balance: Decimal | None,
    description: str,
    source: str,
) -> str:
    meanings = column_meanings(table.columns)
    samples = [
        [cell for row in rows[-50:] for cell in cells(row.entry.text)[at : at + 1]] for at in range(len(meanings))
    ]
    row = [""] * len(meanings)

    def put_sum(at: int, sum_: Decimal, is_signed: bool) -> None:
        sample = next((cell for cell in reversed(samples[at]) if re.search(r"\d", cell)), "")
        is_implied = "currency" in meanings or amounts.currency_in(table.columns[at]) == currency
        row[at] = written_like(
            sample, sum_, currency, book.decimal_mark, is_signed, not is_implied or bool(amounts.amounts_in(sample))
        )

    natural = "income" if value >= 0 else "cost"
    if natural in meanings:
        put_sum(meanings.index(natural), value.copy_abs(), False)
    else:
        money = [at for at, meaning in enumerate(meanings) if meaning in ("amount", "income", "cost")]
        put_sum(next((at for at in money if amounts.currency_in(table.columns[at]) == currency), money[0]), value, True)
    for at, meaning in enumerate(meanings):
        if meaning == "balance" and balance is not None:
            put_sum(at, balance, False)
        elif meaning == "type":
            usual = (cell for cell in reversed(samples[at]) if direction(cell) == (1 if value >= 0 else -1))
            row[at] = next(usual, "income" if value >= 0 else "expense")
        elif meaning == "currency":
            row[at] = currency
    row[meanings.index("date")] = str(day)
    text_at = next(
        (meanings.index(each) for each in ("description", "", "source", "reference", "type") if each in meanings), None
    )
    source_at = next((meanings.index(each) for each in ("source", "reference") if each in meanings), None)
    if text_at is None:
        raise FileError("the ledger's table has no column for a description or a source; add one")
    row[text_at] = f"{row[text_at]} {description}".strip()
    if source:
        at = text_at if source_at is None else source_at
        row[at] = f"{row[at]} (source: {source})" if row[at] else source
    return as_row(row)
