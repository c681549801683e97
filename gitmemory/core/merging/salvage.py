"""Putting one side's entries back into a file that lost them, and taking one side's out."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from gitmemory.core.formats.role import AppendOnly, Record, Role, beyond
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.splice import removing, replacing, spliced
from gitmemory.core.merging.content import OnConflict
from gitmemory.core.merging.merge import merge

_EDITED = 85  # of 100, by letters; an entry so like a missing one is that one with a figure or a word changed


def lost_entries(
    role: Role, before: Document, after: Document, now: Document, apart: Collection[str] = ()
) -> list[Record]:
    """What an edit added that `now` has in no form. An entry whose identity is in `apart` is no form of another."""
    from rapidfuzz.fuzz import ratio

    written, standing = role.records(after), role.records(now)
    added = {record.identity for record in beyond(written, role.records(before))}
    heirs, lost = beyond(standing, written), []

    def is_heir(old: Record, new: Record) -> bool:
        known = role.is_revision(old, new, (after, now))
        if known is None:
            return new.identity not in apart and ratio(old.identity, new.identity) >= _EDITED
        return known

    def is_an_edit(new: Record) -> bool:
        """In a record, what came as something else went is that thing edited, unless it is surely another."""
        gone = beyond(role.records(before), written) if isinstance(role, AppendOnly) else []
        return any(role.is_revision(old, new, (before, after)) is not False for old in gone)

    for old in beyond(written, standing):
        if old.identity in added and not is_an_edit(old):
            heir = next((new for new in heirs if is_heir(old, new)), None)
            heirs.remove(heir) if heir else lost.append(old)
    return lost


def with_entries(role: Role, now: Document, source: Document, entries: Iterable[Entry]) -> Document:
    """Return the file with these entries of an earlier version back in their places.

    A heading, label or table head that an entry stood under comes back with it, if the file no longer has it.
    """
    return merge(role, without_entries(source, entries), now, source, OnConflict.RESTORE).document


def without_entries(document: Document, entries: Iterable[Entry]) -> Document:
    return spliced(document, *(removing(document, entry) for entry in entries))


def without_edit(role: Role, before: Document, after: Document, now: Document) -> Document:
    """Undo an earlier edit, and keep what was done since. An ack goes with its directive."""
    if role.is_dated_by_heading:  # a merge would keep a directive for the sake of its new ack
        after = as_it_grew(role, before, after, now)
    return merge(role, after, now, before, OnConflict.KEEP_OURS).document


def as_it_grew(role: Role, before: Document, after: Document, now: Document) -> Document:
    """The earlier edit, with the acks that its directives have got since."""
    added = {record.identity for record in beyond(role.records(after), role.records(before))}
    forms = {
        record.identity: now.source(entry) for entry, record in role.known_by(now).items() if record.identity in added
    }
    known = role.known_by(after).items()
    return spliced(
        after, *(replacing(entry, forms[record.identity]) for entry, record in known if record.identity in forms)
    )
