"""Which entries each commit put into each note, and which it took out.

A first pass over the notes does no more than this. Which entry continues which is worked out only for those that a
question is about, in `note_lineage.py`.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from gitmemory.core.base.cache import Damaged, digest
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.history.database import Key, LineageDatabase
from gitmemory.core.history.differences import Difference, FileReader, Pair, Placed, differ
from gitmemory.core.history.naming import id_place_of, place_of
from gitmemory.core.markdown.declarations import without_heir
from gitmemory.core.markdown.labels import label_of, section_from, stored_section, with_label

Edits = Mapping[str, Sequence[str]]  # by path, the blob in each parent and then the new one; "" for none

_BITS = 20  # the low bits of a change's number are its place in its edit, and the high ones are the edit's number
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS edits (
        number INTEGER PRIMARY KEY, step INTEGER, path TEXT, blobs TEXT, come INTEGER, gone INTEGER, links TEXT)""",
    "CREATE INDEX IF NOT EXISTS edits_by_step ON edits (step)",
    """CREATE TABLE IF NOT EXISTS changes (
        text INTEGER, number INTEGER, place INTEGER, id_place INTEGER, PRIMARY KEY (text, number))
        WITHOUT ROWID""",
    # The texts that were new in one edit, compressed, under the number of the last of them.
    "CREATE TABLE IF NOT EXISTS texts (last INTEGER PRIMARY KEY, edit INTEGER, packed BLOB)",
    "CREATE INDEX IF NOT EXISTS texts_by_edit ON texts (edit)",
    "CREATE TABLE IF NOT EXISTS went_on (number INTEGER PRIMARY KEY)",  # the departures that made no version
    "CREATE TABLE IF NOT EXISTS holdings (path TEXT PRIMARY KEY, blob TEXT, lines TEXT)",
    "CREATE TABLE IF NOT EXISTS listed (step INTEGER)",
    """CREATE TRIGGER IF NOT EXISTS cut_notes AFTER DELETE ON steps
        BEGIN UPDATE listed SET step = min(step, old.step - 1); END""",
)


class NoteEdit(NamedTuple):
    """What one commit did to one note. Its changes are numbered: first the entries that came, then those that went."""

    number: int
    step: int
    path: str
    blobs: str  # in JSON
    come: int
    gone: int

    @property
    def changes(self) -> range:
        return range(self.number << _BITS, (self.number << _BITS) + self.come + self.gone)


class NoteChange(NamedTuple):
    """One entry that came or went."""

    number: int
    place: int  # a digest of its path and key
    id_place: int  # the digest that its id comes from
    edit: NoteEdit

    @property
    def is_arrival(self) -> bool:
        return self.number - self.edit.changes.start < self.edit.come


class Text(NamedTuple):
    """A wording, where it first stood. They are numbered in the order that they were written."""

    number: int
    change: int
    step: int
    path: str
    section: str
    text: str

    @property
    def labelled_text(self) -> str:
        return with_label(label_of(section_from(self.section)), self.text)


class NoteChanges:
    """`read` gives a blob's bytes."""

    def __init__(self, cache: LineageDatabase, read: FileReader) -> None:
        self._cache, self._differ = cache, differ(read)
        self.edit, self._difference = lru_cache(maxsize=None)(self._edit), lru_cache(maxsize=512)(self._compared)
        self._batch = lru_cache(maxsize=512)(self._unpacked)
        self._known: set[int] | None = None  # the digest of each text, once there are many to add
        for statement in _SCHEMA:
            cache.database.execute(statement)

    # Writing

    def cut_back(self) -> int:
        """Forget what is not committed, or no longer. Returns the step up to which all is listed."""
        cache, listed = self._cache, int(self._cache.one("SELECT step FROM listed") or 0)
        if first := cache.one("SELECT min(number) FROM edits WHERE step > ?", listed):
            cache.database.execute("DELETE FROM edits WHERE number >= ?", (first,))
            cache.database.execute("DELETE FROM texts WHERE edit >= ?", (first,))
            for table in ("changes", "went_on", "versions"):
                cache.database.execute(f"DELETE FROM {table} WHERE number >= ?", (first << _BITS,))
            cache.database.execute("DELETE FROM forgotten WHERE step > ?", (listed,))
        return listed

    def note_as_listed(self, step: int) -> None:
        self._cache.database.execute("DELETE FROM listed")
        self._cache.database.execute("INSERT INTO listed VALUES (?)", (step,))

    def expect_many(self) -> None:
        self._known = {text for (text,) in self._cache.database.execute("SELECT DISTINCT text FROM changes")}

    def add(self, step: int, path: str, blobs: Sequence[str]) -> None:
        database, difference = self._cache.database, self._compared(listing := json.dumps(blobs), path)
        row = (step, path, listing, len(difference.come), len(difference.gone))
        edit = database.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, NULL)", row).lastrowid or 0
        keys = [*enumerate((key for key, _ in (*difference.come, *difference.gone)), edit << _BITS)]
        names = [_digest(key[0]) for _, key in keys]
        known = self._known_of(names) if self._known is None else self._known
        texts = []
        for name, (number, (text, section, _)) in zip(names, keys, strict=True):
            if name not in known:
                known.add(name)
                texts.append((number, stored_section(section), text))
        changes = [
            (name, number, place_of(path, key), id_place_of(path, key))
            for name, (number, key) in zip(names, keys, strict=True)
        ]
        database.executemany("INSERT INTO changes VALUES (?, ?, ?, ?)", changes)
        if texts:
            last = (self._cache.one("SELECT max(last) FROM texts") or 0) + len(texts)
            packed = zlib.compress(json.dumps(texts, ensure_ascii=False).encode(), 1)
            database.execute("INSERT INTO texts VALUES (?, ?, ?)", (last, edit, packed))
        for old in without_heir(difference.fates):
            self._cache.add_forgotten(step, old, difference.fates[old].reason)

    def keep_links(self, edit: NoteEdit, links: object) -> None:
        self._cache.database.execute("UPDATE edits SET links = ? WHERE number = ?", (json.dumps(links), edit.number))

    def _known_of(self, texts: list[int]) -> set[int]:
        query = "SELECT DISTINCT text FROM changes WHERE text IN (SELECT value FROM json_each(?))"
        return {text for (text,) in self._cache.database.execute(query, (json.dumps(texts),))}

    # Reading

    def links(self, edit: NoteEdit) -> Any:
        """What `keep_links` was given, or None."""
        return json.loads(self._cache.one("SELECT links FROM edits WHERE number = ?", edit.number) or "null")

    def edits(self, condition: str, *values: object) -> list[NoteEdit]:
        query = f"SELECT number, step, path, blobs, come, gone FROM edits WHERE {condition}"
        return sorted(map(NoteEdit._make, self._cache.database.execute(query, values)))

    def edit_of(self, change: int) -> NoteEdit:
        return self.edit(change >> _BITS)

    def difference(self, edit: NoteEdit) -> Difference:
        return self._difference(edit.blobs, edit.path)

    def placed(self, change: int) -> Placed:
        edit = self.edit_of(change)
        come, gone, at = *self.difference(edit)[1::-1], change - edit.changes.start
        return come[at] if at < edit.come else gone[at - edit.come]

    def keys_before(self, edit: NoteEdit) -> list[Key]:
        return [key for key, _ in self._differ(Pair("", json.loads(edit.blobs)[0], NOTES.name, edit.path)).come]

    def of_text(self, text: str) -> list[NoteChange]:
        """Each time that it came or went, in any note, oldest first."""
        query = "SELECT number, place, id_place FROM changes WHERE text = ?"
        rows = self._cache.database.execute(query, (_digest(text),)).fetchall()
        return [NoteChange(number, place, id_place, self.edit_of(number)) for number, place, id_place in rows]

    def arrivals(self) -> Iterator[tuple[int, int]]:
        """The number and the id's place of each, oldest first."""
        query = f"""SELECT changes.number, id_place FROM changes JOIN edits ON edits.number = changes.number >> {_BITS}
            WHERE changes.number % {2**_BITS} < come ORDER BY changes.number"""
        return iter(self._cache.database.execute(query).fetchall())

    def texts(self, after: int, last: int) -> Iterator[Text]:
        while after < last:
            batch = self._batch_with(after + 1)
            yield from (text for text in batch if after < text.number <= last)
            after = batch[-1].number

    def numbered_texts(self, numbers: Iterable[int]) -> list[Text]:
        batches = ((number, self._batch_with(number)) for number in sorted(numbers))
        return [batch[number - batch[0].number] for number, batch in batches]

    def written_with(self, text: Text) -> list[Text]:
        """Return the texts that one edit wrote into the same section as this one, in order, itself included."""
        return [other for other in self._batch_with(text.number) if other.section == text.section]

    def last_text(self, step: int) -> int:
        """The number of the last text that was written up to this step."""
        edit = self._cache.one("SELECT number FROM edits WHERE step <= ? ORDER BY step DESC, number DESC", step) or 0
        return self._cache.one("SELECT last FROM texts WHERE edit <= ? ORDER BY edit DESC", edit) or 0

    def _batch_with(self, number: int) -> list[Text]:
        return self._batch(self._cache.one("SELECT min(last) FROM texts WHERE last >= ?", number))

    def _unpacked(self, last: int | None) -> list[Text]:
        try:
            number, packed = self._cache.database.execute(
                "SELECT edit, packed FROM texts WHERE last = ?", (last,)
            ).fetchone()
            rows, (_, step, path, *_) = json.loads(zlib.decompress(packed)), self.edit(number)
        except (TypeError, zlib.error):
            raise Damaged("a text is missing") from None
        return [
            Text(at, change, step, path, section, text)
            for at, (change, section, text) in enumerate(rows, (last or 0) - len(rows) + 1)
        ]

    def _edit(self, number: int) -> NoteEdit:
        if not (found := self.edits("number = ?", number)):
            raise Damaged("an edit is missing")
        return found[0]

    def _compared(self, blobs: str, path: str) -> Difference:
        """A merge answers only for what it has done to every parent."""
        *olds, new = json.loads(blobs)
        first, *others = (self._differ(Pair(old, new, NOTES.name, path)) for old in olds)
        for other in others:
            come, gone = dict(other.come), dict(other.gone)
            first = first._replace(
                come=[each for each in first.come if each.key in come],
                gone=[each for each in first.gone if each.key in gone],
            )
        return first


def _digest(text: str) -> int:
    return digest(text) >> 16  # SQLite then stores it in six bytes
