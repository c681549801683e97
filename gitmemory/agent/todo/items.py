"""The to-do list as it stands, and the next action."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import date

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.formats.todo import TODO, next_item, read_items, unread_in
from gitmemory.core.formats.unread import UnreadRow, unread_row
from gitmemory.core.store.store import Store


@dataclass(frozen=True)
class TodoItem:
    """`status` is open, blocked or done. `number` is what the to-do commands take.

    It is not the next action before the day `after`. `written` is the day since which it has said what it says.
    """

    number: int
    line: int
    item: str
    status: str
    blocked_by: str | None
    unblocks: str | None
    after: str | None = None
    written: str | None = None

    def dated(self, today: date) -> str:
        """Its text, with the day that says what its "tomorrow" or "on Friday" means."""
        if not self.written or self.written == str(today) or self.status == "done":
            return self.item
        return f"{self.item} [written {date.fromisoformat(self.written):%a %Y-%m-%d}]"


@dataclass(frozen=True)
class Todo:
    next_action: str | None
    items: list[TodoItem]
    unread: list[UnreadRow] = field(default_factory=list)  # what was not taken as a task, or has a state in doubt


def todo(store: Store) -> Todo:
    items = read_items(document := store.document(TODO))
    first = next_item(items, store.today)
    listed = [
        TodoItem(
            number,
            item.entry.line,
            item.text,
            item.status,
            item.task.blocked_on or None,
            item.task.unblocks or None,
            str(item.task.after or "") or None,
        )
        for number, item in enumerate(items, 1)
    ]
    unread = [unread_row(entry, why) for entry, why in unread_in(document)]
    return Todo(first.text if first else None, listed, unread)


@retry_on_cache_error
def with_days(store: Store, listed: Todo) -> Todo:
    """With the day on which each item was written, which takes the history."""
    if not listed.items:
        return listed
    with store.source().open_lineage() as lineage:
        beliefs = lineage.beliefs(store.path_of(TODO), store.document(TODO))
    days = {belief.line: belief.since.date[:10] for belief in beliefs if not belief.since.at_or_before}
    return replace(listed, items=[replace(item, written=days.get(item.line)) for item in listed.items])
