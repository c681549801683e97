"""The rule that keeps the ledger's sums right."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import Decimal

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.ledger.model import Book, Transaction, balances
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import repeats, wrong_balances
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.rule import Sample, rule

_MOST_TOTALS = 50  # in one change; each takes a pass over the book
_BOOK = "| Date | Amount | Source |\n|---|---|---|\n| 2026-03-01 | +7.00 USD | order g_1 |\n"
_ROW = "| 2026-03-02 | +7.00 USD | order g_{} |\n"


@rule("error", Sample("LEDGER.md", _BOOK, _BOOK + _ROW.format(1), _BOOK + _ROW.format(2)))
def ledger_row(change: Change) -> Iterator[Finding]:
    """A new row's amount cannot be read, a transaction is booked twice, or a stated balance does not add up.

    The ledger is the agent's score. The same transaction means the same amount and the same id in the source;
    two equal sales with no id are two sales. A merge that was in doubt, and kept both rows, is only warned.
    So is a line that holds money and is not plainly a transaction with a plain sign, or stands outside the table.
    """
    for file in change.of(LEDGER):
        book = read_book(file.now)
        written = {entry.line for entry in file.placed if not file.copies(entry)}
        for row in book.transactions:
            if row.problem and row.entry.line in written:
                mend = "write one amount with its sign and currency, such as +7.00 USD or -1234.50 EUR."
                if row.is_doubtful:
                    mend = "it is not counted until it stands once, with its sign, as in -12.00 USD."
                yield file.finding(row.entry, row.problem, mend, is_mild=row.is_doubtful)
        for aside in book.asides:
            if aside.may_count and aside.entry.line in written:
                mend = "if it is a transaction, book it with `gitmemory ledger add`; until then it is not counted."
                yield file.finding(aside.entry, aside.why, mend, is_mild=True)
        for copy in book.copies[sum(len(read_book(document).copies) for document in file.befores) :]:
            mend = "delete it. If it is another transaction, take the comment off its end."
            yield file.finding(copy, "this is a copy of a row that is booked, so it is not counted", mend, is_mild=True)
        twice = repeats(book)
        had = [
            Counter(repeat.identity for _, repeat in repeats(read_book(document))) for document in file.befores if twice
        ]
        seen: Counter[object] = Counter()
        for first, repeat in twice:
            seen[repeat.identity] += 1
            if all(seen[repeat.identity] > counts[repeat.identity] for counts in had):
                new, old = (
                    (first, repeat)
                    if first.entry.line in written and repeat.entry.line not in written
                    else (repeat, first)
                )
                message = f"{new.reference} ({new.value:+f} {new.currency}) is already booked on line {old.entry.line}"
                yield file.finding(
                    new.entry,
                    message,
                    "delete this row. If it is another transaction, cite its own id.",
                    is_mild=file.is_merge,
                )
        stated = [(each.entry, each.balance, due) for each, due in wrong_balances(book, written)]
        for entry, value, due in [*stated, *_wrong_totals(book, written)]:
            if entry.line in written and value is not None and book.is_whole:
                message = f"the balance is given as {value:f}, but the rows add up to {due:f} (off by {value - due:f})"
                yield file.finding(entry, message, f"write {due:f}, or add the row that is missing.")


def _wrong_totals(book: Book, written: set[int]) -> Iterator[tuple[Entry, Decimal | None, Decimal]]:
    whole = balances(book.transactions) if book.totals else {}
    for total in [each for each in book.totals if each.entry.line in written and each.currency in whole][:_MOST_TOTALS]:
        above = [row for row in book.transactions if row.entry.line < total.entry.line]
        parts = [book.transactions, above]
        if not total.is_balance:
            parts.append([row for row in above if _table_of(row) == _table_of(above[-1])])
            parts += [[row for row in part if (row.value or 0) * way > 0] for part in parts for way in (1, -1)]
        sums = {balances(part).get(total.currency, Decimal()) for part in parts}
        if total.value not in sums and (total.is_balance or -total.value not in sums):
            yield total.entry, total.value, whole[total.currency]


def _table_of(row: Transaction) -> Hashable:
    return row.entry.section, row.entry.columns
