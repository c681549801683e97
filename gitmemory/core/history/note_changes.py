"""Record which entries each commit added to and removed from each note.

This is all that the first pass over the notes does. Which new entry continues which old one is worked out later, and
only for the entries that a query needs.

- An edit is what one commit did to one note.
- A change is one entry that an edit added or removed.
- A step is the number of a commit in the lineage cache.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from gitmemory.core.base.cache import DamagedCacheError, hash_text
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.history.database import EntryKey, LineageDatabase
from gitmemory.core.history.differences import BlobPair, Difference, FileReader, make_differ
from gitmemory.core.history.ids import hash_entry, hash_entry_for_id
from gitmemory.core.markdown.declarations import select_forgotten_wordings
from gitmemory.core.markdown.labels import decode_section, encode_section, format_labels, with_label

_INDEX_BITS = 20  # the low bits of a change's number are its index in its edit; the high bits are the edit's number
_UNUSED_HASH_BITS = 16  # without these, SQLite stores a text's hash in six bytes
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS edits (
        number INTEGER PRIMARY KEY, step INTEGER, path TEXT, blobs TEXT,
        added_count INTEGER, removed_count INTEGER, links TEXT)""",
    "CREATE INDEX IF NOT EXISTS edits_by_step ON edits (step)",
    """CREATE TABLE IF NOT EXISTS changes (
        text_hash INTEGER, number INTEGER, entry_hash INTEGER, id_hash INTEGER, PRIMARY KEY (text_hash, number))
        WITHOUT ROWID""",
    # One row is a compressed batch of the texts that were new in one edit. `last` is the number of its last text.
    "CREATE TABLE IF NOT EXISTS texts (last INTEGER PRIMARY KEY, edit INTEGER, packed BLOB)",
    "CREATE INDEX IF NOT EXISTS texts_by_edit ON texts (edit)",
    # The removals that made no version, because an added entry continues the removed one.
    "CREATE TABLE IF NOT EXISTS continued_removals (number INTEGER PRIMARY KEY)",
    "CREATE TABLE IF NOT EXISTS line_numbers (path TEXT PRIMARY KEY, blob TEXT, lines TEXT)",
    # One row, with the step up to which all edits are recorded.
    "CREATE TABLE IF NOT EXISTS progress (step INTEGER)",
    """CREATE TRIGGER IF NOT EXISTS rewind_progress AFTER DELETE ON steps
        BEGIN UPDATE progress SET step = min(step, old.step - 1); END""",
)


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
    """A distinct entry text, and where it was first written. Texts are numbered from 1 in the order of writing."""

    number: int
    change_number: int  # the number of the change that first had it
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

    def __init__(self, cache: LineageDatabase, read_blob: FileReader) -> None:
        self._cache = cache
        self._differ = make_differ(read_blob)
        self._get_edit = lru_cache(maxsize=None)(self._load_edit)
        self._get_difference = lru_cache(maxsize=512)(self._compute_difference)
        self._get_batch = lru_cache(maxsize=512)(self._load_batch)
        self._all_text_hashes: set[int] | None = None  # loaded only when many edits are about to be added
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
            first_stale_change = first_stale_edit << _INDEX_BITS
            for table in ("changes", "continued_removals", "versions"):
                cache.execute(f"DELETE FROM {table} WHERE number >= ?", first_stale_change)
            cache.execute("DELETE FROM forgotten WHERE step > ?", recorded_step)
        return recorded_step

    def mark_recorded_up_to(self, step: int) -> None:
        self._cache.execute("DELETE FROM progress")
        self._cache.execute("INSERT INTO progress VALUES (?)", step)

    def preload_text_hashes(self) -> None:
        """Load the hashes of all known texts, which saves a query for each edit that is added afterwards."""
        rows = self._cache.execute("SELECT DISTINCT text_hash FROM changes")
        self._all_text_hashes = {text_hash for (text_hash,) in rows}

    def add_edit(self, step: int, path: str, blobs: Sequence[str]) -> None:
        """Record what a commit did to a note. `blobs` has the note's blob id in each parent, and then the new one."""
        blobs_json = json.dumps(blobs)
        difference = self._compute_difference(blobs_json, path)
        statement = "INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, NULL)"
        cursor = self._cache.execute(statement, step, path, blobs_json, len(difference.added), len(difference.removed))
        edit_number = cursor.lastrowid or 0

        keys = [entry.key for entry in (*difference.added, *difference.removed)]
        self._add_changes(edit_number, path, keys)

        for old_wording in select_forgotten_wordings(difference.outcomes):
            self._cache.add_forgotten(step, old_wording, difference.outcomes[old_wording].reason)

    def save_links(self, edit: NoteEdit, links: object) -> None:
        self._cache.execute("UPDATE edits SET links = ? WHERE number = ?", json.dumps(links), edit.number)

    def _add_changes(self, edit_number: int, path: str, keys: Sequence[EntryKey]) -> None:
        text_hashes = [_hash_text(text) for text, _, _ in keys]
        known_hashes = self._all_text_hashes
        if known_hashes is None:
            known_hashes = self._select_known_hashes(text_hashes)

        change_rows = []
        new_texts = []
        first_number = edit_number << _INDEX_BITS
        for number, (key, text_hash) in enumerate(zip(keys, text_hashes, strict=True), start=first_number):
            change_rows.append((text_hash, number, hash_entry(path, key), hash_entry_for_id(path, key)))
            if text_hash not in known_hashes:
                known_hashes.add(text_hash)
                text, section, _ = key
                new_texts.append((number, encode_section(section), text))

        self._cache.connection.executemany("INSERT INTO changes VALUES (?, ?, ?, ?)", change_rows)
        if new_texts:
            self._add_batch(edit_number, new_texts)

    def _add_batch(self, edit_number: int, texts: list[tuple[int, str, str]]) -> None:
        earlier_count = self._cache.fetch_value("SELECT max(last) FROM texts") or 0
        packed = zlib.compress(json.dumps(texts, ensure_ascii=False).encode(), level=zlib.Z_BEST_SPEED)
        self._cache.execute("INSERT INTO texts VALUES (?, ?, ?)", earlier_count + len(texts), edit_number, packed)

    def _select_known_hashes(self, text_hashes: list[int]) -> set[int]:
        query = "SELECT DISTINCT text_hash FROM changes WHERE text_hash IN (SELECT value FROM json_each(?))"
        return {text_hash for (text_hash,) in self._cache.execute(query, json.dumps(text_hashes))}

    # Reading edits

    def select_edits(self, condition: str, *values: object) -> list[NoteEdit]:
        """Return the edits that satisfy an SQL condition, oldest first."""
        query = f"SELECT number, step, path, blobs, added_count, removed_count FROM edits WHERE {condition}"
        return sorted(NoteEdit._make(row) for row in self._cache.execute(query, *values))

    def edit_of(self, change_number: int) -> NoteEdit:
        return self._get_edit(change_number >> _INDEX_BITS)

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

    def changes_with_text(self, text: str) -> list[NoteChange]:
        """Return every addition and removal of this text, in any note, oldest first."""
        query = "SELECT number, entry_hash, id_hash FROM changes WHERE text_hash = ?"
        rows = self._cache.execute(query, _hash_text(text)).fetchall()
        return [NoteChange(number, entry_hash, id_hash, self.edit_of(number)) for number, entry_hash, id_hash in rows]

    def all_additions(self) -> list[tuple[int, int]]:
        """Return (change number, id hash) for every added entry, oldest first."""
        query = f"""SELECT changes.number, id_hash FROM changes
            JOIN edits ON edits.number = changes.number >> {_INDEX_BITS}
            WHERE changes.number % {2**_INDEX_BITS} < added_count ORDER BY changes.number"""
        return self._cache.execute(query).fetchall()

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

    def texts_written_with(self, text: NoteText) -> list[NoteText]:
        """Return the texts that one edit wrote into the same section as this one, in order, including this one."""
        return [sibling for sibling in self._batch_containing(text.number) if sibling.section == text.section]

    def last_text_number(self, step: int) -> int:
        """Return the number of the last text that was written up to this step, or 0."""
        edit_query = "SELECT number FROM edits WHERE step <= ? ORDER BY step DESC, number DESC"
        last_edit = self._cache.fetch_value(edit_query, step) or 0
        return self._cache.fetch_value("SELECT last FROM texts WHERE edit <= ? ORDER BY edit DESC", last_edit) or 0

    def _batch_containing(self, text_number: int) -> list[NoteText]:
        last_number = self._cache.fetch_value("SELECT min(last) FROM texts WHERE last >= ?", text_number)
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

        edit = self._get_edit(edit_number)
        first_number = last_number - len(stored_texts) + 1
        return [
            NoteText(number, change_number, edit.step, edit.path, section, text)
            for number, (change_number, section, text) in enumerate(stored_texts, start=first_number)
        ]


def _hash_text(text: str) -> int:
    return hash_text(text) >> _UNUSED_HASH_BITS
