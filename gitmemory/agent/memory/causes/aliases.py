"""Find the entry that a cited id stands for, after a squash, an amend or a shallow clone gave the entry another id."""

from __future__ import annotations

from collections.abc import Collection

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.store.recorded_ids import match_recorded_wordings, read_recorded_wordings
from gitmemory.core.store.store import Store


@retry_on_cache_error
def find_by_recorded_id(store: Store, ids: Collection[str]) -> dict[str, str]:
    """Map ids that the lineage does not know to today's ids, from what our commands recorded in the files.

    An id that cannot be followed is left out. The lineage must not be open already.
    """
    if not ids:
        return {}
    wordings = {cited_id: recorded for cited_id, recorded in read_recorded_wordings(store).items() if cited_id in ids}
    if not wordings:
        return {}
    with store.lineage_source().open_lineage() as lineage:
        return match_recorded_wordings(lineage, wordings)
