"""Index the words of all that was ever written in the notes, without parsing them.

The index holds passages, which are roughly entries. It says how rare a word is, and which few edits are worth parsing.

- An edit is what one commit did to one note.
- A step is the number of a commit in the lineage cache.
"""

from __future__ import annotations

import json
from array import array
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.base.cache import hash_text
from gitmemory.core.history.note_changes import NoteText
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.markdown.passages import cut_into_chunks, find_new_passages, letters_of
from gitmemory.core.text.words import prepare_for_index

_MAX_KNOWN_CHUNKS = 30_000  # this only limits the memory; the table ignores a passage that it has already
_SCHEMA = (
    # Each distinct passage, numbered from 1 in the order of writing, with the edit that first had it.
    """CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY, edit INTEGER, text TEXT, heading TEXT, text_hash INTEGER UNIQUE)""",
    "CREATE INDEX IF NOT EXISTS passages_by_edit ON passages (edit)",
    # The edits whose passages are in that table.
    "CREATE TABLE IF NOT EXISTS cut_edits (number INTEGER PRIMARY KEY)",
    """CREATE TRIGGER IF NOT EXISTS delete_passages AFTER DELETE ON edits BEGIN
        DELETE FROM passages WHERE edit = old.number;
        DELETE FROM cut_edits WHERE number = old.number;
    END""",
    # A full-text index of the committed passages. The rowid is the passage's number.
    """CREATE VIRTUAL TABLE IF NOT EXISTS terms
        USING fts5(words, content = '', detail = none, columnsize = 0, tokenize = 'porter ascii')""",
    # One row, with the last step and the last passage that are in the index.
    "CREATE TABLE IF NOT EXISTS index_progress (step INTEGER, last_passage INTEGER)",
    """CREATE TRIGGER IF NOT EXISTS rewind_index AFTER DELETE ON steps
        BEGIN DELETE FROM index_progress WHERE step >= old.step; END""",
)


class NotePassage(NamedTuple):
    number: int
    edit_number: int  # of the edit that first had it
    text: str
    heading: str


class NotePassages:
    """The notes' passages and their index. Both are extended only as far as a query needs."""

    def __init__(self, notes: NoteLineage) -> None:
        self._notes = notes
        self._cache = notes.cache
        self._indexed_step = 0
        self._numbers_with = lru_cache(maxsize=20_000)(self._query_index)
        self._letters_added_by = lru_cache(maxsize=512)(self._load_added_letters)
        for statement in _SCHEMA:
            self._cache.execute(statement)

    def last_number(self, step: int) -> int:
        """Return the number of the last passage that was written up to this step, or 0."""
        last_edit = self._notes.changes.last_edit_number(step)
        self._add_passages(last_edit)
        query = "SELECT number FROM passages WHERE edit <= ? ORDER BY edit DESC, number DESC"
        return self._cache.fetch_value(query, last_edit) or 0

    def numbers_with(self, token: str, step: int) -> Sequence[int]:
        """Return the numbers of the passages that contain a word, in ascending order.

        They go at least as far as `step`, which must be a commit's.
        """
        if step > self._indexed_step:
            self._update_index(step)
        return self._numbers_with(token)

    def get(self, numbers: Iterable[int]) -> list[NotePassage]:
        """Return the passages with these numbers, oldest first."""
        query = "SELECT number, edit, text, heading FROM passages WHERE number IN (SELECT value FROM json_each(?))"
        return sorted(map(NotePassage._make, self._cache.execute(query, json.dumps(list(numbers)))))

    def texts_in(self, passages: Collection[NotePassage]) -> list[NoteText]:
        """Parse the edits that wrote these passages, and return the distinct entries in the passages, oldest first."""
        texts = set()
        for passage in passages:
            passage_letters = letters_of(passage.text)
            for text, letters in self._letters_added_by(passage.edit_number):
                # A passage may hold several entries, or be a part of one.
                if letters in passage_letters or passage_letters in letters:
                    texts.add(text)

        first_by_wording: dict[str, NoteText] = {}
        for text in sorted(texts):
            first_by_wording.setdefault(text.text, text)
        return list(first_by_wording.values())

    def _load_added_letters(self, edit_number: int) -> list[tuple[NoteText, str]]:
        changes = self._notes.changes
        return [(text, letters_of(text.text)) for text in changes.added_texts(changes.get_edit(edit_number))]

    def _add_passages(self, last_edit: int) -> None:
        """Add the new passages of each edit up to this one."""
        cache = self._cache
        last_cut = cache.fetch_value("SELECT max(number) FROM cut_edits") or 0
        query = "SELECT number, path, blobs FROM edits WHERE number > ? AND number <= ? ORDER BY number"
        edits = cache.execute(query, last_cut, last_edit).fetchall()

        known_chunks: set[str] = set()  # a note shares most of them with its previous version
        for number, path, blobs_json in self._notes.changes.with_progress(edits):
            blob = json.loads(blobs_json)[-1]
            chunks = cut_into_chunks(decode_leniently(self._notes.read_blob(blob, path))) if blob else []
            passages = find_new_passages(chunks, known_chunks)
            rows = [(number, text, heading, hash_text(text)) for text, heading in passages]
            cache.connection.executemany("INSERT OR IGNORE INTO passages VALUES (NULL, ?, ?, ?, ?)", rows)
            cache.execute("INSERT INTO cut_edits VALUES (?)", number)
            if len(known_chunks) > _MAX_KNOWN_CHUNKS:
                known_chunks.clear()

    def _update_index(self, step: int) -> None:
        """Add each passage up to this step that is not yet in the index, together with its heading."""
        cache = self._cache
        indexed_step, indexed_number = cache.execute("SELECT * FROM index_progress").fetchone() or (0, 0)
        self._indexed_step = max(step, indexed_step)
        if indexed_step >= step:
            return
        last_number = self.last_number(step)
        if not indexed_step:
            # Single rows cannot be deleted from this index, so it is rebuilt after the history was rewritten.
            cache.execute("INSERT INTO terms (terms) VALUES ('delete-all')")

        query = "SELECT number, text || ' ' || heading FROM passages WHERE number > ? AND number <= ?"
        passages = cache.execute(query, indexed_number, last_number)
        rows = ((number, prepare_for_index(text)) for number, text in passages)
        cache.connection.executemany("INSERT INTO terms (rowid, words) VALUES (?, ?)", rows)
        cache.execute("DELETE FROM index_progress")
        cache.execute("INSERT INTO index_progress VALUES (?, ?)", step, last_number)
        self._numbers_with.cache_clear()

    def _query_index(self, token: str) -> Sequence[int]:
        if "." in token or "," in token:
            return ()  # the index splits such a token, and does not record whether its parts were adjacent
        query = "SELECT json_group_array(rowid) FROM terms WHERE terms MATCH ?"  # faster than a row for each
        return array("I", sorted(json.loads(self._cache.fetch_value(query, f'"{token}"'))))
