"""Find the ids of the entries in one of the memory's files or notes."""

from __future__ import annotations

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.store.store import Store


@retry_on_cache_error
def find_ids_by_line(store: Store, path: str) -> dict[int, str]:
    """Return the id for each line of each entry. A file that is neither memory nor note has no ids."""
    source = store.lineage_source()
    role = store.layout.role_of(path)
    if role is None or role is NOTES:
        if path not in store.layout.note_paths(store.current_snapshot):
            return {}
        from gitmemory.core.beliefs.tracing import BeliefHistory

        notes = BeliefHistory(store, store.current_snapshot).notes
        if not notes:
            return {}
        source = notes

    document = store.read(path, role or NOTES)
    id_by_line: dict[int, str] = {}
    with source.open_lineage() as lineage:
        for entry, version in lineage.entries_with_versions(path, document):
            id_by_line.update(dict.fromkeys(range(entry.line, entry.end_line + 1), version.belief_id))
    return id_by_line
