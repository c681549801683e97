"""Describe what gitmemory understood in each memory file, and which lines it skipped.

This lets the owner confirm that a hand-written file is parsed as intended. A file's role says what the file is for:
memory, ledger, to-do list, directives and so on.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gitmemory.core.formats.directives import (
    DIRECTIVES,
    describe_unclear_order,
    find_preamble,
    is_newest_first,
    read_active_directives,
    read_directives,
)
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import find_uncounted_lines
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO, find_unclear_entries, read_items
from gitmemory.core.formats.unread import UnreadRow, unread_row
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count, shorten

IN_CODE_FENCE = "text in a code fence is not read as entries"

_MAX_CODE_BLOCK_CHARS = 200
_DESCRIPTION_BY_KIND = {"state": "of state", "fact": "of facts", "killed": "in the graveyard", "log": "of the log"}


@dataclass(frozen=True)
class Reading:
    """How one file was parsed. `summary` says what it contains. `unread` lists the skipped or ambiguous lines."""

    path: str
    role: str
    summary: str
    unread: list[UnreadRow]


def describe_files(store: Store, snapshot: Snapshot, only: Sequence[str]) -> list[Reading]:
    """Return a Reading for each path in `only`, or for every memory file if `only` is empty.

    When all the files are described, the notes share a single Reading.
    """
    layout = store.layout
    results = []
    for path in only or layout.paths():
        if snapshot.is_file(path):
            role = layout.role_for_parsing(path)
            results.append(_describe_file(path, role, store.read(path, role, snapshot)))

    note_paths = [] if only else layout.note_paths(snapshot)
    if note_paths:
        summary = f"{format_count(len(note_paths), 'file')}, checked for damage, but not for dates or sources"
        results.append(Reading(", ".join(layout.note_globs), NOTES.name, summary, unread=[]))
    return results


def _describe_file(path: str, role: Role, document: Document) -> Reading:
    if role is LEDGER:
        summary, unread = _summarize_ledger(document)
    elif role is TODO:
        summary, unread = _summarize_todo(document)
    elif role is DIRECTIVES:
        summary, unread = _summarize_directives(document)
    else:
        summary = _summarize_entries(role, document)
        unread = []

    if role.is_dated or role.is_pruned:
        unread += _list_code_blocks(document)
    return Reading(path, role.name, summary, sorted(unread, key=lambda row: row.line))


def _summarize_ledger(document: Document) -> tuple[str, list[UnreadRow]]:
    book = read_book(document)
    transaction_count = sum(row.value is not None for row in book.transactions)
    unread = [unread_row(row.entry, row.reason) for row in find_uncounted_lines(book)]
    return f"{format_count(transaction_count, 'transaction')} counted", unread


def _summarize_todo(document: Document) -> tuple[str, list[UnreadRow]]:
    counts = Counter(item.status for item in read_items(document))
    summary = f"{counts['open']} open, {counts['blocked']} blocked, {counts['done']} done"
    unread = [unread_row(entry, reason) for entry, reason in find_unclear_entries(document)]
    return summary, unread


def _summarize_directives(document: Document) -> tuple[str, list[UnreadRow]]:
    active_count = len(read_active_directives(document))
    archived_count = len(read_directives(document)) - active_count
    order = "newest first" if is_newest_first(document) else "oldest first"
    summary = f"{active_count} in force, {archived_count} archived; {order}"
    if order_warning := describe_unclear_order(document):
        summary += f". {order_warning}"

    unread = [unread_row(entry, "it introduces the file") for entry in find_preamble(document)]
    return summary, unread


def _summarize_entries(role: Role, document: Document) -> str:
    """Count a file's entries. For the main memory, also count them by kind, and count those with a date."""
    entries = document.entries
    total = format_count(len(entries), "entry")
    if role is not MEMORY or not entries:
        return total

    counts = Counter(entry.marks.broad_kind for entry in entries)
    by_kind = [f"{counts[kind]} {description}" for kind, description in _DESCRIPTION_BY_KIND.items() if counts[kind]]
    dated_count = sum(1 for entry in entries if entry.marks.day())
    return f"{total} ({', '.join(by_kind)}), {dated_count} dated"


def _list_code_blocks(document: Document) -> list[UnreadRow]:
    return [
        UnreadRow(block.line, shorten(block.text, _MAX_CODE_BLOCK_CHARS), IN_CODE_FENCE)
        for block in document.outline.hidden
        if block.kind == "fence" and block.is_closed
    ]
