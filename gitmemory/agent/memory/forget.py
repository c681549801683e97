"""Dropping an entry that is merely out of date, and lifting a grave."""

from __future__ import annotations

from gitmemory.agent.memory.lookup.by_id import find
from gitmemory.agent.memory.writing.keyed import keep_if_uncommitted
from gitmemory.agent.memory.writing.outcomes import with_outcomes
from gitmemory.agent.writer import Written, save
from gitmemory.core.check.edit_guard import Edit, to_edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.declarations import forgotten, wording
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.splice import removing_all, spliced
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact_known


def forget(store: Store, name: str, reason: str) -> Written:
    """Returns the entry that went. A grave still counts once it has left the file, so it can still be lifted."""
    with write_lock(store.repository):
        found = find(store, name, "is forgotten")
        path, is_grave = found.version.file, marks_of(found.version.text, found.version.headings).is_killed
        entries = [] if is_grave and not found.entry else [found.live_entry]
        before = to_edit(store, path, MEMORY)
        without = spliced(before, *removing_all(before, entries))
        fates = forgotten([wording(found.version.text)], redact_known(reason, before.text))
        edit = with_outcomes(store, path, MEMORY, before, Edit(without, entries, -len(entries)), fates)
        written = save(store, MEMORY, before, edit, reason, path)
        notes = [note for entry in entries for note in keep_if_uncommitted(store, path, before.source(entry))]
    line = entries[0].line if entries else len(edit.document.lines)
    return Written(path, line, found.version.as_entry.labelled_text, written.findings, notes=notes)
