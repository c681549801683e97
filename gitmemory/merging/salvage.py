"""Putting one side's entries back into a file that lost them, and taking one side's out. Pure."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gitmemory.formats.role import AppendOnly, Record, Role, beyond
from gitmemory.markdown.document import Document
from gitmemory.markdown.splice import replacing, spliced
from gitmemory.merging.merge import merge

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


def with_entries(role: Role, now: Document, source: Document, records: Sequence[Record]) -> Document:
    """These records of the source, each in the place that it had there."""
    without = spliced(source, *(replacing(record.entry) for record in records))
    return merge(role, without, now, source) if records else now


def without_edit(role: Role, before: Document, after: Document, now: Document) -> Document:
    """Undo an earlier edit, and keep what was done since. An ack goes with its directive."""
    return merge(role, after, _with_added_as_in(role, before, after, now, after), before, ours_wins=True)


def as_it_grew(role: Role, before: Document, after: Document, now: Document) -> Document:
    """The earlier edit, with the acks that its directives have got since."""
    return _with_added_as_in(role, before, after, after, now)


def _with_added_as_in(role: Role, before: Document, after: Document, target: Document, model: Document) -> Document:
    added = {record.identity for record in beyond(role.records(after), role.records(before))}
    forms = {
        record.identity: model.source(entry)
        for entry, record in role.known_by(model).items()
        if record.identity in added
    }
    known = role.known_by(target).items()
    return spliced(
        target, *(replacing(entry, forms[record.identity]) for entry, record in known if record.identity in forms)
    )
