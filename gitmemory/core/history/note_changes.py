"""Record which entries each commit added to and removed from each note.

The first pass over the notes only lists the edits. An edit is parsed when a query first needs it. Which new entry
continues which old one is worked out later still, and only for the entries that the query needs.

- An edit is what one commit did to one note.
- A change is one entry that an edit added or removed.
- A step is the number of a commit in the lineage cache.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from gitmemory.core.base.cache import DamagedCacheError, hash_text
from gitmemory.core.base.model import Progress
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.history.database import EntryKey, LineageDatabase
from gitmemory.core.history.differences import BlobPair, Difference, FileReader, make_differ
from gitmemory.core.history.ids import compute_entry_hashes
from gitmemory.core.markdown.declarations import select_forgotten_wordings
from gitmemory.core.markdown.labels import decode_section, encode_section, format_labels, with_label

_INDEX_BITS = 20  # the low bits of a change's number are its index in its edit; the high bits are the edit's number
_UNUSED_HASH_BITS = 16  # without these, SQLite stores a text's hash in six bytes
_MAX_EDITS_OF_SHORT_PASS = 20
_SCHEMA = (
    # The counts are NULL until the edit is parsed.
    """CREATE TABLE IF NOT EXISTS edits (
        number INTEGER PRIMARY KEY, step INTEGER, path TEXT, blobs TEXT,
        added_count INTEGER, removed_count INTEGER, links TEXT)""",
    "CREATE INDEX IF NOT EXISTS edits_by_step ON edits (step)",
    "CREATE INDEX IF NOT EXISTS unparsed_edits ON edits (path, step) WHERE added_count IS NULL",
    """CREATE TABLE IF NOT EXISTS changes (
        text_hash INTEGER, number INTEGER, entry_hash INTEGER, id_hash INTEGER, PRIMARY KEY (text_hash, number))
        WITHOUT ROWID""",
    # One row is a compressed batch of the texts that were new in one edit. `last` is the number of its last text.
    "CREATE TABLE IF NOT EXISTS texts (last INTEGER PRIMARY KEY, edit INTEGER, packed BLOB)",
    "CREATE INDEX IF NOT EXISTS texts_by_edit ON texts (edit)",
    # The edits whose new texts are in that table. They are added in order.
    "CREATE TABLE IF NOT EXISTS numbered_edits (number INTEGER PRIMARY KEY)",
    # The removals that made no version, because an added entry continues the removed one.
    "CREATE TABLE IF NOT EXISTS continued_removals (number INTEGER PRIMARY KEY)",
    "CREATE TABLE IF NOT EXISTS line_numbers (path TEXT PRIMARY KEY, blob TEXT, lines TEXT)",
    # One row, with the step up to which all edits are recorded.
    "CREATE TABLE IF NOT EXISTS progress (step INTEGER)",
    """CREATE TRIGGER IF NOT EXISTS rewind_progress AFTER DELETE ON steps
        BEGIN UPDATE progress SET step = min(step, old.step - 1); END""",
)

_Item = TypeVar("_Item")


class NoteEdit(NamedTuple):
    """What one commit did to one note."""

    number: int
    step: int
    path: str
    blobs: str  # a JSON list: the note's blob id in each parent, and then the new one; "" for no file
    added_count: int
    removed_count: int

    @property
    def change_numbers(self) -> range:
        """The numbers of its changes: first the added entries, then the removed ones."""
        start = self.number << _INDEX_BITS
        return range(start, start + self.added_count + self.removed_count)

    def is_addition(self, change_number: int) -> bool:
        return change_number < (self.number << _INDEX_BITS) + self.added_count


class NoteChange(NamedTuple):
    """One entry that was added to a note, or removed from it."""

    number: int
    entry_hash: int  # identifies the entry by its path, headings and text
    id_hash: int  # the variant of that hash from which the entry's id is computed
    edit: NoteEdit

    @property
    def is_addition(self) -> bool:
        return self.edit.is_addition(self.number)


class NoteText(NamedTuple):
    """An entry's text, and where it was written."""

    number: int  # distinct texts are numbered from 1 in the order of writing; 0 if that was not worked out
    change_number: int  # the number of the change that had it
    step: int
    path: str
    section: str
    text: str

    @property
    def labelled_text(self) -> str:
        """The text, after the line that introduces its list if there is one."""
        label = format_labels(decode_section(self.section))
        return with_label(label, self.text)


class NoteChanges:
    """The tables of edits, changes and texts in the notes' cache."""

    def __init__(self, cache: LineageDatabase, read_blob: FileReader, progress: Progress | None) -> None:
        self._cache = cache
        self._progress = progress
        self._differ = make_differ(read_blob)
        self.get_edit = lru_cache(maxsize=None)(self._load_edit)
        self._get_difference = lru_cache(maxsize=512)(self._compute_difference)
        self._get_batch = lru_cache(maxsize=64)(self._load_batch)
        self._known_changes = lru_cache(maxsize=4096)(self._load_known_changes)
        self._parse_once = lru_cache(maxsize=None)(self._parse_edits)
        for statement in _SCHEMA:
            cache.execute(statement)

    # Writing

    def delete_stale_edits(self) -> int:
        """Delete the edits that are uncommitted or no longer in the history. Return the last fully recorded step."""
        cache = self._cache
        recorded_step = int(cache.fetch_value("SELECT step FROM progress") or 0)
        first_stale_edit = cache.fetch_value("SELECT min(number) FROM edits WHERE step > ?", recorded_step)
        if first_stale_edit:
            cache.execute("DELETE FROM edits WHERE number >= ?", first_stale_edit)
            cache.execute("DELETE FROM texts WHERE edit >= ?", first_stale_edit)
            cache.execute("DELETE FROM numbered_edits WHERE number >= ?", first_stale_edit)
            first_stale_change = first_stale_edit << _INDEX_BITS
            for table in ("changes", "continued_removals", "versions"):
                cache.execute(f"DELETE FROM {table} WHERE number >= ?", first_stale_change)
            cache.execute("DELETE FROM forgotten WHERE step > ?", recorded_step)
        return recorded_step

    def mark_recorded_up_to(self, step: int) -> None:
        self._cache.execute("DELETE FROM progress")
        self._cache.execute("INSERT INTO progress VALUES (?)", step)

    def add_edits(self, edits: Iterable[tuple[int, str, Sequence[str]]]) -> None:
        """List edits, oldest first. Each has a step, a path, and blob ids: one for each parent, and the new one."""
        rows = [(step, path, json.dumps(blobs)) for step, path, blobs in edits]
        self._cache.connection.executemany("INSERT INTO edits (step, path, blobs) VALUES (?, ?, ?)", rows)

    def save_links(self, edit: NoteEdit, links: object) -> None:
        self._cache.execute("UPDATE edits SET links = ? WHERE number = ?", json.dumps(links), edit.number)

    def with_progress(self, items: Sequence[_Item]) -> Iterator[_Item]:
        """Yield the items of a long pass. Between two of them, report the progress, and save it now and then."""
        for done_count, item in enumerate(items, start=1):
            yield item
            if self._progress and len(items) > _MAX_EDITS_OF_SHORT_PASS:
                self._progress(done_count, len(items))
            if self._cache.is_time_to_save:
                self._cache.save_progress()

    def _parse_edits(self, condition: str, *values: object) -> None:
        """Record the changes of the edits that satisfy an SQL condition, unless that was done before."""
        query = f"SELECT number, step, path, blobs FROM edits WHERE added_count IS NULL AND {condition}"
        for row in self.with_progress(sorted(self._cache.execute(query, *values))):
            self._parse_edit(*row)

    def _parse_edit(self, edit_number: int, step: int, path: str, blobs_json: str) -> None:
        difference = self._get_difference(blobs_json, path)
        statement = "UPDATE edits SET added_count = ?, removed_count = ? WHERE number = ?"
        self._cache.execute(statement, len(difference.added), len(difference.removed), edit_number)

        rows = [
            (_hash_text(key[0]), number, *compute_entry_hashes(path, key))
            for number, key in _number_changes(edit_number, difference)
        ]
        self._cache.connection.executemany("INSERT INTO changes VALUES (?, ?, ?, ?)", rows)
        self._known_changes.cache_clear()

        for old_wording in select_forgotten_wordings(difference.outcomes):
            self._cache.add_forgotten(step, old_wording, difference.outcomes[old_wording].reason)

    def _number_texts(self, last_edit: int) -> None:
        """Parse every edit up to this one, and store the texts that were new in each."""
        cache = self._cache
        last_numbered = cache.fetch_value("SELECT max(number) FROM numbered_edits") or 0
        query = "SELECT number, step, path, blobs, added_count FROM edits WHERE number > ? AND number <= ?"
        edits = sorted(cache.execute(query, last_numbered, last_edit))

        known_hashes: set[int] = set()
        is_long_pass = len(edits) > _MAX_EDITS_OF_SHORT_PASS
        if is_long_pass:  # load them all, which saves a query for each edit
            query = "SELECT text_hash FROM changes WHERE number < ?"
            known_hashes = {text_hash for (text_hash,) in cache.execute(query, edits[0][0] << _INDEX_BITS)}

        for edit_number, step, path, blobs_json, added_count in self.with_progress(edits):
            if added_count is None:
                self._parse_edit(edit_number, step, path, blobs_json)
            changes = list(_number_changes(edit_number, self._get_difference(blobs_json, path)))
            text_hashes = [_hash_text(text) for _, (text, _, _) in changes]
            if not is_long_pass:
                known_hashes = self._select_known_hashes(text_hashes, edit_number)

            new_texts = []
            for (number, (text, section, _)), text_hash in zip(changes, text_hashes, strict=True):
                if text_hash not in known_hashes:
                    known_hashes.add(text_hash)
                    new_texts.append((number, encode_section(section), text))
            if new_texts:
                self._add_batch(edit_number, new_texts)
            cache.execute("INSERT INTO numbered_edits VALUES (?)", edit_number)

    def _add_batch(self, edit_number: int, texts: list[tuple[int, str, str]]) -> None:
        earlier_count = self._cache.fetch_value("SELECT max(last) FROM texts") or 0
        packed = zlib.compress(json.dumps(texts, ensure_ascii=False).encode(), level=zlib.Z_BEST_SPEED)
        self._cache.execute("INSERT INTO texts VALUES (?, ?, ?)", earlier_count + len(texts), edit_number, packed)

    def _select_known_hashes(self, text_hashes: list[int], edit_number: int) -> set[int]:
        """Return those of the hashes whose texts were written before this edit."""
        query = "SELECT text_hash FROM changes WHERE text_hash IN (SELECT value FROM json_each(?)) AND number < ?"
        rows = self._cache.execute(query, json.dumps(text_hashes), edit_number << _INDEX_BITS)
        return {text_hash for (text_hash,) in rows}

    # Reading edits

    def select_edits(self, condition: str, *values: object) -> list[NoteEdit]:
        """Return the edits that satisfy an SQL condition, oldest first. This parses them."""
        self._parse_edits(condition, *values)
        query = f"SELECT number, step, path, blobs, added_count, removed_count FROM edits WHERE {condition}"
        return sorted(NoteEdit._make(row) for row in self._cache.execute(query, *values))

    def last_edit_number(self, step: int) -> int:
        """Return the number of the last edit up to this step, or 0."""
        query = "SELECT number FROM edits WHERE step <= ? ORDER BY step DESC, number DESC"
        return self._cache.fetch_value(query, step) or 0

    def edit_of(self, change_number: int) -> NoteEdit:
        return self.get_edit(change_number >> _INDEX_BITS)

    def load_links(self, edit: NoteEdit) -> Any:
        """Return what `save_links` stored for this edit, or None."""
        links_json = self._cache.fetch_value("SELECT links FROM edits WHERE number = ?", edit.number)
        return json.loads(links_json) if links_json else None

    def difference_of(self, edit: NoteEdit) -> Difference:
        return self._get_difference(edit.blobs, edit.path)

    def added_keys(self, edit: NoteEdit) -> dict[EntryKey, int]:
        """Return the key of each entry that an edit added, with the number of that change."""
        added = self.difference_of(edit).added
        return {entry.key: number for entry, number in zip(added, edit.change_numbers, strict=False)}

    def added_texts(self, edit: NoteEdit) -> list[NoteText]:
        """Return the entries that an edit added, in order."""
        return [
            NoteText(0, number, edit.step, edit.path, encode_section(section), text)
            for (text, section, _), number in self.added_keys(edit).items()
        ]

    def keys_before(self, edit: NoteEdit) -> list[EntryKey]:
        """Return the keys of all the entries that the note had in the commit's first parent."""
        old_blob = json.loads(edit.blobs)[0]
        difference_from_empty = self._differ(BlobPair("", old_blob, NOTES.name, edit.path))
        return [entry.key for entry in difference_from_empty.added]

    def _load_edit(self, number: int) -> NoteEdit:
        edits = self.select_edits("number = ?", number)
        if not edits:
            raise DamagedCacheError("an edit is missing")
        return edits[0]

    def _compute_difference(self, blobs_json: str, path: str) -> Difference:
        """Compare a note with its parents. For a merge commit, keep only what differs from every parent."""
        first_parent_blob, *other_parent_blobs, new_blob = json.loads(blobs_json)
        difference = self._differ(BlobPair(first_parent_blob, new_blob, NOTES.name, path))
        for parent_blob in other_parent_blobs:
            from_parent = self._differ(BlobPair(parent_blob, new_blob, NOTES.name, path))
            added_keys = {entry.key for entry in from_parent.added}
            removed_keys = {entry.key for entry in from_parent.removed}
            removed = [entry for entry in difference.removed if entry.key in removed_keys]
            added = [entry for entry in difference.added if entry.key in added_keys]
            difference = Difference(
                removed, added, difference.removed_sections, difference.outcomes, difference.is_old_unreadable
            )
        return difference

    # Reading changes

    def key_of(self, change_number: int) -> EntryKey:
        """Return the key of the entry that a change added or removed."""
        edit = self.edit_of(change_number)
        difference = self.difference_of(edit)
        index = change_number - edit.change_numbers.start
        if index < edit.added_count:
            return difference.added[index].key
        return difference.removed[index - edit.added_count].key

    def changes_with_text(self, text: str, last_step: int, path: str | None = None) -> list[NoteChange]:
        """Return every addition and removal of this text up to a step, in one note or in any, oldest first."""
        if path is None:
            self._parse_once("step <= ?", last_step)
        else:
            self._parse_once("step <= ? AND path = ?", last_step, path)
        changes = self._known_changes(text)
        return [change for change in changes if change.edit.step <= last_step and path in (None, change.edit.path)]

    def changes_in_commit(self, text: str, step: int) -> list[NoteChange]:
        """Return one commit's additions and removals of this text, in all notes. Return [] if it has no removal."""
        self._parse_once("step = ? AND json_extract(blobs, '$[0]') != ''", step)  # a new note removes nothing
        if all(change.is_addition or change.edit.step != step for change in self._known_changes(text)):
            return []
        self._parse_once("step = ?", step)
        return [change for change in self._known_changes(text) if change.edit.step == step]

    def _load_known_changes(self, text: str) -> list[NoteChange]:
        """Return the changes of this text in the edits that have been parsed so far."""
        query = "SELECT number, entry_hash, id_hash FROM changes WHERE text_hash = ?"
        rows = self._cache.execute(query, _hash_text(text)).fetchall()
        return [NoteChange(number, entry_hash, id_hash, self.edit_of(number)) for number, entry_hash, id_hash in rows]

    def all_additions(self, last_step: int) -> list[tuple[int, int]]:
        """Return (change number, id hash) for every entry that was added up to a step, oldest first."""
        self._parse_once("step <= ?", last_step)
        query = f"""SELECT changes.number, id_hash FROM changes
            JOIN edits ON edits.number = changes.number >> {_INDEX_BITS}
            WHERE changes.number % {2**_INDEX_BITS} < added_count AND step <= ? ORDER BY changes.number"""
        return self._cache.execute(query, last_step).fetchall()

    # Reading texts

    def iter_texts(self, after: int, last: int) -> Iterator[NoteText]:
        """Yield the texts with a number above `after`, up to and including `last`."""
        while after < last:
            batch = self._batch_containing(after + 1)
            for text in batch:
                if after < text.number <= last:
                    yield text
            after = batch[-1].number

    def get_texts(self, numbers: Iterable[int]) -> list[NoteText]:
        """Return the texts with these numbers, oldest first."""
        texts = []
        for number in sorted(numbers):
            batch = self._batch_containing(number)
            texts.append(batch[number - batch[0].number])
        return texts

    def last_text_number(self, step: int) -> int:
        """Return the number of the last text that was written up to this step, or 0. This parses every edit."""
        last_edit = self.last_edit_number(step)
        self._number_texts(last_edit)
        return self._cache.fetch_value("SELECT last FROM texts WHERE edit <= ? ORDER BY edit DESC", last_edit) or 0

    def _batch_containing(self, text_number: int) -> list[NoteText]:
        query = "SELECT min(last) FROM texts WHERE last >= ?"
        last_number = self._cache.fetch_value(query, text_number)
        if last_number is None:  # the number may come from the search index, which can outlive this cache
            self._number_texts(self.last_edit_number(self._cache.last_step()))
            last_number = self._cache.fetch_value(query, text_number)
        if last_number is None:
            raise DamagedCacheError("a text is missing")
        return self._get_batch(last_number)

    def _load_batch(self, last_number: int) -> list[NoteText]:
        row = self._cache.execute("SELECT edit, packed FROM texts WHERE last = ?", last_number).fetchone()
        try:
            edit_number, packed = row
            stored_texts = json.loads(zlib.decompress(packed))
        except (TypeError, zlib.error):
            raise DamagedCacheError("a text is missing") from None

        edit = self.get_edit(edit_number)
        first_number = last_number - len(stored_texts) + 1
        return [
            NoteText(number, change_number, edit.step, edit.path, section, text)
            for number, (change_number, section, text) in enumerate(stored_texts, start=first_number)
        ]


def _number_changes(edit_number: int, difference: Difference) -> Iterator[tuple[int, EntryKey]]:
    keys = [entry.key for entry in (*difference.added, *difference.removed)]
    return enumerate(keys, start=edit_number << _INDEX_BITS)


def _hash_text(text: str) -> int:
    return hash_text(text) >> _UNUSED_HASH_BITS
