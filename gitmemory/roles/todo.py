"""The to-do list: which items are open, which are blocked, and which is next."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.splice import renumbered
from gitmemory.markdown.tasks import Task
from gitmemory.roles.role import Role

_PRIORITY = re.compile(r"\bP([0-3])\b")


class Item(NamedTuple):
    """An entry of the list, with its marks at hand."""

    entry: Entry
    task: Task

    @property
    def text(self) -> str:
        return self.task.text

    @property
    def status(self) -> str:
        return self.task.status


class TodoList(Role):
    name = "todo"
    cues = ("todo", "tasks")
    is_pruned = True

    def standing(self, document: Document) -> list[Entry]:
        return [item.entry for item in read_items(document) if item.status != "done"]

    def tidied(self, document: Document, *sides: Document) -> Document:
        return renumbered(document)


TODO = TodoList()


def read_items(document: Document) -> list[Item]:
    listed = (entry for entry in document.entries if entry.shape in ("item", "row") and not entry.marks.is_filler)
    return [Item(entry, entry.marks.task) for entry in listed]


def next_item(items: list[Item]) -> Item | None:
    """The top open item of the active list, unless one further down is marked as the top priority."""
    ready = [item for item in items if item.status == "open"]
    return min(ready, key=lambda item: (not item.task.is_active, not item.task.claims_top), default=None)


def list_of(item: Item) -> tuple[str, ...]:
    """The list that an item is in. Headings that rank themselves (P0, P1) divide one list, not two."""
    return tuple(title for title in item.entry.section if not _PRIORITY.search(title))
