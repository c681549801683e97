"""Editing a file safely: read all of it, check that only the intended parts changed, and write it back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable
from typing import NamedTuple

from gitmemory.core.base.errors import FileError
from gitmemory.core.formats.role import Role
from gitmemory.core.git.disk import write_whole
from gitmemory.core.markdown.declarations import is_declaration
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import decode, encode_like
from gitmemory.core.markdown.splice import NUMBER, emptied_labels, label_lines
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates


class Edit(NamedTuple):
    """A file as a writer would leave it, and what the writer meant."""

    document: Document
    changes: Collection[Entry] = ()  # the old entries that may differ
    adds: int | None = 1  # how many more entries there are to be; None for any number, or fewer
    moves: bool = False  # whether the other entries may change places


def to_edit(store: Store, path: str, role: Role) -> Document:
    """A file that can be read only in part must not be written back."""
    return store.parse(role, decode(store.work_tree.read(path) or b"", path))


def put_text(store: Store, path: str, document: Document) -> None:
    write_whole(store.work_tree.place(path), encode_like(store.work_tree.read(path), document.text))


def require_only(path: str, before: Document, edit: Edit) -> None:
    """Every other entry keeps its bytes, but for a list's numbers, and its section. So does all that is no entry."""
    after, meant = edit.document, {*edit.changes}
    if _only_appends(before, after) and len(after.entries) - len(before.entries) == edit.adds:
        return
    others = [entry for entry in before.entries if entry not in meant]
    forms = [_form(after, entry) for entry in after.entries]
    left, in_order = Counter(forms), iter(forms)
    for entry in others:
        left[form := _form(before, entry)] -= 1
        if left[form] < 0 or not (edit.moves or form in in_order):
            _refuse(f"would also change the entry at {path}:{entry.line}")
    kept = Counter(line for _, line in _between_entries(after))
    may_go = {entry.line - 1 for entry in meant if entry.observed}
    for label in emptied_labels(before, meant):
        may_go.update(label_lines(before, label))
    for number, line in _between_entries(before):
        if number in may_go or is_declaration(line):
            continue
        kept[line] -= 1
        if kept[line] < 0 and not (edit.adds is None and line.startswith("#") and dates.stamp(line)):  # an emptied day
            _refuse(f"would also change {path}:{number}")
    if edit.adds is not None and len(after.entries) != len(before.entries) + edit.adds:
        _refuse(f"would not be read back from {path} as written; a comment or a fence there may be open")


def _only_appends(before: Document, after: Document) -> bool:
    """A quick test, which spares a long ledger a look at each of its rows."""
    height, count = len(before.lines), len(before.entries)
    is_kept = after.lines[:height] == before.lines and after.entries[:count] == before.entries
    return is_kept and all(entry.line > height for entry in after.entries[count:])


def _form(document: Document, entry: Entry) -> Hashable:
    first, *rest = document.source(entry)
    if number := NUMBER.match(first):
        first, rest = first[number.end() :], [line.lstrip(" ") for line in rest]
    return entry.content, first, *rest


def _between_entries(document: Document) -> list[tuple[int, str]]:
    taken = {line for entry in document.entries for line in range(entry.line, entry.end_line + 1)}
    return [(at, line) for at, line in enumerate(document.lines, 1) if at not in taken and line.strip(" \t§")]


def _refuse(why: str) -> None:
    raise FileError(f"nothing was written, as this edit {why}. Make it by hand")
