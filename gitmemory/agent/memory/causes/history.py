"""Load all that the memory's files have ever said, and work out which belief each cited id names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property
from typing import NamedTuple

from gitmemory.agent.memory.causes.claims import Claims
from gitmemory.agent.memory.causes.notes import Notes
from gitmemory.agent.memory.causes.quotes import can_have_causes, is_bookkeeping, own_text
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import get_run_id, read_commits
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import FirstWording
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import read_retractions
from gitmemory.core.text import tags
from gitmemory.core.text.causes import find_causes

_FIRST_STEP = 1


class RetractionLine(NamedTuple):
    """A line that says that a belief was false, in the memory or in the record of an undo."""

    text: str
    cited_id: str
    step: int  # when it was written, or 0 if it is from an undo
    is_live: bool


class History:
    """The versions of all entries outside the notes. Create it while no lineage is open."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.notes = Notes(store)
        self.role_of = cache(store.layout.role_of)
        self._load()

        self.retraction_lines = self._find_retraction_lines()
        self.marked = self._find_marked_versions()
        cited_ids = {cited_id for causes in self.marked.values() for cited_id in causes}
        cited_ids.update(line.cited_id for line in self.retraction_lines)
        cited_ids.update(self._find_belief_tags())
        self._resolve_other_ids(cited_ids - self._ids.keys())
        self._add_lost_beliefs()
        self.claims = Claims(self.versions, self.role_of, self.notes.versions_of)

    def resolve(self, cited_id: str) -> list[str]:
        """Return the beliefs that an id names. There are several only for an id that release 0.2 gave to a list."""
        if cited_id not in self._ids:
            note_id = self.notes.find_id(cited_id)
            self._ids[cited_id] = [note_id] if note_id else []
        return self._ids[cited_id]

    def names_of(self, belief_id: str) -> set[str]:
        """Return the ids by which a belief may be cited."""
        return {belief_id, *self._other_names.get(belief_id, ())}

    def is_note(self, version: Version) -> bool:
        return version.belief_id not in self.claims.versions_by_id

    def versions_with_role(self, role: Role) -> list[Version]:
        return [version for version in self.versions if self.role_of(version.file) is role]

    def find_causes(self, version: Version) -> list[str]:
        """Return the ids that a version gives as its causes."""
        return self.marked.get(version) or self._read_causes(version)

    def _read_causes(self, version: Version) -> list[str]:
        if tags.BECAUSE not in (version.text + version.section).lower():
            return []
        role = self.role_of(version.file)
        if not can_have_causes(version, role):
            return []
        if role is DIRECTIVES:
            return find_causes(own_text(version, DIRECTIVES))
        if tags.BECAUSE in version.section.lower():
            return version.as_entry.marks.causes
        return find_causes(version.text)  # faster, where there is no label to inherit a mark from

    def is_by_owner(self, step: int) -> bool:
        """Return whether the owner made a commit or, for uncommitted edits, whether the owner is asking."""
        if step not in self._commits:
            return not self.store.author.is_agent
        (commit,) = read_commits(self.store.repository, [self._commits[step]])
        return self.store.is_owner_commit(commit.id, get_run_id(commit))

    def first_wording(self, version: Version) -> FirstWording:
        first = self._by_number.get(version.first_number, version)
        return FirstWording(self._commits.get(first.step, UNCOMMITTED), first.file, first.text)

    @cached_property
    def _by_number(self) -> dict[int, Version]:
        return {version.number: version for version in self.versions}

    @cached_property
    def _other_names(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for cited_id, belief_ids in self._ids.items():
            for belief_id in belief_ids:
                names[belief_id].append(cited_id)
        return names

    @retry_on_cache_error
    def _load(self) -> None:
        with self.store.lineage_source().open_lineage() as lineage:
            self.versions = lineage.history()
            self.live = {version.belief_id: version for version in lineage.live_versions()}
            self._commits = {step: commit for commit, step in lineage.commits_after(0).items()}
        self._ids = {version.alias: [version.belief_id] for version in self.versions}
        self._ids.update({version.belief_id: [version.belief_id] for version in self.versions})

    def _find_marked_versions(self) -> dict[Version, list[str]]:
        marked = {}
        for version in self.versions:
            causes = [] if version.is_end else self._read_causes(version)
            if causes:
                marked[version] = causes
        return marked

    def _find_belief_tags(self) -> list[str]:
        texts = {version.text for version in self.versions if tags.BELIEF in version.text}
        return [value.strip() for text in texts for value in tags.find_values(text, tags.BELIEF)]

    def _find_retraction_lines(self) -> list[RetractionLine]:
        # A line that was written in another clone may give the belief another id than it has here.
        retracted_by_line = {
            version.related_id: version.belief_id for version in self.versions if version.event == "retracted"
        }
        lines: dict[str, RetractionLine] = {}
        for version in self.versions:
            cited_id = version.as_entry.marks.retracted_id if is_bookkeeping(version) else ""
            if not cited_id or version.belief_id in lines:
                continue
            is_live = version.belief_id in self.live
            lines[version.belief_id] = RetractionLine(version.text, cited_id, version.step, is_live)
            if version.belief_id in retracted_by_line:
                self._ids.setdefault(cited_id, [retracted_by_line[version.belief_id]])

        undone = [
            RetractionLine(text, marks_of(text).retracted_id, step=0, is_live=True)
            for text in read_retractions(self.store.current_snapshot)
        ]
        return [*lines.values(), *(line for line in undone if line.cited_id)]

    @retry_on_cache_error
    def _resolve_other_ids(self, ids: Collection[str]) -> None:
        """Look for ids that no belief in the memory's files has today, starting with the cheapest place."""
        with self.notes.reading():
            unknown = [cited_id for cited_id in sorted(ids) if not self.resolve(cited_id)]
        if not unknown:
            return
        from gitmemory.agent.memory.causes.aliases import find_by_recorded_id

        for cited_id, belief_id in find_by_recorded_id(self.store, unknown).items():
            self._ids[cited_id] = self._ids.get(belief_id, [])

        unknown = [cited_id for cited_id in unknown if not self._ids[cited_id]]
        if unknown:
            for cited_id, belief_ids in self.store.lineage_source().find_by_old_ids(unknown).items():
                self._ids[cited_id] = belief_ids

    def _add_lost_beliefs(self) -> None:
        """Make up versions for each retracted belief of which a squash or a shallow clone left only the retraction."""
        path = self.store.layout.primary_path(MEMORY) or ""
        for line in self.retraction_lines:
            if self._ids[line.cited_id]:
                continue
            added = _make_lost_version(line, path, number=-2 * len(self.versions) - 2)
            retracted = added._replace(number=added.number + 1, step=line.step or _FIRST_STEP, event="retracted")
            self.versions += [added, retracted]
            self._ids[line.cited_id] = [line.cited_id]


def _make_lost_version(line: RetractionLine, path: str, number: int) -> Version:
    """Return a version from before the history began, with the text that a retraction quotes."""
    text = marks_of(line.text).post_mortem.idea
    return Version(
        number=number,
        step=0,
        belief_id=line.cited_id,
        event="added",
        file=path,
        path=path,
        section="",
        text=text,
        copy_number=0,
        previous_number=None,
        first_seen_step=0,
        since_step=0,
        is_inferred=False,
        evidence="",
        related_id="",
        words=" ".join(sorted(analyze(text).words)),
        fingerprint=0,
        is_killed=False,
        first_number=number,
        seed=0,
        alias=line.cited_id,
    )
