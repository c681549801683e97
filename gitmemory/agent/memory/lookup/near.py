"""The live entries that are nearest to new ones, with their ids, for the writer to judge."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, Place
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.matching.clashes import filed
from gitmemory.core.matching.near import Neighbours
from gitmemory.core.store.store import Store

_OF_A_PAIR = ("conflicting-entry", "duplicate-entry")


@dataclass(frozen=True)
class Neighbour:
    id: str
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Near(Neighbour):
    """An entry, and up to three that share its rare words, the nearest first. That is no finding."""

    related: list[Neighbour]


class EntryFinder:
    """The memory's entries in one snapshot. Their ids take the history, which is opened only if one is asked for."""

    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self._store, self._snapshot = store, snapshot
        paths = store.layout_of(snapshot).paths(MEMORY)
        self._documents: Mapping[str, Document] = {path: store.read(path, MEMORY, snapshot) for path in paths}
        self._ids: dict[Place, str] = {}

    @retry_on_cache_error
    def id_at(self, place: Place) -> str:
        """The id of the entry that has this line, or ""."""
        if not self._ids:
            with self._store.source(self._snapshot).open_lineage() as lineage:
                placed = lineage.placed_in(self._documents)
            for entry, version in placed:
                for line in range(entry.line, entry.end_line + 1):
                    self._ids[Place(version.file, line)] = version.belief
        return self._ids.get(place, "")

    def near(self, is_asked: Callable[[str, Entry], bool]) -> list[Near]:
        """For those of the asked entries that have any neighbour."""
        entries = filed(self._documents)
        asked = [at for at, (path, entry, _) in enumerate(entries) if is_asked(path, entry)]
        neighbours = Neighbours(each.entry.text for each in entries if asked)

        def named(at: int) -> Neighbour:
            path, entry, _ = entries[at]
            return Neighbour(self.id_at(Place(path, entry.line)), path, entry.line, entry.labelled_text)

        nearest = {at: neighbours.nearest(at) for at in asked}
        return [Near(**vars(named(at)), related=[*map(named, others)]) for at, others in nearest.items() if others]

    def with_ids(self, findings: Sequence[Finding]) -> list[Finding]:
        """A finding on two entries gains the ids of both, since either may be the one to go."""
        told = []
        for finding in findings:
            ids = [self.id_at(place) for place in (finding.place, *finding.related) if finding.rule in _OF_A_PAIR]
            if ids and all(ids):
                finding = replace(finding, help=f"this is {ids[0]}, and that {', '.join(ids[1:])}. {finding.help}")
            told.append(finding)
        return told
