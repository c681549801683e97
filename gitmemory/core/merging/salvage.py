"""Put lost entries back into a file, and take an earlier edit out of a file.

Most functions here take three versions of a file: `before` an earlier edit, `after` that edit, and `now`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from gitmemory.core.formats.role import AppendOnly, Record, Role, subtract_records
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.splice import apply_splices, splice_to_remove, splice_to_replace
from gitmemory.core.merging.content import OnConflict
from gitmemory.core.merging.merge import merge

# An entry that is this similar to a missing one is that entry with a number or a word changed.
_MIN_SIMILARITY_PERCENT = 85


def find_lost_entries(
    role: Role, before: Document, after: Document, now: Document, unrelated_identities: Collection[str] = ()
) -> list[Record]:
    """Return the entries that an earlier edit added and that the file no longer has, even in edited form.

    An entry whose identity is in `unrelated_identities` is never taken for an edited form of a missing entry.
    """
    from rapidfuzz.fuzz import ratio

    records_before = role.records(before)
    records_after = role.records(after)
    records_now = role.records(now)
    added_identities = {record.identity for record in subtract_records(records_after, records_before)}
    removed_by_edit = subtract_records(records_before, records_after) if isinstance(role, AppendOnly) else []
    added_later = subtract_records(records_now, records_after)

    def replaced_an_old_record(record: Record) -> bool:
        # In an append-only file, a record that came as another went is an edit of it, unless it certainly is not.
        return any(role.is_revision(old, record, before, after) is not False for old in removed_by_edit)

    def is_edited_form(missing: Record, candidate: Record) -> bool:
        is_revision = role.is_revision(missing, candidate, after, now)
        if is_revision is not None:
            return is_revision
        if candidate.identity in unrelated_identities:
            return False
        return ratio(missing.identity, candidate.identity) >= _MIN_SIMILARITY_PERCENT

    lost = []
    for missing in subtract_records(records_after, records_now):
        if missing.identity not in added_identities or replaced_an_old_record(missing):
            continue
        edited_form = next((candidate for candidate in added_later if is_edited_form(missing, candidate)), None)
        if edited_form:
            added_later.remove(edited_form)
        else:
            lost.append(missing)
    return lost


def restore_entries(role: Role, now: Document, source: Document, entries: Iterable[Entry]) -> Document:
    """Return the file with some entries of its earlier version `source` back in their places.

    If the file no longer has the heading, label or table head that an entry was under, that comes back too.
    """
    # Against this base, `source` looks like a branch that added exactly these entries.
    base = remove_entries(source, entries)
    return merge(role, base=base, ours=now, theirs=source, on_conflict=OnConflict.RESTORE).document


def remove_entries(document: Document, entries: Iterable[Entry]) -> Document:
    """Return the file with some of its entries removed."""
    removals = [splice_to_remove(document, entry) for entry in entries]
    return apply_splices(document, *removals)


def revert_edit(role: Role, before: Document, after: Document, now: Document) -> Document:
    """Return the file with an earlier edit undone and later edits kept. A directive takes its replies with it."""
    if role.is_dated_by_heading:  # otherwise the merge would keep a directive because it has a new reply
        after = add_later_replies(role, before, after, now)
    return merge(role, base=after, ours=now, theirs=before, on_conflict=OnConflict.KEEP_OURS).document


def add_later_replies(role: Role, before: Document, after: Document, now: Document) -> Document:
    """Return `after`, with the replies (such as "> ack: …") that the directives it added have received since."""
    added_identities = {record.identity for record in subtract_records(role.records(after), role.records(before))}

    current_lines = {}
    for entry, record in role.partial_text_records(now).items():
        if record.identity in added_identities:
            current_lines[record.identity] = now.lines_of(entry)

    replacements = []
    for entry, record in role.partial_text_records(after).items():
        if record.identity in current_lines:
            replacements.append(splice_to_replace(entry, current_lines[record.identity]))
    return apply_splices(after, *replacements)
