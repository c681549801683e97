"""The to-do list as it stands, and the next action."""

from __future__ import annotations

from dataclasses import dataclass, field

from gitmemory.formats.todo import TODO, next_item, read_items, unread_in
from gitmemory.formats.unread import UnreadRow, unread_row
from gitmemory.store.store import Store
from gitmemory.text.secrets.quick import redact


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
    unread: list[UnreadRow] = field(default_factory=list)  # what was not taken as a task, or has a state in doubt


def todo(store: Store) -> Todo:
    items = read_items(document := store.document(TODO))
    first = next_item(items)
    listed = [
        TodoItem(
            number,
            item.entry.line,
            redact(item.text),
            item.status,
            redact(item.task.blocked_on) or None,
            redact(item.task.unblocks) or None,
        )
        for number, item in enumerate(items, 1)
    ]
    unread = [unread_row(entry, why) for entry, why in unread_in(document)]
    return Todo(redact(first.text) if first else None, listed, unread)
