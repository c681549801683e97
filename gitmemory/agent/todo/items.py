"""Read the to-do list, and pick the agent's next action from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.beliefs.live import LiveBelief
from gitmemory.core.formats.todo import TODO, find_unclear_entries, next_item, read_items
from gitmemory.core.formats.unread import UnreadRow, unread_row
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.step_lists import titles_within_list
from gitmemory.core.store.next_steps import NextSteps, find_next_steps
from gitmemory.core.store.store import Store

_DAYS_UNTIL_STEPS_ARE_OLD = 7


@dataclass(frozen=True)
class TodoItem:
    """One item on the to-do list."""

    number: int  # identifies the item in the `todo` commands
    line: int
    item: str  # the item's text
    status: str  # "open", "blocked" or "done"
    blocked_by: str | None
    unblocks: str | None  # who can unblock the item
    after: str | None = None  # the item cannot be the next action before this day
    written: str | None = None  # the day on which the item got its current meaning

    def text_with_date(self, today: date) -> str:
        """Return the text with the day when it was written, which makes words like "tomorrow" or "on Friday" clear."""
        if not self.written or self.written == str(today) or self.status == "done":
            return self.item
        return f"{self.item} [written {date.fromisoformat(self.written):%a %Y-%m-%d}]"


@dataclass(frozen=True)
class Todo:
    """The to-do list. `unread` has the lines that were not recognized as tasks, or whose status is unclear."""

    next_action: str | None
    items: list[TodoItem]
    unread: list[UnreadRow] = field(default_factory=list)
    source: str | None = None  # if there is no to-do list, the memory file whose next steps the items are


def read_todo_list(store: Store) -> Todo:
    """Return the to-do list. This does not read the history, so only the steps of a note have a `written` day."""
    if next_steps := find_next_steps(store):
        return _from_next_steps(next_steps)

    document = store.read_primary(TODO)
    parsed_items = read_items(document)
    items = [
        TodoItem(
            number=number,
            line=item.entry.line,
            item=item.text,
            status=item.status,
            blocked_by=item.task.blocked_on or None,
            unblocks=item.task.unblocks or None,
            after=str(item.task.after) if item.task.after else None,
        )
        for number, item in enumerate(parsed_items, 1)
    ]

    next_action = next_item(parsed_items, store.today)
    unread = [unread_row(entry, problem) for entry, problem in find_unclear_entries(document)]
    return Todo(next_action.text if next_action else None, items, unread)


def _from_next_steps(next_steps: NextSteps) -> Todo:
    written = str(next_steps.day) if next_steps.day else None
    items = [
        TodoItem(
            number, entry.line, _describe_step(entry), status="open", blocked_by=None, unblocks=None, written=written
        )
        for number, entry in enumerate(next_steps.entries, 1)
    ]
    return Todo(items[0].item, items, source=next_steps.path)


def _describe_step(step: Entry) -> str:
    """Return a step with the titles that qualify it, as in "Optional › Paint the door"."""
    titles = [title.replace("**", "").rstrip(":：") for title in titles_within_list(step)]
    return " › ".join([*titles, step.marks.task.text])


@retry_on_cache_error
def with_written_days(store: Store, todo_list: Todo) -> Todo:
    """Return the list with each item's `written` day filled in from the git history."""
    if not todo_list.items:
        return todo_list

    path = todo_list.source or store.require_path(TODO)
    with store.lineage_source(path=path).open_lineage() as lineage:
        beliefs = lineage.beliefs(path, store.read(path, store.layout.role_for_parsing(path)))
    # Where the history is incomplete, as in a shallow clone, the day is only an upper bound and is left out.
    day_by_line = {belief.line: belief.since.date[:10] for belief in beliefs if not belief.since.at_or_before}

    items = []
    for item in todo_list.items:
        known_days = filter(None, [day_by_line.get(item.line), item.written])  # a note may be committed after its day
        items.append(replace(item, written=min(known_days, default=None)))
    return replace(todo_list, items=items)


def first_outdated_day(todo: Todo) -> date | None:
    """Return the first day on which a change to the memory makes its next steps look old, or None if none does."""
    written_days = [date.fromisoformat(task.written) for task in todo.items if task.written]
    if not todo.source or not written_days:
        return None
    return date.fromordinal(min(max(written_days).toordinal() + _DAYS_UNTIL_STEPS_ARE_OLD, date.max.toordinal()))


def warn_of_old_steps(todo: Todo, beliefs: Sequence[LiveBelief]) -> list[str]:
    """Return a warning if the memory went on for days after its next steps were written, as they are seldom ticked."""
    outdated_day = first_outdated_day(todo)
    last_day = max((belief.recency.day for belief in beliefs), default=date.min)
    if not outdated_day or last_day < outdated_day:
        return []
    days_behind = (last_day - outdated_day).days + _DAYS_UNTIL_STEPS_ARE_OLD
    return [f"It may be out of date: the memory went on for {days_behind} days after the last of these steps."]
