"""Query the lineage of the notes: the versions that their entries have had, grouped into beliefs.

There may be thousands of notes. So, unlike for the memory files, a version is computed only when a query needs it.

A change is one entry that a commit added to a note or removed from it. A version has the number of the change that
made it. A step is the number of a commit.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property, lru_cache

from gitmemory.core.base.model import Progress
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.history.database import LineageDatabase, Version
from gitmemory.core.history.differences import FileReader, keys_of
from gitmemory.core.history.former_ids import AddedListItems
from gitmemory.core.history.ids import format_1_id, hash_entry, id_from_seed, is_full_id, is_id_prefix, make_seed
from gitmemory.core.history.lineage import Event, Lineage
from gitmemory.core.history.note_changes import NoteChange, NoteChanges
from gitmemory.core.history.note_versions import NoteVersions
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import labels_in
from gitmemory.core.markdown.limits import decode_leniently


class NoteLineage(Lineage):
    """The lineage of the notes up to one step."""

    def __init__(
        self,
        cache: LineageDatabase,
        step: int,
        changes: NoteChanges,
        blob_of: Callable[[str], str],
        read_blob: FileReader,
        progress: Progress | None,
    ) -> None:
        """`blob_of` takes the path of a note, and returns its blob id at this step."""
        super().__init__(cache, step, roles={})
        self.cache = cache
        self.changes = changes
        self.progress = progress
        self._blob_of = blob_of
        self.read_blob = read_blob
        self._versions = NoteVersions(cache, changes, step, self._time_of)
        self._line_numbers_in = lru_cache(maxsize=64)(self._load_line_numbers)
        self._versions_of = lru_cache(maxsize=4096)(self._follow_belief)

    # The entries that exist at this step

    def entries_with_versions(self, path: str, document: Document) -> list[tuple[Entry, Version]]:
        pairs = []
        for entry, key in zip(document.entries, keys_of(document, NOTES), strict=True):
            number = self._versions.latest_addition_of(path, key)
            if number:
                pairs.append((entry, self.version(number)))
        return pairs

    def live_version(self, belief: str) -> Version | None:
        for version in reversed(self.versions_of(belief)):
            if self.line_of(version):
                return version
        return None

    def line_of(self, version: Version) -> int | None:
        """Return the version's line number in its note, or None if it is not in the note at this step."""
        if version.is_end or self._versions.latest_addition_of(version.file, version.key) != version.number:
            return None
        return self._line_numbers_in(version.file).get(hash_entry(version.file, version.key))

    def _load_line_numbers(self, path: str) -> Mapping[int, int]:
        """Return the line number of each entry in a note, by the entry's hash."""
        blob = self._blob_of(path)
        saved_json = self._cache.fetch_value("SELECT lines FROM line_numbers WHERE path = ? AND blob = ?", path, blob)
        if saved_json:
            return dict(json.loads(saved_json))

        text = decode_leniently(self.read_blob(blob, path)) if blob else ""
        document = NOTES.read(text)
        keys = keys_of(document, NOTES)
        line_numbers = {hash_entry(path, key): entry.line for entry, key in zip(document.entries, keys, strict=True)}

        is_committed = blob.isalnum()  # an uncommitted note has a made-up blob id with a space in it
        if is_committed:
            lines_json = json.dumps(list(line_numbers.items()))
            self._cache.execute("REPLACE INTO line_numbers VALUES (?, ?, ?)", path, blob, lines_json)
        return line_numbers

    # Finding versions

    def version(self, number: int) -> Version:
        return self._versions.require(number)

    def get_versions(self, numbers: Iterable[int]) -> list[Version]:
        wanted_numbers = sorted(set(numbers))
        self._versions.preload(wanted_numbers)

        versions = []
        for done_count, number in enumerate(wanted_numbers, start=1):
            version = self._versions.get(number)
            if version:
                versions.append(version)
            if self.progress:
                self.progress(done_count, len(wanted_numbers))
        return versions

    def history(self, file: str | None = None) -> list[Version]:
        if file:
            return self._select_versions("path = ?", file)
        return self._select_versions("1")

    def latest_versions(self, count: int) -> tuple[list[Version], bool]:
        """Return the versions that the last `count` changes made, and whether there are earlier changes."""
        numbers = self._select_change_numbers("1")
        return self.get_versions(numbers[-count:]), len(numbers) > count

    def latest_version_with_text(self, text: str, path: str | None = None) -> Version | None:
        """Return the latest version with exactly this text, in one note or in any. Prefer one that is still there."""
        additions = []
        last_removal_by_entry = {}
        for change in self.changes.changes_with_text(text, self.step, path):
            if not change.is_addition:
                last_removal_by_entry[change.entry_hash] = change.number
            else:
                additions.append(change)
        if not additions:
            return None

        def sort_key(addition: NoteChange) -> tuple[bool, int]:
            is_still_there = addition.number > last_removal_by_entry.get(addition.entry_hash, 0)
            return is_still_there, addition.number

        return self.version(max(additions, key=sort_key).number)

    def ancestry(self, version: Version) -> list[Version]:
        """Return the versions of the same belief that lead up to this one, oldest first, including this one."""
        newest_first = [version]
        while version.previous_number:
            previous = self.version(version.previous_number)
            if previous.belief_id != version.belief_id:
                break
            newest_first.append(previous)
            version = previous
        return newest_first[::-1]

    def versions_of(self, belief: str) -> list[Version]:
        return list(self._versions_of(belief))

    def versions_of_each(self, beliefs: Collection[str]) -> list[list[Version]]:
        self.preload(beliefs)
        return super().versions_of_each(beliefs)

    def preload(self, beliefs: Iterable[str]) -> None:
        """Load the saved versions of these beliefs, which is much faster than loading each when it is needed."""
        query = "SELECT number FROM versions WHERE belief IN (SELECT value FROM json_each(?)) AND step <= ?"
        rows = self._cache.execute(query, json.dumps(list(beliefs)), self.step).fetchall()
        self._versions.preload(number for (number,) in rows)

    def _follow_belief(self, belief: str) -> list[Version]:
        number = self._find_known_version(belief) or self._additions_by_alias.get(belief)
        if not number:
            return []
        known_version = self.version(number)
        if known_version.belief_id != belief:  # that addition continues another belief, so its own id is not in use
            return []

        first_version = self.ancestry(known_version)[0]
        versions = [first_version]
        for version in versions:  # the list grows during the loop
            successors = self._versions.successors_of(version)
            versions += [later for later in successors if later.belief_id == belief and later not in versions]
        return sorted(versions)

    def versions_of_matching_beliefs(self, is_match: Callable[[str], bool], file: str | None) -> list[Version]:
        numbers = []
        for note_text in self.changes.iter_texts(0, self.changes.last_text_number(self.step)):
            if is_match(note_text.labelled_text):
                changes = self.changes.changes_with_text(note_text.text, self.step, file)
                numbers += [change.number for change in changes]

        versions = []
        for belief_id in {version.belief_id for version in self.get_versions(numbers)}:
            versions += [version for version in self.versions_of(belief_id) if file in (None, version.file)]
        return sorted(versions)

    def merged_into(self, belief: str) -> set[str]:
        ids = set()
        for version in self.versions_of(belief):
            if version.event != "merged" or version.is_end:
                continue
            for link in self._versions.links.links_of(version.number, version.text):
                part = self._versions.get(link.old)
                if part and part.related_id == belief:
                    ids.add(part.belief_id)
        return ids

    def events(self, versions: list[Version]) -> list[Event]:
        vars(self).pop("_forget_reasons", None)  # load them again, since more edits may have been parsed
        return super().events(versions)

    def _select_versions(self, condition: str, *values: object) -> list[Version]:
        """Return the versions from the edits that satisfy an SQL condition, which may use only `step` and `path`."""
        return self.get_versions(self._select_change_numbers(condition, *values))

    def _select_change_numbers(self, condition: str, *values: object) -> list[int]:
        edits = self.changes.select_edits(f"step <= ? AND {condition}", self.step, *values)
        return [number for edit in edits for number in edit.change_numbers]

    def _path_at(self, version: Version, step: int) -> str:
        for ancestor in self.ancestry(version):
            if ancestor.step == step:
                return ancestor.path
        return version.path

    def _time_of(self, step: int) -> tuple[float, int]:
        """Return a key that sorts steps by their commit's date."""
        return datetime.fromisoformat(self.moment(step).date).timestamp(), step

    # Finding beliefs by id

    def find_ids(self, name: str) -> list[str]:
        prefix = name.strip().lower()
        if not is_id_prefix(prefix):
            return []
        if self._find_known_version(prefix):
            return [prefix]

        numbers = [number for alias, number in self._additions_by_alias.items() if alias.startswith(prefix)]
        versions = self.get_versions(numbers) or self._find_by_format_1_id(prefix)
        # A belief whose real id matches wins over one that only has a matching alternative id.
        exact_matches = [version for version in versions if version.belief_id == version.alias]
        return sorted({version.belief_id for version in exact_matches or versions})

    def find_by_full_id(self, full_id: str) -> str:
        """Return the id of the belief that has this id or alias, or "". This is fast even for an unknown id."""
        number = self._find_known_version(full_id) or self._additions_by_alias.get(full_id)
        return self.version(number).belief_id if number else ""

    def _find_known_version(self, belief_id: str) -> int:
        """Return the number of any version of this belief that has already been computed, or 0."""
        if belief_id in self._versions.known_number_by_id:
            return self._versions.known_number_by_id[belief_id]
        query = "SELECT number FROM versions WHERE belief = ? AND step <= ?"
        return self._cache.fetch_value(query, belief_id, self.step) or 0

    @cached_property
    def _additions_by_alias(self) -> dict[str, int]:
        """The number of each addition, by the id that the added entry has if it starts a belief."""
        numbers_by_alias = {}
        times_added: Counter[int] = Counter()
        for number, id_hash in self.changes.all_additions(self.step):
            alias = id_from_seed(make_seed(id_hash, times_added[id_hash]))
            numbers_by_alias[alias] = number
            times_added[id_hash] += 1
        return numbers_by_alias

    def _find_by_format_1_id(self, old_id: str) -> list[Version]:
        if not is_full_id(old_id):
            return []
        numbers = []
        for edit in self.changes.select_edits("step <= ?", self.step):
            date = self.moment(edit.step).date
            for key, number in self.changes.added_keys(edit).items():
                if format_1_id(date, edit.path, key) == old_id:
                    numbers.append(number)
        return self.get_versions(numbers)

    def _added_list_items(self, read_blob: FileReader) -> Iterator[AddedListItems]:
        for edit in self.changes.select_edits("step <= ?", self.step):
            version_numbers = {}
            for key, number in self.changes.added_keys(edit).items():
                _, section, _ = key
                if labels_in(section):
                    version_numbers[key] = number
            if version_numbers:
                new_blob = json.loads(edit.blobs)[-1]
                file_text = decode_leniently(read_blob(new_blob, edit.path))
                yield AddedListItems(edit.path, self.moment(edit.step).date, file_text, version_numbers)
