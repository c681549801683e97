"""Find the entry that an id on the command line refers to.

The id names a belief, which is a memory entry followed through all its rewrites, even after it has been removed.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.store.store import Store


class FoundBelief(NamedTuple):
    version: Version  # the belief's latest version
    entry: Entry | None  # its entry in the current file, or None if it was removed

    def require_entry(self) -> Entry:
        """Return the entry, or raise an error that explains why it is no longer in the file."""
        if self.entry:
            return self.entry

        belief_id = self.version.belief_id
        if self.version.event == "retracted":
            raise UsageError(f"{belief_id} was retracted as false; `gitmemory show {belief_id}` says why")
        if self.version.event == "merged":
            raise UsageError(f"{belief_id} was merged into {self.version.related_id}; use that id instead")
        raise UsageError(
            f"{belief_id} is not in {self.version.file} any more; `gitmemory restore {belief_id}` brings the entry back"
        )


@retry_on_cache_error
def find_belief(store: Store, belief_id: str, action: str, other_roles: Collection[Role] = ()) -> FoundBelief:
    """Look up a belief in the memory files, or in those of `other_roles`.

    `action` is a word for error messages, such as "retracted".
    """
    from gitmemory.core.beliefs.tracing import BeliefHistory

    tracing = BeliefHistory(store, store.current_snapshot)
    source = tracing.source_for_id(belief_id)
    with source.open_lineage() as lineage:
        is_known = bool(lineage.find_ids(belief_id))
    if not is_known:
        # An earlier release gave one id to a whole list, and such ids may still be in use.
        item_ids = tracing.find_by_former_id(belief_id)
        if item_ids:
            raise UsageError(
                f"{belief_id} stands for a list, and each item has its own id; use {' or '.join(item_ids)}"
            )

    with source.open_lineage() as lineage:
        last_version = lineage.versions_by_id_prefix(belief_id)[-1]
        version = lineage.live_version(last_version.belief_id) or last_version
        if store.layout.role_of(version.file) not in other_roles:
            _require_in_memory_file(store, version, action)

        document = store.read(version.file, store.layout.role_for_parsing(version.file))
        for entry, entry_version in lineage.entries_with_versions(version.file, document):
            if entry_version.belief_id == version.belief_id:
                return FoundBelief(version, entry)
        return FoundBelief(version, entry=None)


def _require_in_memory_file(store: Store, version: Version, action: str) -> None:
    role = store.layout.role_of(version.file)
    if role is MEMORY:
        return

    message = f"{version.belief_id} is in {version.file}, and only an entry of the memory can be {action}"
    if role is LEDGER:
        message += "; `gitmemory ledger reverse` cancels a row"
    elif role is TODO:
        message += "; `gitmemory todo done` closes an item, and `gitmemory todo drop` removes one"
    raise UsageError(message)
