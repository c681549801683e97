"""Find the existing entries that are most similar to a new one, so that its author can spot a repeat or a conflict."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, Place
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.matching.conflicts import entries_in_context
from gitmemory.core.matching.similar_entries import SimilarEntries
from gitmemory.core.store.store import Store

_RULES_ABOUT_TWO_ENTRIES = ("conflicting-entry", "duplicate-entry")


@dataclass(frozen=True)
class Neighbour:
    id: str
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Near(Neighbour):
    """An entry, with up to three others that share its rare words, most similar first. It is a hint, not a warning."""

    related: list[Neighbour]


class EntryFinder:
    """Looks up the ids of memory entries and their most similar entries, in one snapshot of the files.

    Ids come from the history, which is slow to open, so that happens only when the first id is needed.
    """

    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self._store = store
        self._snapshot = snapshot
        paths = store.layout_of(snapshot).paths(MEMORY)
        self._documents: Mapping[str, Document] = {path: store.read(path, MEMORY, snapshot) for path in paths}
        self._ids: dict[Place, str] = {}

    @retry_on_cache_error
    def id_at(self, place: Place) -> str:
        """Return the id of the entry that covers this line, or "" if there is none."""
        if not self._ids:
            with self._store.lineage_source(self._snapshot).open_lineage() as lineage:
                entries_with_versions = lineage.all_entries_with_versions(self._documents)
            for entry, version in entries_with_versions:
                for line in range(entry.line, entry.end_line + 1):
                    self._ids[Place(version.file, line)] = version.belief_id
        return self._ids.get(place, "")

    def find_similar(self, is_selected: Callable[[str, Entry], bool]) -> list[Near]:
        """Return each entry for which `is_selected(path, entry)` is true with its similar entries, if it has any."""
        entries = entries_in_context(self._documents)
        selected = [index for index, (path, entry, _context) in enumerate(entries) if is_selected(path, entry)]
        if not selected:
            return []

        def as_neighbour(index: int) -> Neighbour:
            path, entry, _context = entries[index]
            return Neighbour(self.id_at(Place(path, entry.line)), path, entry.line, entry.labelled_text)

        similarity = SimilarEntries(entry.text for _path, entry, _context in entries)
        results = []
        for index in selected:
            related = [as_neighbour(similar) for similar in similarity.nearest(index)]
            if related:
                subject = as_neighbour(index)
                results.append(Near(subject.id, subject.path, subject.line, subject.text, related))
        return results

    def add_ids_to_findings(self, findings: Sequence[Finding]) -> list[Finding]:
        """Add the entries' ids to each finding about a conflict or a duplicate, since either entry may have to go."""
        return [self._add_ids(finding) for finding in findings]

    def _add_ids(self, finding: Finding) -> Finding:
        if finding.rule not in _RULES_ABOUT_TWO_ENTRIES:
            return finding

        entry_id = self.id_at(finding.place)
        other_ids = [self.id_at(place) for place in finding.related]
        if not entry_id or not all(other_ids):
            return finding
        return replace(
            finding, help=f"this entry is {entry_id}, and the other is {', '.join(other_ids)}. {finding.help}"
        )
