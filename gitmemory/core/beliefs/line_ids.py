"""Find the ids of the entries in one of the memory's files."""

from __future__ import annotations

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.store.store import Store


@retry_on_cache_error
def find_ids_by_line(store: Store, path: str) -> dict[int, str]:
    """Return the id of each entry in a file, by the line on which the entry starts."""
    document = store.read(path, store.layout.role_for_parsing(path))
    with store.lineage_source().open_lineage() as lineage:
        entries = lineage.entries_with_versions(path, document)
    return {entry.line: version.belief_id for entry, version in entries}
