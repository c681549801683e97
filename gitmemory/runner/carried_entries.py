"""Entries that a run carried home from a feature branch. When that branch is merged, they must not come twice.

The run's last commit names them in a trailer, each by a digest, and as often as the file then had it.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable

from gitmemory.agent.runs.journal import journal
from gitmemory.core.base.names import CARRIED_TRAILER
from gitmemory.core.formats.role import Record, Role, beyond
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.splice import replacing, spliced
from gitmemory.core.store.store import Store

_REMEMBERED_RUNS = 200  # that carried something; a branch that is older has long been merged or given up


def digest(path: str, record: Record) -> str:
    return hashlib.sha256(f"{path}\0{record.identity}".encode(errors="replace")).hexdigest()[:10]


def carried_counts(store: Store) -> dict[str, int]:
    """How often each carried entry belongs in its file."""
    counts: dict[str, int] = {}
    for line in journal(store)[CARRIED_TRAILER][:_REMEMBERED_RUNS]:
        counts = Counter(line.value.split()) | Counter(counts)
    return counts


def without_carried(store: Store, role: Role, path: str, base: Document, branch: Document) -> Document:
    """A branch's file, less what it added that HEAD's history has had already."""
    left, dropped = Counter(carried_counts(store)), []
    if not left:
        return branch
    for record in beyond(role.records(branch), role.records(base)):
        if left[name := digest(path, record)] > 0:
            left[name] -= 1
            dropped.append(record.entry)
    return without(role, branch, dropped)


def doubles_in(role: Role, path: str, document: Document, counts: dict[str, int]) -> list[Entry]:
    """The copies that a merge without our driver has left: of carried entries, and of rows that we booked."""
    seen, doubles = Counter[str](), [*role.copies(document)]
    if counts:
        for record in role.records(document):
            seen[name := digest(path, record)] += 1
            if seen[name] > counts.get(name, seen[name]):
                doubles.append(record.entry)
    return doubles


def without(role: Role, document: Document, entries: Iterable[Entry]) -> Document:
    return role.tidied(spliced(document, *map(replacing, entries)), document)
