"""The to-do list and the ledger as they stand, for a reader."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from gitmemory.markdown.entry import Entry
from gitmemory.roles.book.model import Transaction, balances
from gitmemory.roles.book.reading import read_book
from gitmemory.roles.book.sums import uncounted
from gitmemory.roles.ledger import LEDGER
from gitmemory.roles.todo import TODO, next_item, read_items, unread_in
from gitmemory.store.store import Store
from gitmemory.text.secrets import redact
from gitmemory.text.words import counted

_MOST_CAUSES = 4


@dataclass(frozen=True)
class TodoItem:
    """`status` is open, blocked or done. `number` is what the to-do commands take."""

    number: int
    line: int
    item: str
    status: str
    blocked_by: str | None
    unblocks: str | None


@dataclass(frozen=True)
class UnreadRow:
    line: int
    text: str
    problem: str


@dataclass(frozen=True)
class Todo:
    next_action: str | None
    items: list[TodoItem]
    unread: list[UnreadRow] = field(default_factory=list)  # what was not taken as a task, or has a state in doubt


@dataclass(frozen=True)
class Ledger:
    """Exact sums for each currency, in all and by month. While any line is `unread`, they may not be the balance.

    `ignored` has the other lines that hold money, such as totals and plans.
    """

    balances: dict[str, Decimal]
    months: dict[str, dict[str, Decimal]]
    transactions: int
    unread: list[UnreadRow]
    ignored: list[UnreadRow] = field(default_factory=list)


def todo(store: Store) -> Todo:
    items = read_items(document := store.document(TODO))
    first = next_item(items)
    listed = [
        TodoItem(
            number,
            each.entry.line,
            redact(each.text),
            each.status,
            redact(each.task.blocked_on) or None,
            redact(each.task.unblocks) or None,
        )
        for number, each in enumerate(items, 1)
    ]
    unread = [unread_row(entry, why) for entry, why in unread_in(document)]
    return Todo(redact(first.text) if first else None, listed, unread)


def ledger(store: Store) -> Ledger:
    book = read_book(store.document(LEDGER))
    rows, asides = [each for each in book.transactions if each.value is not None], uncounted(book)
    months: dict[str, list[Transaction]] = defaultdict(list)
    for row in rows:
        months[str(row.day or "undated")[:7]].append(row)
    unread, ignored = (
        [unread_row(each.entry, each.why) for each in asides if each.may_count is so] for so in (True, False)
    )
    return Ledger(
        balances(rows), {month: balances(months[month]) for month in sorted(months)}, len(rows), unread, ignored
    )


def balance_in_words(book: Ledger, sums: str) -> str:
    """The doubt is in the same line as the figure, so that nothing can part them."""
    rows = counted(book.transactions, "transaction")
    if not book.unread:
        return f"Balance: {sums}, from {rows}"
    return f"Balance: not known, as {counted(len(book.unread), 'line')} could change it. The {rows} counted: {sums}"


def summed_up(rows: Sequence[UnreadRow], most: int) -> tuple[Sequence[UnreadRow], list[str]]:
    """The first few rows, and a line for the commonest causes among the rest."""
    causes: dict[str, list[int]] = defaultdict(list)
    for row in rows[most:]:
        causes[re.sub(r'"[^"]*"|(?<=line )\d+|(?<=amounts )\(.*\)', "…", row.problem)].append(row.line)
    commonest = sorted(causes.items(), key=lambda cause: -len(cause[1]))[:_MOST_CAUSES]
    told = [f"{len(lines):,} more from line {lines[0]} on: {problem}" for problem, lines in commonest]
    others = len(rows[most:]) - sum(len(lines) for _, lines in commonest)
    return rows[:most], told + ([f"{others:,} more for other reasons"] if others else [])


def unread_row(entry: Entry, why: str) -> UnreadRow:
    return UnreadRow(entry.line, redact(entry.text), redact(why))
