"""Find the existing entries that are most similar to a new one, so that its author can spot a repeat or a conflict."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, Place
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.matching.conflicts import entries_in_context
from gitmemory.core.matching.killed_ideas import KilledIdeas, is_killed_idea
from gitmemory.core.matching.similar_entries import SimilarEntries
from gitmemory.core.store.store import Store

_RULES_ABOUT_TWO_ENTRIES = ("conflicting-entry", "duplicate-entry")


@dataclass(frozen=True)
class Neighbour:
    id: str
    path: str
    line: int
    text: str
    is_killed: bool = field(default=False, kw_only=True)  # whether it records an idea that was given up


@dataclass(frozen=True)
class Near(Neighbour):
    """An entry, with up to three others that share its rare words, most similar first. It is a hint, not a warning.

    The killed ideas that it is about follow those. A task has only killed ideas, and no id. An entry's own causes
    are left out, since its author knows them and means to keep them.
    """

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

        similarity = SimilarEntries(entry.text for _path, entry, _context in entries)
        results = []
        for index in selected:
            path, entry, _context = entries[index]
            related = [self._as_neighbour(*entries[similar][:2]) for similar in similarity.nearest(index)]
            related = [other for other in related if other.id not in entry.marks.causes]
            related += [idea for idea in self._find_killed_ideas(entry) if idea not in related]
            if related:
                subject = self._as_neighbour(path, entry)
                results.append(Near(subject.id, path, entry.line, subject.text, related, is_killed=subject.is_killed))
        return results

    def find_new_tasks_near_killed_ideas(self, paths: Sequence[str]) -> list[Near]:
        """Return each uncommitted task that is about a killed idea, in these files or by default in all."""
        results = []
        for path in self._store.layout_of(self._snapshot).paths(TODO):
            if paths and path not in paths:
                continue
            committed_texts = {entry.text for entry in self._store.read(path, TODO, self._store.head).entries}
            text = decode_leniently(self._snapshot.read(path) or b"")  # the check itself reports a damaged file
            for entry in self._store.parse(TODO, text).entries:
                if entry.text not in committed_texts and (ideas := self._find_killed_ideas(entry)):
                    results.append(Near("", path, entry.line, entry.labelled_text, ideas))
        return results

    def _find_killed_ideas(self, entry: Entry) -> list[Neighbour]:
        ideas = [self._as_neighbour(self._paths_by_entry[idea], idea) for idea in self._killed_ideas.find_near(entry)]
        return [idea for idea in ideas if idea.id not in entry.marks.causes]

    @cached_property
    def _paths_by_entry(self) -> dict[Entry, str]:
        return {entry: path for path, document in self._documents.items() for entry in document.entries}

    @cached_property
    def _killed_ideas(self) -> KilledIdeas:
        return KilledIdeas(self._paths_by_entry)

    def _as_neighbour(self, path: str, entry: Entry) -> Neighbour:
        entry_id = self.id_at(Place(path, entry.line))
        return Neighbour(entry_id, path, entry.line, entry.labelled_text, is_killed=is_killed_idea(entry))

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
