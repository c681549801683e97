"""Compute the versions of the notes' entries on demand, and cache them.

A change is one entry that a commit added to a note or removed from it. Each change has a number, and makes at most one
version, which gets the same number:

- An addition makes a version that starts a belief, or continues the belief of a removed entry.
- A removal makes a version that ends a belief. If an added entry continues that belief, it makes no version.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from gitmemory.core.base.cache import DamagedCacheError
from gitmemory.core.history.database import EntryKey, LineageDatabase, Version
from gitmemory.core.history.ids import compute_entry_hashes, hash_entry, id_from_seed, make_seed
from gitmemory.core.history.inheritance import LineageSoFar, continue_belief, revive_belief
from gitmemory.core.history.note_changes import NoteChange, NoteChanges
from gitmemory.core.history.note_links import NoteLinks
from gitmemory.core.markdown.labels import encode_section

# For one query. Saving the versions of all notes would make the cache several times as large as the notes.
_MAX_SAVED_VERSIONS = 10_000


class NoteVersions:
    """The versions of the notes' entries up to one step (a numbered commit)."""

    def __init__(
        self, cache: LineageDatabase, changes: NoteChanges, step: int, time_of: Callable[[int], tuple[float, int]]
    ) -> None:
        """`time_of` takes a step, and returns a key that sorts steps by date."""
        self._cache = cache
        self._changes = changes
        self._step = step
        self._lineage = LineageSoFar(self.require, time_of)

        self._get_change = lru_cache(maxsize=256)(self._load_change)
        self._dependencies_of = lru_cache(maxsize=256)(self._find_dependencies)
        self.links = NoteLinks(changes)

        self._versions: dict[int, Version | None] = {}  # by number; None for a change that makes no version
        self._looked_up: set[int] = set()  # the numbers that the database has been asked for
        self._computed_count = 0
        self.known_number_by_id: dict[str, int] = {}  # one version of each belief that has been seen so far

    def get(self, number: int) -> Version | None:
        """Return the version that a change made, or None if it made none."""
        # A version may depend on a chain of earlier ones that is too long for recursion, so use a stack.
        stack = [number]
        while stack:
            current = stack[-1]
            if current not in self._versions and current not in self._looked_up:
                self.preload([current])
            if current in self._versions:
                stack.pop()
                continue

            missing = [needed for needed in self._dependencies_of(current) if needed not in self._versions]
            if missing:
                stack += missing
            else:
                version = self._compute(current)
                self._remember(current, version)
                self._save(current, version)
        return self._versions[number]

    def require(self, number: int) -> Version:
        """Return the version of a change that is known to have made one."""
        version = self.get(number)
        if not version:
            raise DamagedCacheError("a version is missing")
        return version

    def preload(self, numbers: Iterable[int]) -> None:
        """Load those of these versions that an earlier query saved in the database."""
        unknown = [number for number in numbers if number not in self._versions]
        for version in self._cache.get_versions(unknown):
            self._remember(version.number, version)
        query = "SELECT number FROM continued_removals WHERE number IN (SELECT value FROM json_each(?))"
        for (number,) in self._cache.execute(query, json.dumps(unknown)):
            self._remember(number, None)
        self._looked_up.update(unknown)

    def latest_addition_of(self, path: str, key: EntryKey) -> int:
        """Return the number of the change that most recently put this entry into the note, or 0 if none did."""
        return _find_latest_addition(self._changes_of_entry(path, key, self._step))

    def successors_of(self, version: Version) -> list[Version]:
        """Return the versions that directly follow this one. After a split, there are several."""
        if version.is_end:
            revival = self._find_revival(version)
            return [revival] if revival else []

        changes = self._changes_of_entry(version.file, version.key, self._step)
        numbers = []
        for change in changes:
            is_later_removal = not change.is_addition and change.number > version.number
            if is_later_removal and _find_latest_addition(changes, before=change.number) == version.number:
                numbers.append(change.number)
                numbers += [link.new for link in self.links.links_of(change.number, version.text)]
        successors = [self.get(number) for number in numbers]
        return [successor for successor in successors if successor]

    def _find_revival(self, end: Version) -> Version | None:
        """Return the version that added a removed entry to its note again, if there is one."""
        for change in self._changes.changes_with_text(end.text, self._step, end.file):
            if change.number > end.number and change.is_addition:
                version = self.get(change.number)
                return version if version and version.previous_number == end.number else None
        return None

    def _remember(self, number: int, version: Version | None) -> None:
        self._versions[number] = version
        if version:
            self.known_number_by_id[version.belief_id] = number

    def _save(self, number: int, version: Version | None) -> None:
        self._computed_count += 1
        if not version:
            self._cache.execute("INSERT INTO continued_removals VALUES (?)", number)
        elif self._computed_count <= _MAX_SAVED_VERSIONS:
            self._cache.add_version(version)

    # Computing a version

    def _find_dependencies(self, number: int) -> list[int]:
        """Return the numbers of the versions that a change's version is computed from."""
        change, (text, _, _) = self._get_change(number)
        links = self.links.links_of(number, text)

        if change.is_addition:
            if links:
                return [self._addition_undone_by(link.old) for link in links]
            revived_removal = self._removal_undone_by(change, text)
            return [revived_removal] if revived_removal else []

        if not links:
            return [self._addition_undone_by(number)]
        # An added entry takes its id from its first link. If none takes this entry's id, it was merged into another.
        is_continued = any(self.links.links_of(link.new, text)[0].old == number for link in links)
        if is_continued:
            return []
        return [self._addition_undone_by(number), links[0].new]

    def _compute(self, number: int) -> Version | None:
        change, key = self._get_change(number)
        dependencies = [self.require(needed) for needed in self._dependencies_of(number)]
        if change.is_addition:
            return self._compute_addition(change, key, dependencies)
        if not dependencies:
            return None
        return self._compute_end(change, key, dependencies)

    def _compute_end(self, removal: NoteChange, key: EntryKey, dependencies: Sequence[Version]) -> Version:
        """Return the version that ends a belief. It depends on the removed version, and on any that absorbed it."""
        old, *merged_into = dependencies
        end = old._replace(number=removal.number, step=removal.edit.step, previous_number=old.number)
        if not merged_into:
            return end._replace(event="removed", evidence="", related_id="")
        text, _, _ = key
        link = self.links.links_of(removal.number, text)[0]
        return end._replace(event="merged", evidence=link.evidence, related_id=merged_into[0].belief_id)

    def _compute_addition(self, addition: NoteChange, key: EntryKey, sources: Sequence[Version]) -> Version:
        """Return the version of an added entry. `sources` are the old versions that it was written from."""
        text, _, _ = key
        new = self._as_new_belief(addition, key)
        links = self.links.links_of(addition.number, text)
        if not links:
            return revive_belief(new, sources[0], evidence="") if sources else new

        old = sources[0]
        is_split_off = self._addition_that_keeps_id(links[0].old, text) != addition.number
        is_old_section_gone = (
            old.file == new.file and old.headings in self._changes.difference_of(addition.edit).removed_sections
        )
        linked_sources = list(zip(sources, links, strict=True))
        return continue_belief(new, linked_sources, self._lineage, is_split_off, is_old_section_gone)

    def _addition_that_keeps_id(self, removal_number: int, text: str) -> int:
        """Return which of the entries that were written from a removed one keeps its id.

        Only an entry whose first link is to the removed one can. A rewrite wins over a split, and then the first wins.
        """
        candidates = [
            link for link in self.links.links_of(removal_number, text) if self.links.links_of(link.new, text)[0] == link
        ]
        winner = min(candidates, key=lambda link: (link.kind == "split", link.new))
        return winner.new

    def _as_new_belief(self, addition: NoteChange, key: EntryKey) -> Version:
        """Return the version that an added entry has if it continues no other entry."""
        text, section, copy_number = key
        edit = addition.edit
        earlier_additions = [
            change
            for change in self._changes.changes_with_text(text, edit.step, edit.path)
            if change.is_addition and change.id_hash == addition.id_hash and change.number < addition.number
        ]
        seed = make_seed(addition.id_hash, len(earlier_additions))
        belief_id = id_from_seed(seed)
        return Version(
            number=addition.number,
            step=edit.step,
            belief_id=belief_id,
            event="added",
            file=edit.path,
            path=edit.path,
            section=encode_section(section),
            text=text,
            copy_number=copy_number,
            previous_number=None,
            first_seen_step=edit.step,
            since_step=edit.step,
            is_inferred=False,
            evidence="",
            related_id="",
            words="",  # this and the next two fields are not used for notes
            fingerprint=0,
            is_killed=False,
            first_number=addition.number,
            seed=seed,
            alias=belief_id,
        )

    # Finding changes

    def _removal_undone_by(self, addition: NoteChange, text: str) -> int:
        """Return the number of the removal that an addition undoes, or 0.

        That is the previous change to the same text in the same note, if it was a removal that nothing continues.
        """
        for change in reversed(self._changes.changes_with_text(text, addition.edit.step, addition.edit.path)):
            if change.number < addition.number:
                if change.is_addition or self.links.links_of(change.number, text):
                    return 0
                return change.number
        return 0

    def _addition_undone_by(self, removal_number: int) -> int:
        """Return the number of the change that had added the entry which this change removes."""
        removal, key = self._get_change(removal_number)
        changes = self._changes_of_entry(removal.edit.path, key, removal.edit.step)
        addition_number = _find_latest_addition(changes, before=removal_number)
        if not addition_number:
            raise DamagedCacheError("an entry was removed that was never added")
        return addition_number

    def _changes_of_entry(self, path: str, key: EntryKey, last_step: int) -> list[NoteChange]:
        """Return the additions and removals of one text in one section of one note, oldest first."""
        text, _, _ = key
        entry_hash = hash_entry(path, key)
        changes = self._changes.changes_with_text(text, last_step, path)
        return [change for change in changes if change.entry_hash == entry_hash]

    def _load_change(self, number: int) -> tuple[NoteChange, EntryKey]:
        edit = self._changes.edit_of(number)
        key = self._changes.key_of(number)
        change = NoteChange(number, *compute_entry_hashes(edit.path, key), edit)
        return change, key


def _find_latest_addition(changes: Sequence[NoteChange], before: int | None = None) -> int:
    """Return the number of the latest addition among one entry's changes, or 0 if there is none.

    With `before`, ignore that change and all later ones. If two branches both added the entry, with no removal in
    between, the first addition counts.
    """
    latest = 0
    is_present = False
    for change in changes:
        if before is not None and change.number >= before:
            break
        if change.is_addition and not is_present:
            latest = change.number
        is_present = change.is_addition
    return latest
