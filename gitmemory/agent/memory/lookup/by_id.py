"""From the id that a writer is given to the entry in the file."""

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

_INSTEAD = {LEDGER: "; `gitmemory ledger reverse` cancels a row", TODO: "; `gitmemory todo done` ends an item"}


class FoundBelief(NamedTuple):
    version: Version  # its last
    entry: Entry | None  # None once it has left the file

    @property
    def live_entry(self) -> Entry:
        belief = self.version.belief
        if self.entry:
            return self.entry
        if self.version.event == "retracted":
            raise UsageError(f"{belief} was retracted as false; `gitmemory show {belief}` says why")
        if self.version.event == "merged":
            raise UsageError(f"{belief} was merged into {self.version.related}; name that one")
        raise UsageError(f"{belief} is not in {self.version.file}; `gitmemory restore` brings it back")


@retry_on_cache_error
def find(store: Store, name: str, verb: str) -> FoundBelief:
    """A belief of the memory. `verb` says what is to be done to it, as in "is retracted"."""
    from gitmemory.core.beliefs.tracing import Tracing

    tracing = Tracing(store, store.current)
    source = tracing.source_with(name)
    with source.open_lineage() as lineage:
        is_known = bool(lineage.named(name))
    if not is_known and (items := tracing.formerly_named(name)):
        raise UsageError(f"{name} stands for a list, and each item is a belief of its own; name {' or '.join(items)}")
    with source.open_lineage() as lineage:
        last = lineage.life(name)[-1]
        version = lineage.living(last.belief) or last
        if (role := store.layout.role_of(version.file)) is not MEMORY:
            instead = _INSTEAD.get(role, "") if role else ""
            raise UsageError(f"{version.belief} is in {version.file}, and only a belief of the memory {verb}{instead}")
        placed = lineage.placed(version.file, store.read(version.file, MEMORY))
        entry = next((entry for entry, each in placed if each.belief == version.belief), None)
        return FoundBelief(version, entry)
