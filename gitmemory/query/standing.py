"""The to-do list, the ledger and the directives as they stand, for a reader."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from gitmemory.core.model import UNCOMMITTED
from gitmemory.core.names import RUN_TRAILER
from gitmemory.history.lineage import Lineage
from gitmemory.repo.commits import commits, is_signed_by, trailers
from gitmemory.roles.book.reading import Transaction, balances, read_book
from gitmemory.roles.directives import DIRECTIVES, read_directives
from gitmemory.roles.ledger import LEDGER
from gitmemory.roles.todo import TODO, next_item, read_items
from gitmemory.store.store import Store
from gitmemory.text.secrets import redact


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
class Todo:
    next_action: str | None
    items: list[TodoItem]


@dataclass(frozen=True)
class UnreadRow:
    line: int
    text: str
    problem: str


@dataclass(frozen=True)
class Ledger:
    """Exact sums for each currency, in all and by month. No row in `unread` is in them."""

    balances: dict[str, Decimal]
    months: dict[str, dict[str, Decimal]]
    transactions: int
    unread: list[UnreadRow]


@dataclass(frozen=True)
class Directive:
    """`confirmed` is false for one that was added inside a run or, where owner keys are set, is not committed."""

    number: int
    line: int
    date: str | None
    text: str
    acks: list[str]
    confirmed: bool


def todo(store: Store) -> Todo:
    items = read_items(store.document(TODO))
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
    return Todo(redact(first.text) if first else None, listed)


def ledger(store: Store) -> Ledger:
    rows = read_book(store.document(LEDGER)).transactions
    months: dict[str, list[Transaction]] = defaultdict(list)
    for row in rows:
        if row.value is not None:
            months[str(row.entry.marks.day() or "undated")[:7]].append(row)
    unread = [
        UnreadRow(row.entry.line, redact(row.entry.text), redact(row.problem)) for row in rows if row.value is None
    ]
    return Ledger(
        balances(rows), {month: balances(months[month]) for month in sorted(months)}, len(rows) - len(unread), unread
    )


def directives(store: Store) -> list[Directive]:
    """In the file's order: the last one wins."""
    document = store.document(DIRECTIVES)
    said = read_directives(document)

    def origins(lineage: Lineage) -> dict[int, str]:
        placed = lineage.placed(store.path_of(DIRECTIVES), document)
        return {
            entry.line: lineage.moment(version.step if version.event else version.since).commit
            for entry, version in placed
        }

    written_in = store.source().ask(origins) if said else {}
    doubted = _doubted(store, set(written_in.values()))
    return [
        Directive(
            number,
            each.entry.line,
            str(day) if (day := each.entry.marks.day()) else None,
            redact(each.words),
            [redact(ack) for ack in each.acks],
            written_in.get(each.entry.line) not in doubted,
        )
        for number, each in enumerate(said, 1)
    ]


def _doubted(store: Store, origins: set[str]) -> set[str]:
    keys = store.committed_config.owner_keys
    doubted = {UNCOMMITTED} if keys or store.context.is_in_run else set()
    listed = sorted(origins - {UNCOMMITTED})
    for start in range(0, len(listed), 500):
        for commit in commits(store.repository, "--no-walk", *listed[start : start + 500], "--"):
            if trailers(commit.message, RUN_TRAILER) and not (keys and is_signed_by(store.repository, commit.id, keys)):
                doubted.add(commit.id)
    return doubted
