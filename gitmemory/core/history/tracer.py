"""Trace one commit: work out what happened to each entry that it added or removed, and record that in the lineage.

A belief is an entry followed through its rewrites, under one id. Each event, such as "added", "revised" or "removed",
is recorded as a new Version of the belief. An entry is live while it is in a file, and a State has all the live
versions after one commit.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from gitmemory.core.base.cache import hash_text
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.history.database import (
    EMPTY_STATE,
    EntryKey,
    LineageDatabase,
    State,
    StepRow,
    Version,
    all_versions_in,
)
from gitmemory.core.history.differences import Difference, Section, TrackedFile
from gitmemory.core.history.ids import id_from_seed, next_seed
from gitmemory.core.history.indexes import LiveIndex, RemovedIndex
from gitmemory.core.history.inheritance import LineageSoFar, backdate, continue_belief, revive_belief, to_located_entry
from gitmemory.core.markdown.declarations import DeclaredOutcome, select_forgotten_wordings
from gitmemory.core.markdown.labels import encode_section
from gitmemory.core.markdown.marks import is_killed, is_retraction, marks_of
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.copies import is_repeat_of, may_have_quoted, min_words_shared_with_copy
from gitmemory.core.matching.entries import LocatedEntry
from gitmemory.core.matching.linking import link_entries, revival_evidence
from gitmemory.core.matching.matcher import Link, strict_revival_evidence
from gitmemory.core.matching.retraction import retracts, retracts_list_of
from gitmemory.core.matching.subjects import innermost_headings

_MAX_SAME_WORDS_VERSIONS = 200  # how many of the latest versions with a new entry's words are searched
_MAX_SAME_WORDS_CANDIDATES = 5  # how many removed ones among them are tried as its source
_MAX_LIVE_COPIES = 4  # how many live entries are tried as an earlier copy of a new one


class _Addition(NamedTuple):
    key: EntryKey
    entry: LocatedEntry


class _Removal(NamedTuple):
    version: Version  # the entry's last version before the commit
    entry: LocatedEntry


class _Step:
    """The working data for the one commit that is being traced."""

    def __init__(
        self, number: int, base: State, blobs: Mapping[str, str], differences: Mapping[str, Difference]
    ) -> None:
        self.number = number
        self.blobs = blobs

        # The live versions, which start as those of the first parent, and how they differ from those.
        self.live = dict(base.live)
        self.added_versions: list[Version] = []
        self.dropped_versions: list[Version] = []

        # What the commit itself declares about removed entries, by their wording.
        self.outcomes: dict[str, DeclaredOutcome] = {}
        # These headings were removed or renamed. An entry that was under one has not moved.
        self.removed_sections: set[tuple[str, Section]] = set()
        for file, difference in differences.items():
            self.outcomes.update(difference.outcomes)
            self.removed_sections.update((file, section) for section in difference.removed_sections)

    def live_ids(self) -> set[str]:
        return {version.belief_id for version in all_versions_in(self.live)}

    def is_live(self, belief_id: str) -> bool:
        return any(version.belief_id == belief_id for version in all_versions_in(self.live))


class Tracer:
    """Appends commits to a lineage cache, one at a time."""

    def __init__(self, cache: LineageDatabase, files: Sequence[TrackedFile]) -> None:
        self._cache = cache
        self._files = {file.newest_path: file for file in files}
        self._last_version_number: int = cache.fetch_value("SELECT max(number) FROM versions") or 0
        self._lineage = LineageSoFar(self._get_version, self._time_of)
        self._live_index = LiveIndex()
        self._existing = self._live_index.as_existing_entries
        self._removed_index = RemovedIndex(cache)
        self._step = _Step(0, EMPTY_STATE, {}, {})

    def trace_commit(
        self,
        commit: StepRow,
        parents: Sequence[State],
        blobs: Mapping[str, str],
        differences: Mapping[str, Difference],
    ) -> State:
        """Record what a commit did, and return the state after it.

        `blobs` has the commit's blob id for each path. `differences` compare each changed file with the first parent.
        """
        base, *merged_parents = parents or [EMPTY_STATE]
        step = self._step = _Step(commit.step, base, blobs, differences)
        self._live_index.switch_to(base)
        for old_wording in select_forgotten_wordings(step.outcomes):
            self._cache.add_forgotten(step.number, old_wording, step.outcomes[old_wording].reason)

        # A merge can bring in versions from another parent even for a file whose text did not change.
        files = self._files if merged_parents else differences
        removals: list[_Removal] = []
        additions: list[_Addition] = []
        for file in files:
            difference = differences.get(file, Difference())
            file_removals, file_additions = self._update_file(file, difference, base, merged_parents)
            removals += file_removals
            additions += file_additions

        if merged_parents:
            removals = self._removals_made_by_merge(removals)
            self._merge_duplicate_beliefs(parents, removals)

        for addition, version in self._trace_with_retractions(removals, additions):
            step.live[version.file][addition.key] = version
            step.added_versions.append(version)

        state = self._cache.save_state(step.number, base, blobs, step.live, step.added_versions, step.dropped_versions)
        self._live_index.advance_to(state, step.added_versions, step.dropped_versions)
        return state

    def _update_file(
        self, file: str, difference: Difference, base: State, merged_parents: Sequence[State]
    ) -> tuple[list[_Removal], list[_Addition]]:
        """Update one file's live versions, and return the removed and added entries that remain to be traced."""
        base_versions = base.live.get(file, {})
        versions = self._step.live[file] = base_versions.copy()

        removals = []
        for key, anchor in difference.removed:
            version = versions.pop(key)
            self._step.dropped_versions.append(version)
            removals.append(_Removal(version, _locate(key, file, anchor)))

        for parent in merged_parents:
            parent_versions = parent.live.get(file, base_versions)
            if parent_versions is base_versions:
                continue
            merged_keys = set(versions) | {entry.key for entry in difference.added}
            for key in sorted(parent_versions, key=lambda key: parent_versions[key].number):
                if key in merged_keys:
                    self._adopt_from_parent(key, parent_versions[key], versions)
                elif key not in base_versions:
                    removals.append(_Removal(parent_versions[key], _locate(key, file, anchor=None)))

        additions = [
            _Addition(key, _locate(key, file, anchor)) for key, anchor in difference.added if key not in versions
        ]
        return removals, additions

    # Merge commits

    def _adopt_from_parent(self, key: EntryKey, version: Version, versions: dict[EntryKey, Version]) -> None:
        """Make a merged parent's version live, unless the same entry is already live with an older origin."""
        step = self._step
        current = versions.get(key)
        if current:
            if current == version or self._time_of(current.first_seen_step) <= self._time_of(version.first_seen_step):
                return
            if current in step.added_versions:
                step.added_versions.remove(current)
            else:
                step.dropped_versions.append(current)
        versions[key] = version
        step.added_versions.append(version)

    def _removals_made_by_merge(self, removals: list[_Removal]) -> list[_Removal]:
        """Return the removals, except those of beliefs that one of the merged branches had changed or removed."""
        newest_by_id = {}
        for removal in sorted(removals, key=lambda removal: removal.version.number):
            newest_by_id[removal.version.belief_id] = removal

        live_ids = self._step.live_ids()
        return [
            removal
            for belief_id, removal in newest_by_id.items()
            if belief_id not in live_ids and not self._has_ended_after(removal.version)
        ]

    def _merge_duplicate_beliefs(self, parents: Sequence[State], removals: Sequence[_Removal]) -> None:
        """Where two branches added the same entry, record that one belief was merged into the other."""
        handled_ids = self._step.live_ids() | {removal.version.belief_id for removal in removals}
        for parent in parents:
            for file, parent_versions in parent.live.items():
                duplicates = [version for version in parent_versions.values() if version.belief_id not in handled_ids]
                for duplicate in sorted(duplicates):
                    kept = self._step.live.get(file, {}).get(duplicate.key)
                    if kept and not self._has_ended_after(duplicate):
                        self._record_end(duplicate, "merged", related=kept.belief_id)

    # Retractions: entries that quote a belief and say that it was false

    def _trace_with_retractions(
        self, removals: list[_Removal], additions: list[_Addition]
    ) -> list[tuple[_Addition, Version]]:
        """Trace the retractions first and separately, so that none is taken for a rewrite of the belief it quotes."""
        added_retractions = [addition for addition in additions if is_retraction(addition.entry.text)]
        if not added_retractions:
            return self._trace(removals, additions)
        removed_retractions = [removal for removal in removals if is_retraction(removal.entry.text)]
        traced_retractions = self._trace(removed_retractions, added_retractions)

        removals = [removal for removal in removals if removal not in removed_retractions]
        additions = [addition for addition in additions if addition not in added_retractions]
        for _, retraction in traced_retractions:
            if retraction.event not in ("added", "revived"):
                continue
            for retracted in self._find_retracted(retraction, [removal.version for removal in removals]):
                removals = [removal for removal in removals if removal.version != retracted]
                end = self._record_end(retracted, "retracted", related=retraction.belief_id)
                self._removed_index.add(end)
        return traced_retractions + self._trace(removals, additions)

    def _find_retracted(self, retraction: Version, removed_now: list[Version]) -> list[Version]:
        """Return the belief that a retraction is about or, if it quotes a whole list, the items of that list."""
        items = self._find_retracted_list_items(retraction, removed_now)
        if items:
            return items

        retracted_id = marks_of(retraction.text).retracted_id
        for version in removed_now:
            if version.belief_id == retracted_id:
                return [version]
        for version in removed_now:
            if retracts(retraction.text, version.as_entry):
                return [version]

        # The belief may have been removed in an earlier commit.
        if self._step.is_live(retracted_id):
            return []
        last_version = max(self._cache.select_versions("belief = ?", retracted_id), default=None)
        if last_version and last_version.event == "removed":
            return [last_version]
        return []

    def _find_retracted_list_items(self, retraction: Version, removed_now: list[Version]) -> list[Version]:
        """Return the items of a list that a retraction quotes: those removed now, or else those removed earlier."""
        items = [version for version in removed_now if retracts_list_of(retraction.text, version.as_entry)]
        if items:
            return items
        for version in self._removed_index:
            is_quoted = version.event == "removed" and retracts_list_of(retraction.text, version.as_entry)
            if is_quoted and not self._later_versions(version):
                items.append(version)
        return items

    # Added and removed entries

    def _trace(self, removals: list[_Removal], additions: list[_Addition]) -> list[tuple[_Addition, Version]]:
        """Record an event for each added and removed entry. Return each addition with its new version."""
        removed_entries = [removal.entry for removal in removals]
        added_entries = [addition.entry for addition in additions]
        links = link_entries(removed_entries, added_entries, self._existing, self._step.outcomes)

        sources_by_addition: dict[int, list[tuple[Version, Link]]] = defaultdict(list)
        for link in links:
            sources_by_addition[link.new].append((removals[link.old].version, link))

        # No two entries may get the same id. A rewritten entry has priority over one that was split off or revived.
        taken_ids = set()
        for sources in sources_by_addition.values():
            old, link = sources[0]
            if link.kind != "split":
                taken_ids.add(old.belief_id)

        traced = []
        for index, addition in enumerate(additions):
            if index in sources_by_addition:
                version = self._record_rewrite(addition, sources_by_addition[index], taken_ids)
            else:
                version = self._record_new_or_revived(addition, taken_ids)
            taken_ids.add(version.belief_id)
            traced.append((addition, version))

        linked_indexes = {link.old for link in links}
        for index, removal in enumerate(removals):
            if index not in linked_indexes:
                self._removed_index.add(self._record_end(removal.version, "removed"))
        return traced

    def _record_rewrite(self, addition: _Addition, sources: list[tuple[Version, Link]], taken_ids: set[str]) -> Version:
        """Record an entry that was written from removed ones. All sources after the first are merged into it."""
        old, first_link = sources[0]
        new = continue_belief(
            self._as_new_belief(addition),
            sources,
            self._lineage,
            is_split_off=first_link.kind == "split" and old.belief_id in taken_ids,
            is_old_section_gone=(old.file, old.headings) in self._step.removed_sections,
        )
        if (
            first_link.evidence
            and may_have_quoted(to_located_entry(old), addition.entry)
            and self._contains_statements(new.file)
        ):
            new = self._backdate_to_quoted_entry(new, addition.entry)

        for merged, link in sources[1:]:
            self._record_end(merged, "merged", evidence=link.evidence, related=old.belief_id)
        return self._record(new, previous=old)

    def _record_new_or_revived(self, addition: _Addition, taken_ids: set[str]) -> Version:
        """Record an entry that has no source in this commit. It is a new belief, or a removed one that is back."""
        analysis = analyze(addition.entry.text)
        new = self._as_new_belief(addition)
        candidates = self._find_ended_with_same_words(new) + self._removed_index.find_similar(analysis.words)

        for old in candidates:
            if not old.is_end or old.belief_id in taken_ids:
                continue
            if is_retraction(old.text) != is_retraction(new.text):
                continue
            rivals = [
                to_located_entry(candidate) for candidate in candidates if _is_rival(candidate, old, analysis.key)
            ]
            evidence = revival_evidence(to_located_entry(old), addition.entry, self._existing, rivals)
            if evidence is not None and not self._step.is_live(old.belief_id):
                return self._record(revive_belief(new, old, evidence), previous=old)

        new = self._backdate_to_copies(new, addition.entry, candidates)
        return self._record(new, previous=None)

    def _find_ended_with_same_words(self, new: Version) -> list[Version]:
        """Return a few removed entries that had the same words. Those with the same text and heading come first."""
        if not self._cache.may_contain(new.fingerprint):
            return []
        condition = """number IN (SELECT number FROM versions WHERE fingerprint = ? ORDER BY number DESC LIMIT ?)
            AND event IN ('removed', 'retracted', 'merged') ORDER BY number DESC"""
        versions = self._cache.select_versions(condition, new.fingerprint, _MAX_SAME_WORDS_VERSIONS)

        ended = [version for version in versions if version.is_end]
        headings = innermost_headings(new.headings)
        ended.sort(key=lambda version: (version.text != new.text, innermost_headings(version.headings) != headings))
        return ended[:_MAX_SAME_WORDS_CANDIDATES]

    def _backdate_to_quoted_entry(self, new: Version, entry: LocatedEntry) -> Version:
        """Give `new`, which was cut from a much longer entry, the dates of any older removed entry that it repeats."""
        for old in self._removed_index.find_similar(analyze(entry.text).words):
            if (
                old.file == new.file
                and strict_revival_evidence(to_located_entry(old), entry, self._existing) is not None
            ):
                new = backdate(new, old, self._lineage)
        return new

    def _backdate_to_copies(self, new: Version, entry: LocatedEntry, removed_candidates: Sequence[Version]) -> Version:
        """Give `new` the dates of the oldest entry, live or removed, that it repeats."""
        min_shared = min_words_shared_with_copy(entry.text)
        if not min_shared or not self._contains_statements(new.file):
            return new
        live_candidates = self._live_index.find_similar(analyze(entry.text).words, _MAX_LIVE_COPIES, min_shared)
        for old in (*live_candidates, *removed_candidates):
            has_same_dates = (old.first_seen_step, old.since_step) == (
                new.first_seen_step,
                new.since_step,
            )  # as with copies of one copy
            if not has_same_dates and is_repeat_of(to_located_entry(old), entry, self._existing):
                new = backdate(new, old, self._lineage)
        return new

    def _contains_statements(self, file: str) -> bool:
        """Return whether a repeated entry in this file is the same fact. A repeated task or payment is a new one."""
        return self._files[file].role in (MEMORY, NO_ROLE)

    # Writing and reading versions

    def _as_new_belief(self, addition: _Addition) -> Version:
        """Return the version that an added entry has if it continues no other entry."""
        text, section, copy_number = addition.key
        file = addition.entry.path
        path = self._path_of(file)
        analysis = analyze(text)
        seed = next_seed(self._cache, path, addition.key)
        belief_id = id_from_seed(seed)
        number = self._last_version_number + 1
        step = self._step.number
        return Version(
            number=number,
            step=step,
            belief_id=belief_id,
            event="added",
            file=file,
            path=path,
            section=encode_section(section),
            text=text,
            copy_number=copy_number,
            previous_number=None,
            first_seen_step=step,
            since_step=step,
            is_inferred=False,
            evidence="",
            related_id="",
            words=" ".join(sorted(analysis.words)),
            fingerprint=hash_text(analysis.fingerprint),
            is_killed=is_killed(text, section),
            first_number=number,
            seed=seed,
            alias=belief_id,
        )

    def _record(self, version: Version, previous: Version | None) -> Version:
        """Save a version under the next free number, and return it as saved."""
        self._last_version_number += 1
        version = version._replace(
            number=self._last_version_number,
            step=self._step.number,
            path=self._path_of(version.file),
            previous_number=previous.number if previous else None,
        )
        self._cache.add_version(version)
        return version

    def _record_end(self, last_version: Version, event: str, evidence: str = "", related: str = "") -> Version:
        """Record that a belief was removed, retracted or merged into another."""
        end = last_version._replace(event=event, evidence=evidence, related_id=related)
        return self._record(end, previous=last_version)

    def _path_of(self, file: str) -> str:
        """Return the path that a file, given by its newest path, has in this commit."""
        return self._files[file].path_in(self._step.blobs)

    def _get_version(self, number: int) -> Version:
        return self._cache.get_versions([number])[0]

    def _later_versions(self, version: Version) -> list[Version]:
        return self._cache.select_versions("belief = ? AND number > ?", version.belief_id, version.number)

    def _has_ended_after(self, version: Version) -> bool:
        return any(later.is_end for later in self._later_versions(version))

    def _time_of(self, step: int) -> tuple[float, int]:
        """Return a key that sorts steps by their commit's date."""
        return datetime.fromisoformat(self._cache.get_step(step).date).timestamp(), step


def _locate(key: EntryKey, file: str, anchor: EntryKey | None) -> LocatedEntry:
    text, section, _ = key
    return LocatedEntry(text, file, section, anchor)


def _is_rival(candidate: Version, old: Version, new_key: str) -> bool:
    """Return whether a new entry could be a revival of `candidate` just as well as of `old`.

    `new_key` is the name in front of the new entry's value, such as "price". An entry that had that key in the same
    section before `old` was added is only an earlier value, and not a rival.
    """
    if candidate.belief_id == old.belief_id:
        return False
    came_before_old = candidate.step <= old.first_seen_step and candidate.section == old.section
    is_earlier_value = came_before_old and new_key and new_key == analyze(candidate.text).key
    return not is_earlier_value
