"""Work out where an entry is in today's files, and whether it is still in force."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.agent.memory.causes.links import EntryState
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.reversals import find_reversal_pairs
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO, read_items
from gitmemory.core.history.database import EntryKey, Version
from gitmemory.core.history.differences import entries_by_key
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store


class Position(NamedTuple):
    line: int
    state: EntryState


class CurrentFiles:
    """The files outside the notes. Each is parsed when it is first asked about, which may open their lineage."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._positions_by_file: dict[str, dict[EntryKey, Position]] = {}

    def position_of(self, live_version: Version) -> Position:
        path = live_version.file
        if path not in self._positions_by_file:
            self._positions_by_file[path] = self._read_positions(path)
        return self._positions_by_file[path].get(live_version.key, Position(0, "live"))

    def _read_positions(self, path: str) -> dict[EntryKey, Position]:
        role = self._store.layout.role_for_parsing(path)
        document = self._store.read(path, role)
        states = self._find_states_by_line(document, role)
        return {
            key: Position(entry.line, states.get(entry.line, "live"))
            for key, entry in entries_by_key(document, role).items()
        }

    def _find_states_by_line(self, document: Document, role: Role) -> dict[int, EntryState]:
        """Return the state of each entry that is in the file, but no longer in force."""
        if role is TODO:
            return {item.entry.line: "done" for item in read_items(document) if item.status == "done"}
        if role is LEDGER:
            pairs = find_reversal_pairs(read_book(document).transactions)
            return {row.entry.line: "reversed" for pair in pairs for row in pair}
        if role is DIRECTIVES:
            from gitmemory.agent.directives import is_in_force, list_directives

            return {order.line: "retired" for order in list_directives(self._store) if not is_in_force(order)}
        return {}
