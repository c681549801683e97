"""Edit a memory file safely: read all of it, check that only the intended entries changed, and write it back.

An entry is one list item, table row or paragraph.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable
from typing import NamedTuple

from gitmemory.core.base.errors import FileError
from gitmemory.core.formats.role import Role
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.markdown.declarations import is_declaration
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import decode, encode_keeping_bom
from gitmemory.core.markdown.splice import ITEM_NUMBER, find_emptied_labels, label_lines
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates

_BLANK_CHARACTERS = " \t§"  # some tools put a line with only "§" between entries


class Edit(NamedTuple):
    """The new version of a file, with a statement of what the edit is meant to change."""

    document: Document
    changed_entries: Collection[Entry] = ()  # the old entries that the edit may change or remove
    added_count: int | None = 1  # how much the number of entries must grow; None allows any number, even fewer entries
    may_reorder: bool = False  # whether the other entries may be reordered


def read_for_editing(store: Store, path: str, role: Role) -> Document:
    """Read a file from the work tree in order to edit it.

    Raise FileError unless all of it can be decoded, because writing back a partly read file would lose text.
    """
    data = store.work_tree.read(path) or b""
    return store.parse(role, decode(data, path))


def write_document(store: Store, path: str, document: Document) -> None:
    """Write a document to the work tree, keeping the encoding details of the file that it replaces."""
    destination = store.work_tree.disk_path(path)
    old_data = store.work_tree.read(path)
    write_atomically(destination, encode_keeping_bom(old_data, document.text))


def require_only_intended_changes(path: str, before: Document, edit: Edit) -> None:
    """Raise FileError if the edit changes anything that it was not meant to change.

    Every other entry must keep its section and its exact text, though a numbered list may be renumbered. The lines
    outside the entries, such as headings, must be kept too.
    """
    added_count = len(edit.document.entries) - len(before.entries)
    if _only_appends(before, edit.document) and added_count == edit.added_count:
        return

    _require_other_entries_kept(path, before, edit)
    _require_other_lines_kept(path, before, edit)
    if edit.added_count is not None and added_count != edit.added_count:
        raise _refusal(f"would not be read back from {path} as written; a comment or a code fence may be unclosed")


def _only_appends(before: Document, after: Document) -> bool:
    """Return whether the edit only adds lines at the end. This quick test avoids checking each row of a long ledger."""
    line_count = len(before.lines)
    entry_count = len(before.entries)
    if after.lines[:line_count] != before.lines or after.entries[:entry_count] != before.entries:
        return False
    return all(entry.line > line_count for entry in after.entries[entry_count:])


def _require_other_entries_kept(path: str, before: Document, edit: Edit) -> None:
    after = edit.document
    changeable_entries = set(edit.changed_entries)
    new_fingerprints = [_fingerprint(after, entry) for entry in after.entries]
    unmatched = Counter(new_fingerprints)
    remaining_in_order = iter(new_fingerprints)

    for entry in before.entries:
        if entry in changeable_entries:
            continue
        fingerprint = _fingerprint(before, entry)
        unmatched[fingerprint] -= 1
        is_missing = unmatched[fingerprint] < 0
        # `in` consumes the iterator up to the match, so each entry must come after the previous one.
        is_out_of_order = not edit.may_reorder and fingerprint not in remaining_in_order
        if is_missing or is_out_of_order:
            raise _refusal(f"would also change the entry at {path}:{entry.line}")


def _require_other_lines_kept(path: str, before: Document, edit: Edit) -> None:
    changeable_entries = set(edit.changed_entries)
    unmatched = Counter(line for _, line in _lines_outside_entries(edit.document))

    # An entry takes with it the "observed" comment above it, and any label whose list becomes empty.
    removable_line_numbers = {entry.line - 1 for entry in changeable_entries if entry.observed}
    for label in find_emptied_labels(before, changeable_entries):
        removable_line_numbers.update(label_lines(before, label))

    for line_number, line in _lines_outside_entries(before):
        if line_number in removable_line_numbers or is_declaration(line):
            continue
        unmatched[line] -= 1
        if unmatched[line] >= 0:
            continue
        is_heading_of_emptied_day = edit.added_count is None and line.startswith("#") and dates.find_written_date(line)
        if not is_heading_of_emptied_day:
            raise _refusal(f"would also change {path}:{line_number}")


def _fingerprint(document: Document, entry: Entry) -> Hashable:
    """Return a value that is equal for two entries if they differ in nothing but their number in a list."""
    first_line, *other_lines = document.lines_of(entry)
    if list_number := ITEM_NUMBER.match(first_line):
        first_line = first_line[list_number.end() :]
        other_lines = [line.lstrip(" ") for line in other_lines]  # their indent depends on the number's width
    return entry.content_key, first_line, *other_lines


def _lines_outside_entries(document: Document) -> list[tuple[int, str]]:
    """Return the number and the text of each line that is neither blank nor part of an entry."""
    in_entries = {number for entry in document.entries for number in range(entry.line, entry.end_line + 1)}
    return [
        (number, line)
        for number, line in enumerate(document.lines, 1)
        if number not in in_entries and line.strip(_BLANK_CHARACTERS)
    ]


def _refusal(reason: str) -> FileError:
    return FileError(f"nothing was written, as this edit {reason}. Edit the file by hand instead")
