"""How each file was read, and what in it was not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gitmemory.core.formats.directives import (
    DIRECTIVES,
    doubt_about_order,
    in_force,
    is_newest_first,
    preamble_of,
    read_directives,
)
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import uncounted
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO, read_items, unread_in
from gitmemory.core.formats.unread import UnreadRow, unread_row
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import counted, shorten

_KINDS = {"state": "of state", "fact": "lasting", "killed": "in the graveyard", "log": "of the log"}


@dataclass(frozen=True)
class Reading:
    """`summary` says what was found in the file; `unread`, what was not taken as that, or is in doubt."""

    path: str
    role: str
    summary: str
    unread: list[UnreadRow]


def readings(store: Store, snapshot: Snapshot, only: Sequence[str]) -> list[Reading]:
    """How the named files, or else all the memory files, are read. The notes are one line."""
    layout = store.layout
    paths = [path for path in only or layout.paths() if snapshot.is_file(path)]
    found = [
        _reading(path, role, store.read(path, role, snapshot)) for path in paths for role in [layout.reader_of(path)]
    ]
    if not only and (notes := layout.notes(snapshot)):
        summary = f"{counted(len(notes), 'file')}, checked only for secrets and banned text"
        found.append(Reading(", ".join(layout.note_globs), NOTES.name, summary, []))
    return found


def _reading(path: str, role: Role, document: Document) -> Reading:
    entries = [entry for entry in document.entries if not entry.marks.is_filler]
    summary, unread = counted(len(entries), "entry"), []
    if role is LEDGER:
        book = read_book(document)
        summary = f"{counted(sum(row.value is not None for row in book.transactions), 'transaction')} counted"
        unread = [unread_row(aside.entry, aside.why) for aside in uncounted(book)]
    elif role is TODO:
        states = Counter(item.status for item in read_items(document))
        summary = ", ".join(f"{states[each]} {each}" for each in ("open", "blocked", "done"))
        unread = [unread_row(*each) for each in unread_in(document)]
    elif role is DIRECTIVES:
        active, order = len(in_force(document)), "newest" if is_newest_first(document) else "oldest"
        summary = f"{active} in force, {len(read_directives(document)) - active} archived; {order} first"
        summary += f". {doubt}" if (doubt := doubt_about_order(document)) else ""
        unread = [unread_row(entry, "it introduces the file") for entry in preamble_of(document)]
    elif role is MEMORY:
        kinds = Counter(entry.marks.standing for entry in entries)
        parts = ", ".join(f"{kinds[kind]} {name}" for kind, name in _KINDS.items() if kinds[kind])
        summary += f" ({parts}), {sum(bool(entry.marks.day()) for entry in entries)} dated" if entries else ""
    return Reading(path, role.name, summary, sorted([*unread, *_in_fences(role, document)], key=lambda row: row.line))


def _in_fences(role: Role, document: Document) -> Iterator[UnreadRow]:
    if role.is_dated or role.is_pruned:
        for hidden in document.outline.hidden:
            if hidden.kind == "fence" and hidden.is_closed:
                yield UnreadRow(hidden.line, shorten(hidden.text, 200), "a code fence holds no entries")
