"""Find the entry that an id on the command line refers to.

The id names a belief, which is a memory entry followed through all its rewrites, even after it has been removed.
"""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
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

        belief_id = self.version.belief
        if self.version.event == "retracted":
            raise UsageError(f"{belief_id} was retracted as false; `gitmemory show {belief_id}` says why")
        if self.version.event == "merged":
            raise UsageError(f"{belief_id} was merged into {self.version.related}; use that id instead")
        raise UsageError(f"{belief_id} is not in {self.version.file}; `gitmemory restore` brings it back")


@retry_on_cache_error
def find_belief(store: Store, belief_id: str, action: str) -> FoundBelief:
    """Look up a belief in the memory files. `action` is a word for error messages, such as "retracted"."""
    from gitmemory.core.beliefs.tracing import Tracing

    tracing = Tracing(store, store.current)
    source = tracing.source_with(belief_id)
    with source.open_lineage() as lineage:
        is_known = bool(lineage.named(belief_id))
    if not is_known:
        # An earlier release gave one id to a whole list, and such ids may still be in use.
        item_ids = tracing.formerly_named(belief_id)
        if item_ids:
            raise UsageError(
                f"{belief_id} stands for a list, and each item has its own id; use {' or '.join(item_ids)}"
            )

    with source.open_lineage() as lineage:
        last_version = lineage.life(belief_id)[-1]
        version = lineage.living(last_version.belief) or last_version
        _require_in_memory_file(store, version, action)

        for entry, entry_version in lineage.placed(version.file, store.read(version.file, MEMORY)):
            if entry_version.belief == version.belief:
                return FoundBelief(version, entry)
        return FoundBelief(version, None)


def _require_in_memory_file(store: Store, version: Version, action: str) -> None:
    role = store.layout.role_of(version.file)
    if role is MEMORY:
        return

    message = f"{version.belief} is in {version.file}, and only a belief of the memory can be {action}"
    if role is LEDGER:
        message += "; `gitmemory ledger reverse` cancels a row"
    elif role is TODO:
        message += "; `gitmemory todo done` closes an item"
    raise UsageError(message)
