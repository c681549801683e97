"""Rules that keep the next action plain."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.todo import TODO, Item, list_of, read_items
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.rule import Sample, rule
from gitmemory.core.text.words import plain

_TOP = "1. [ ] Draft the newsletter (top priority)\n"


@rule("error", Sample("TODO.md", _TOP, _TOP + "2. [ ] Fix the shop (top priority)\n", _TOP + "2. [ ] Fix the shop\n"))
def todo_order(change: Change) -> Iterator[Finding]:
    """Two items claim to come first, or there is a second active list.

    A run that must choose spends its time choosing. Lists under a heading such as Backlog, Later, Blocked or
    Done are not active, and headings such as P1 and P2 divide one list.
    """
    for file in change.of(TODO):
        rivals = _rivals(file.now)
        if len(rivals) > max([1, *(len(_rivals(before)) for before in file.befores)]) and not file.is_merge:
            known = {plain(item.text) for before in file.befores for item in _rivals(before)}
            *_, new = [item for item in rivals if plain(item.text) not in known] or rivals
            other = next(item for item in rivals if item is not new)
            mend = "drop the priority marks, and put the one to do next at the top."
            yield file.finding(new.entry, f"this item and line {other.entry.line} both claim to come first", mend)
        lists = _lists(file.now)
        if len(lists) > max([1, *(len(_lists(before)) for before in file.befores)]) and not file.is_merge:
            *_, name = [name for name in lists if not any(name in _lists(before) for before in file.befores)] or lists
            other = next(item for each, item in lists.items() if each != name)
            mend = f'move its items into the list at line {other.entry.line}, or under a heading "Backlog".'
            yield file.finding(lists[name].entry, "this starts a second active list", mend)


@rule(
    "error",
    Sample(
        "TODO.md", "", "- [ ] Open a shop (blocked)\n", "- [ ] Open a shop (blocked on: ID check; unblocks: owner)\n"
    ),
)
def blocked_reason(change: Change) -> Iterator[Finding]:
    """An item is blocked, and does not say on what and who can unblock it.

    Each run would try it again, and the one person who could help would never hear of it.
    """

    def lacks(entry: Entry) -> list[str]:
        item = entry.marks.task
        parts = {"on what": item.blocked_on, "who unblocks it": item.unblocks}
        return [part for part, given in parts.items() if item.status == "blocked" and not given]

    for file in change.of(TODO):
        tasks = {item.entry for item in read_items(file.now) if item.status == "blocked"}
        for entry, parts in (each for each in file.introduced(lacks) if each[0] in tasks):
            message = f"this item is blocked, and does not say {' or '.join(parts)}"
            yield file.finding(entry, message, "add (blocked on: what it waits for; unblocks: who can act).")


def _rivals(document: Document) -> list[Item]:
    return [item for item in read_items(document) if item.task.claims_top]


def _lists(document: Document) -> dict[tuple[str, ...], Item]:
    """The first open item of each active list."""
    lists: dict[tuple[str, ...], Item] = {}
    for item in read_items(document):
        if item.status == "open" and item.task.is_active:
            lists.setdefault(list_of(item), item)
    return lists
