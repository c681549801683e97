"""The `ledger add` and `ledger reverse` commands.

The ledger is an append-only Markdown file of income and expenses, and a `Book` is its parsed form. It may be written as
a list or as tables with almost any columns. A new transaction copies the format of those that are already there.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from gitmemory.agent.writer import Unbookable, Written, edit_file, require_text
from gitmemory.core.base.errors import FileError, UsageError
from gitmemory.core.beliefs.tracing import BeliefHistory
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.ledger.columns import (
    column_meanings,
    direction_of,
    find_unpaid_word,
    is_summary_title,
    section_direction,
)
from gitmemory.core.formats.ledger.ids import new_row_mark
from gitmemory.core.formats.ledger.model import DEFAULT_CURRENCY, EXACT_ARITHMETIC, Book, Transaction, sum_by_currency
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.reversals import find_reversal_pairs, format_reversal_note
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.scope import is_table_of_transactions
from gitmemory.core.formats.ledger.summaries import is_total
from gitmemory.core.formats.ledger.totals import find_correct_totals, format_amount_like, update_totals
from gitmemory.core.markdown.blocks import BULLET, split_cells
from gitmemory.core.markdown.document import Document, Table
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import with_suffix
from gitmemory.core.markdown.splice import (
    Splice,
    apply_splices,
    escape_entry_text,
    format_table_row,
    match_row_style,
    splice_to_append,
)
from gitmemory.core.store.store import Store
from gitmemory.core.text.causes import format_causes, without_causes
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import strip_formatting

_DEFAULT_COLUMNS = ("Date", "Amount", "Description", "Source")
_UNKNOWN_MEANING = ""  # what `column_meanings` gives for a title that it does not know
_MAX_EXAMPLE_ROWS = 50  # how many of a table's last rows are examined to learn its format

# The id that `search` and `log` print for an entry: "k3x9a0b1"
_ENTRY_ID = regex(r"[a-z0-9]{8}")


class _NewTransaction(NamedTuple):
    day: date
    value: Decimal  # negative for an expense
    currency: str
    description: str
    source: str


def add(store: Store, amount: str, description: str, source: str, causes: Sequence[str]) -> Written:
    """Record a transaction with today's date. `amount` is text such as "+7.00 USD" or "-3", and `causes` are ids."""

    def make_edit(document: Document) -> Edit:
        value, currency = _parse_amount(document, amount)
        require_text(description, "the description")
        transaction = _NewTransaction(
            day=store.today,
            value=value,
            currency=currency,
            description=escape_entry_text(description) + format_causes(causes),
            source=escape_entry_text(source),
        )
        return _append_transaction(document, transaction)

    return edit_file(store, LEDGER, make_edit, _with_source(f"{amount} {description}", source))


def reverse(store: Store, name: str, reason: str) -> Written:
    """Cancel a transaction by recording the opposite amount. `name` is its line number, its id or some of its text."""

    def make_edit(document: Document) -> Edit:
        book = read_book(document)
        original = _find_transaction(store, book, name)
        line = original.entry.line
        if original.value is None:
            raise UsageError(f"ledger line {line} cannot be reversed, because {original.problem}; edit the row by hand")
        if _is_reversed(book, original):
            raise UsageError(
                f"the transaction on ledger line {line} is already reversed: another row cancels it. "
                "To record the transaction again, use `gitmemory ledger add`"
            )

        description = without_causes(format_reversal_note(original))
        if reason:
            description += f": {reason}"
        reversal = _NewTransaction(
            day=store.today,
            value=original.value.copy_negate(),
            currency=original.currency,
            description=escape_entry_text(description),
            source=escape_entry_text(_source_for_reversal(original)),
        )
        return _append_transaction(document, reversal)

    return edit_file(store, LEDGER, make_edit, f"reverse {name} {reason}".strip())


def _with_source(text: str, source: str) -> str:
    return f"{text} (source: {source})" if source else text


def _parse_amount(document: Document, amount: str) -> tuple[Decimal, str]:
    """Return the value and the currency. The currency may be left out of `amount` if the ledger has only one."""
    currencies = _find_currencies(document)
    default_currency = currencies[0] if len(currencies) == 1 else ""
    try:
        value, currency, _ = amounts.read_amount(amount, currency=default_currency)
    except amounts.UnreadableAmount as problem:
        raise Unbookable(f'the amount "{amount}" {problem}; write it like +7.00 USD') from None
    if not currency:
        raise Unbookable(f'the ledger has several currencies; name one, as in "{amount} {currencies[0]}"')
    return value, currency


def _find_currencies(document: Document) -> list[str]:
    """Return the currencies of the ledger's transactions, or else those in its column titles, or else the default."""
    in_transactions = list(sum_by_currency(read_book(document).transactions))
    if in_transactions:
        return in_transactions

    in_titles = []
    for table in document.outline.tables:
        for title in table.columns:
            currency = amounts.find_currency_code(title)
            if currency and currency not in in_titles:
                in_titles.append(currency)
    return in_titles or [DEFAULT_CURRENCY]


def _source_for_reversal(original: Transaction) -> str:
    # A row that has no source column counts its whole text as its source.
    has_separate_source = original.is_sourced and original.source != original.entry.without_causes.text
    if has_separate_source:
        return original.source
    if original.reference:
        return f"id {original.reference}"
    return f"ledger line {original.entry.line}"


def _is_reversed(book: Book, transaction: Transaction) -> bool:
    """Return whether the transaction has been cancelled.

    A reversal does not say which of several identical transactions it cancels, so this is true only once all are.
    """

    def identity(row: Transaction) -> tuple[object, ...]:
        return row.value, row.currency, row.day, row.source

    reversed_entries = {original.entry for original, _reversal in find_reversal_pairs(book.transactions)}
    identical = [row for row in book.transactions if identity(row) == identity(transaction)]
    return all(row.entry in reversed_entries for row in identical)


def _find_transaction(store: Store, book: Book, name: str) -> Transaction:
    """Find a transaction by its line number, its own id, the id that `search` and `log` print, or some of its text."""
    query = require_text(name, "the row's name").casefold()
    matches = [row for row in book.transactions if str(row.entry.line) == query]
    if not matches:
        matches = [row for row in book.transactions if row.reference == query]
    if not matches:
        matches = _find_by_entry_id(store, book, query)
    if not matches and not query.isdigit():
        matches = [row for row in book.transactions if query in row.entry.text.casefold()]

    if len(matches) != 1:
        how_many = f"{len(matches)} rows" if matches else "no row"
        raise UsageError(
            f'"{name}" matches {how_many} of the ledger; give the row\'s line number, which `gitmemory ledger` shows'
        )
    return matches[0]


def _find_by_entry_id(store: Store, book: Book, entry_id: str) -> list[Transaction]:
    """Return a list with the transaction that has this id, or an empty list."""
    if not _ENTRY_ID.fullmatch(entry_id):
        return []
    try:
        history = BeliefHistory(store, store.current_snapshot).life(entry_id, path=None)
    except UsageError:
        return []
    if history.path != store.require_path(LEDGER):
        return []

    same_text = [row for row in book.transactions if strip_formatting(row.entry.text) == strip_formatting(history.text)]
    return same_text[:1]


def _append_transaction(document: Document, transaction: _NewTransaction) -> Edit:
    """Return an edit that adds the transaction, and updates the totals in the file that were correct before."""
    book = read_book(document)
    splice = _plan_insertion(document, book, transaction)

    *lines_above, row = splice.lines
    row_with_id = with_suffix([row], new_row_mark())
    result = apply_splices(document, splice._replace(lines=[*lines_above, *row_with_id]))
    _require_reads_back(book, read_book(result), transaction)

    correct_totals = find_correct_totals(document) if book.is_fully_counted else set()
    outdated_totals = [entry for entry in document.entries if entry.text in correct_totals]
    return Edit(update_totals(result, correct_totals), outdated_totals)


def _plan_insertion(document: Document, book: Book, transaction: _NewTransaction) -> Splice:
    """Return a splice whose last line is the transaction. It extends a table or a list, or starts a new table."""
    table = _choose_table(document, book, transaction.value)
    if table:
        rows = _transactions_in(table, book, document)
        balance = _running_balance(book, rows, transaction)
        row = _RowFormatter(table.columns, rows, book.decimal_mark, transaction).format(balance)
        styled_row = match_row_style(row, document.lines[table.line - 1])
        return Splice(_line_for_new_row(table, rows), height=0, lines=[styled_row])

    last_entry = next((row.entry for row in reversed(book.transactions) if row.value is not None), None)
    if last_entry and last_entry.shape != "row":
        line = _format_list_item(document, last_entry, book.decimal_mark, transaction)
        return Splice(last_entry.end_line + 1, height=0, lines=[line])

    formatter = _RowFormatter(_DEFAULT_COLUMNS, rows=[], decimal_mark=book.decimal_mark, transaction=transaction)
    row = formatter.format(balance=None)
    return splice_to_append(document, [format_table_row(_DEFAULT_COLUMNS), "|---|---|---|---|", row])


def _require_reads_back(before: Book, after: Book, transaction: _NewTransaction) -> None:
    """Raise unless the parser finds the new amount, and still finds all the old ones."""
    old_amounts: Counter[tuple[Decimal, str]] = Counter()
    new_amounts: Counter[tuple[Decimal, str]] = Counter()
    for old, new in zip_longest(before.transactions, after.transactions):
        if old == new:
            continue
        if old and old.value is not None:
            old_amounts[old.value, old.currency] += 1
        if new and new.value is not None:
            new_amounts[new.value, new.currency] += 1

    lost = old_amounts - new_amounts
    gained = new_amounts - old_amounts
    if lost or (transaction.value, transaction.currency) not in gained:
        raise FileError(
            "nothing was written, because the new row would not be read back as written. "
            "Give the amount with its currency, as in +7.00 USD"
        )


def _choose_table(document: Document, book: Book, value: Decimal) -> Table | None:
    """Return the last table of transactions. If income and expenses have separate tables, prefer the right kind."""

    def preference(table: Table) -> tuple[bool, int]:
        accepts_sign = _sign_of_table(table, book) * value >= 0  # the signs agree, or the table takes both
        return accepts_sign, table.line

    tables = [table for table in document.outline.tables if _accepts_transactions(table, book, document.has_title)]
    return max(tables, key=preference, default=None)


def _accepts_transactions(table: Table, book: Book, file_has_title: bool) -> bool:
    """Return whether a table lists real transactions, as opposed to plans or a summary of other tables."""
    headings = table.section[1:] if file_has_title else table.section
    heading = headings[-1] if headings else ""
    if find_unpaid_word(heading) or is_summary_title(heading):
        return False

    first_row_is_uncounted = any(
        line.entry.line == table.line + 1 and not is_total(line.entry) for line in book.uncounted_lines
    )
    return not first_row_is_uncounted and is_table_of_transactions(table.columns)


def _sign_of_table(table: Table, book: Book) -> int:
    """Return 1 for a table that has only income, -1 for one that has only expenses, and 0 for one that has both."""
    meanings = column_meanings(table.columns)
    if "amount" in meanings:
        first_row = next((row.entry for row in book.transactions if row.entry.line == table.line + 1), None)
        return section_direction(first_row.section if first_row else table.section)

    has_income = "income" in meanings
    has_expenses = "cost" in meanings
    if has_income == has_expenses:
        return 0
    return 1 if has_income else -1


def _transactions_in(table: Table, book: Book, document: Document) -> list[Transaction]:
    later_table_lines = [later.line for later in document.outline.tables if later.line > table.line]
    end = min(later_table_lines, default=len(document.lines))
    return [
        row for row in book.transactions if table.line < row.entry.line <= end and row.entry.columns == table.columns
    ]


def _running_balance(book: Book, rows: list[Transaction], transaction: _NewTransaction) -> Decimal | None:
    """Return the balance after the new transaction, or None if it is not known."""
    if book.is_fully_counted:
        previous_balance = sum_by_currency(book.transactions).get(transaction.currency, Decimal())
        return EXACT_ARITHMETIC.add(previous_balance, transaction.value)

    # Some lines could not be counted, so our own total may be wrong. Rely on the balance that the latest row states.
    latest = max(reversed(rows), key=lambda row: row.day or date.min, default=None)
    if not latest or latest.balance is None:
        return None
    return EXACT_ARITHMETIC.add(latest.balance, transaction.value)


def _line_for_new_row(table: Table, rows: list[Transaction]) -> int:
    if not rows:
        return table.line + 1

    first_day = rows[0].day
    last_day = rows[-1].day
    is_newest_first = first_day and last_day and first_day > last_day
    return rows[0].entry.line if is_newest_first else rows[-1].entry.line + 1


def _format_list_item(document: Document, example: Entry, decimal_mark: str, transaction: _NewTransaction) -> str:
    """Return a line such as "- 2026-03-02 +$7.00 Sale (source: order 1)", formatted like the example."""
    bullet_match = BULLET.match(document.lines[example.line - 1])
    bullet = bullet_match[0] if bullet_match else ""

    example_amounts = amounts.find_amounts(example.text)
    example_amount = example_amounts[0] if example_amounts else ""
    amount = format_amount_like(example_amount, transaction.value, transaction.currency, decimal_mark, show_plus=True)
    return _with_source(f"{bullet}{transaction.day} {amount} {transaction.description}", transaction.source)


class _RowFormatter:
    """Formats one new transaction as a table row, in the style of the table's existing rows."""

    def __init__(
        self, titles: tuple[str, ...], rows: list[Transaction], decimal_mark: str, transaction: _NewTransaction
    ) -> None:
        self._titles = titles
        self._meanings = column_meanings(titles)  # for each column: "date", "amount" and so on, or "" if unknown
        self._example_rows = [split_cells(row.entry.text) for row in rows[-_MAX_EXAMPLE_ROWS:]]
        self._decimal_mark = decimal_mark
        self._transaction = transaction

    def format(self, balance: Decimal | None) -> str:
        row = [""] * len(self._meanings)
        self._fill_amount(row)
        for column, meaning in enumerate(self._meanings):
            if meaning == "balance" and balance is not None:
                row[column] = self._format_amount(column, balance, is_signed=False)
            elif meaning == "type":
                row[column] = self._word_for_type(column)
            elif meaning == "currency":
                row[column] = self._transaction.currency
        row[self._meanings.index("date")] = str(self._transaction.day)
        self._fill_description_and_source(row)
        return format_table_row(row)

    def _fill_amount(self, row: list[str]) -> None:
        value = self._transaction.value
        column = self._find_column("income" if value >= 0 else "cost")
        if column is not None:  # the column implies the sign
            row[column] = self._format_amount(column, value.copy_abs(), is_signed=False)
            return

        money_columns = [
            index for index, meaning in enumerate(self._meanings) if meaning in ("amount", "income", "cost")
        ]
        column = next((index for index in money_columns if self._title_names_currency(index)), money_columns[0])
        row[column] = self._format_amount(column, value, is_signed=True)

    def _fill_description_and_source(self, row: list[str]) -> None:
        description_column = self._find_column("description", _UNKNOWN_MEANING, "source", "reference", "type")
        if description_column is None:
            raise FileError("the ledger's table has no column for a description or a source; add one")
        row[description_column] = f"{row[description_column]} {self._transaction.description}".strip()

        source = self._transaction.source
        if not source:
            return
        source_column = self._find_column("source", "reference")
        if source_column is None:
            source_column = description_column
        existing_text = row[source_column]
        row[source_column] = _with_source(existing_text, source) if existing_text else source

    def _format_amount(self, column: int, value: Decimal, is_signed: bool) -> str:
        example = next((cell for cell in self._example_cells(column) if re.search(r"\d", cell)), "")
        currency_is_implied = "currency" in self._meanings or self._title_names_currency(column)
        show_currency = not currency_is_implied or bool(amounts.find_amounts(example))
        return format_amount_like(
            example, value, self._transaction.currency, self._decimal_mark, is_signed, show_currency
        )

    def _word_for_type(self, column: int) -> str:
        """Return the word that the table uses for this kind of transaction, such as "credit" or "debit"."""
        is_income = self._transaction.value >= 0
        sign = 1 if is_income else -1
        for cell in self._example_cells(column):
            if direction_of(cell) == sign:
                return cell
        return "income" if is_income else "expense"

    def _example_cells(self, column: int) -> list[str]:
        """Return the existing cells of a column, from the bottom up."""
        return [row[column] for row in reversed(self._example_rows) if column < len(row)]

    def _title_names_currency(self, column: int) -> bool:
        return amounts.find_currency_code(self._titles[column]) == self._transaction.currency

    def _find_column(self, *meanings: str) -> int | None:
        """Return the index of a column with one of these meanings, which are in order of preference."""
        for meaning in meanings:
            if meaning in self._meanings:
                return self._meanings.index(meaning)
        return None
