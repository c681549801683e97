"""Find the values that `undo` put back in the memory, and that nobody has checked since.

An undo changes what the memory says, but not the world: a price that the run raised is still raised in the shop.
"""

from __future__ import annotations

from collections import defaultdict

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.base.names import UNDO_TRAILER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import read_commits
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import read_trailer_values

_EVENTS_THAT_KEEP_THE_VALUE = ("", "reworded", "moved")


def is_outside_value(store: Store, version: Version) -> bool:
    """Return whether an entry describes how things are now: it is a state, or a fact with a key, as in "Price: $9"."""
    if store.layout.role_of(version.file) is not MEMORY:
        return False
    kind = version.as_entry.marks.broad_kind
    return kind == "state" or (kind == "fact" and bool(analyze(version.text).key))


@retry_on_cache_error
def find_unchecked_restored_values(store: Store) -> list[Version]:
    """Return the current values that an undo put back, and that were neither reconfirmed nor replaced since."""
    values_by_commit = defaultdict(list)
    with store.lineage_source().open_lineage() as lineage:
        for version in lineage.live_versions():
            if is_outside_value(store, version):
                values_by_commit[_find_commit_that_stated(lineage, version)].append(version)

    restored = []
    for commit in read_commits(store.repository, values_by_commit.keys() - {UNCOMMITTED}):
        if read_trailer_values(commit.message, UNDO_TRAILER):
            restored += values_by_commit[commit.id]
    return sorted(restored, key=lambda version: version.number)


def _find_commit_that_stated(lineage: Lineage, version: Version) -> str:
    """Return the last commit that wrote, replaced or reconfirmed a value."""
    while version.event in _EVENTS_THAT_KEEP_THE_VALUE and version.previous_number:
        version = lineage.version(version.previous_number)
    return lineage.moment(version.step).commit
