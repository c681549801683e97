"""The SQLite file that stores a lineage: every version of every belief (an entry followed through its rewrites).

The file is only a cache. If anything is wrong with it, it is built again.

Commits are numbered from 1, and a commit's number is called its step. The order puts all ancestors of a first-parent
commit before anything else. So the lineage of an earlier commit is a prefix of the file, and a later commit extends
it. After an amend, a rebase or a branch switch, everything after the last shared step is deleted.
"""

from __future__ import annotations

import json
import sqlite3
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gitmemory.core.base.cache import DamagedCacheError, hash_text
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import decode_section, format_labels

# Identifies an entry within a file: (text, headings, copy number). The copy number is 0 unless the same text is
# already under the same headings. Ids are hashed from a key's repr, so it must stay a plain tuple.
EntryKey = tuple[str, tuple[str, ...], int]

_MAX_DELTA_DEPTH = 200  # a state is stored in full after this many were stored as deltas
_SAVE_INTERVAL_SECONDS = 0.5
_MAX_BUFFERED_ROWS = 200  # for one table
_NUMBER_IN_JSON_LIST = "number IN (SELECT value FROM json_each(?))"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS steps (
    step INTEGER PRIMARY KEY, hash TEXT UNIQUE, date TEXT, author TEXT,
    has_unknown_past INTEGER, is_first_parent INTEGER, state INTEGER);
CREATE TABLE IF NOT EXISTS states (
    step INTEGER PRIMARY KEY, base INTEGER, depth INTEGER, added BLOB, dropped BLOB, blobs TEXT);
CREATE TABLE IF NOT EXISTS versions (
    number INTEGER PRIMARY KEY, step INTEGER, belief TEXT, event TEXT, file TEXT, path TEXT, section TEXT, text TEXT,
    copy INTEGER, previous INTEGER, first INTEGER, since INTEGER, inferred INTEGER, evidence TEXT, related TEXT,
    words TEXT, fingerprint INTEGER, is_killed INTEGER, root INTEGER, seed INTEGER, alias TEXT);
CREATE TABLE IF NOT EXISTS forgotten (step INTEGER, wording TEXT, reason TEXT);
CREATE TABLE IF NOT EXISTS answers (
    step INTEGER, question_hash INTEGER, answer TEXT, PRIMARY KEY (step, question_hash)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_seed ON versions (seed);
CREATE INDEX IF NOT EXISTS by_belief ON versions (belief);
CREATE INDEX IF NOT EXISTS by_fingerprint ON versions (fingerprint);
CREATE INDEX IF NOT EXISTS killed ON versions (number) WHERE is_killed
"""


class Version(NamedTuple):
    """A belief as it was after one event, such as being added, revised or removed.

    The fields are the columns of the `versions` table, in the same order.
    """

    number: int  # unique in the lineage; later versions have higher numbers
    step: int  # the commit that made this version
    belief_id: str  # the belief's id
    event: str  # "" if only the formatting changed
    file: str  # the file's newest path
    path: str  # the file's path in that commit
    section: str  # the headings and labels above the entry, encoded by `encode_section`
    text: str
    copy_number: int  # how many earlier entries in the section have the same text
    previous_number: int | None  # the number of the version that this one follows
    first_seen_step: int  # the step at which the belief was first seen
    since_step: int  # the step at which its meaning last changed
    is_inferred: bool  # whether any link back to the first version is a guess
    evidence: str  # why the link to the previous version is likely; "" if it is certain
    related_id: str  # the id of the belief that it was merged into, split from or retracted by
    words: str  # its word stems, separated by spaces
    fingerprint: int  # a hash that is equal for entries with the same words
    is_killed: bool  # whether the entry records a killed idea
    first_number: int  # the number of the version in which the belief was first seen
    seed: int  # the number that `alias` is hashed from
    alias: str  # the id that it has if it starts a belief, which it may when another set of files is traced

    @property
    def headings(self) -> tuple[str, ...]:
        return decode_section(self.section)

    @property
    def label(self) -> str:
        """The line that introduces the entry's list, or "" if there is none."""
        return format_labels(self.headings)

    @property
    def key(self) -> EntryKey:
        return self.text, self.headings, self.copy_number

    @property
    def as_entry(self) -> Entry:
        """This version as an Entry, without line numbers."""
        is_table_row = self.text.startswith("| ")
        return Entry(0, 0, self.text, "row" if is_table_row else "item", self.headings)

    @property
    def is_end(self) -> bool:
        """Whether the belief was removed, retracted, or merged into another belief here."""
        is_merged_away = self.event == "merged" and bool(self.related_id)
        return is_merged_away or self.event in ("removed", "retracted")


class StepRow(NamedTuple):
    """One commit, as it is stored in the `steps` table."""

    step: int
    commit: str
    date: str
    author: str
    has_unknown_past: bool  # whether its parents are missing, as in a shallow clone, or their files are unreadable
    is_first_parent: bool  # whether it is in the first-parent history
    state_step: int  # the step under which its State is stored; an earlier one if it changed no traced file


LiveVersions = Mapping[str, dict[EntryKey, Version]]  # the current version of each entry, by file and then by key


class State(NamedTuple):
    """The entries that exist after one step."""

    step: int
    depth: int  # the number of deltas between this state and the last one that is stored in full
    blobs: Mapping[str, str]  # the blob id of each path, including the former paths of renamed files
    live: LiveVersions  # shared between states, so copy a file's dict before changing it


class _StoredState(NamedTuple):
    """One row of the `states` table. At depth 0, `added` has all the live versions."""

    step: int
    base: int  # the step that this row is a delta from
    depth: int
    added: bytes  # packed version numbers
    dropped: bytes
    blobs: str  # in JSON


# The state before the first commit. Its depth causes the next state to be stored in full.
EMPTY_STATE = State(0, _MAX_DELTA_DEPTH, {}, {})

_INSERT_VERSION = f"INSERT INTO versions VALUES ({', '.join('?' * len(Version._fields))})"


class LineageDatabase:
    """An open lineage file, with one write transaction. Other processes wait until it is closed."""

    def __init__(self, path: Path | None, timeout: float) -> None:
        """Open the file, or an in-memory database for None. Wait up to the given seconds for another process."""
        self._connection = sqlite3.connect(path or ":memory:", timeout=timeout, isolation_level=None)
        self._buffered_rows: dict[str, list[Sequence[object]]] = defaultdict(list)  # by INSERT statement
        self._last_saved = time.monotonic()
        try:
            self.execute("PRAGMA synchronous = OFF")
            self.execute("PRAGMA cache_size = -8000")  # in KiB
            self.execute("BEGIN IMMEDIATE")
            for statement in _SCHEMA.split(";"):
                self.execute(statement)
            is_empty = self.fetch_value("SELECT max(number) FROM versions") is None
        except sqlite3.Error:
            self.close()
            raise

        # While a new file is filled, keep every seed and fingerprint in memory. Most lookups then need no query.
        self._known_hashes: set[int] | None = set() if is_empty else None

    # The connection

    @property
    def connection(self) -> sqlite3.Connection:
        """The SQLite connection, after all buffered rows have been written."""
        self._flush()
        return self._connection

    def execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(statement, values)

    def fetch_value(self, query: str, *values: object) -> Any:
        """Return the first column of the query's first row, or None if there is no row."""
        row = self.connection.execute(query, values).fetchone()
        return row[0] if row else None

    def commit(self) -> None:
        self.execute("COMMIT")

    def close(self) -> None:
        self._connection.close()

    @property
    def is_time_to_save(self) -> bool:
        return time.monotonic() > self._last_saved + _SAVE_INTERVAL_SECONDS

    def save_progress(self) -> None:
        """Commit the work so far but keep the lock, so that an interrupted long pass need not start again."""
        self.execute("PRAGMA locking_mode = EXCLUSIVE")
        self.execute("COMMIT")
        self.execute("BEGIN IMMEDIATE")
        self._last_saved = time.monotonic()

    def _insert(self, statement: str, row: Sequence[object]) -> None:
        """Buffer a row until the next query, since inserting in batches is much faster."""
        rows = self._buffered_rows[statement]
        rows.append(row)
        if len(rows) >= _MAX_BUFFERED_ROWS:
            self._flush()

    def _flush(self) -> None:
        while self._buffered_rows:
            statement, rows = self._buffered_rows.popitem()
            self._connection.executemany(statement, rows)

    # Versions

    def add_version(self, version: Version) -> None:
        self._insert(_INSERT_VERSION, version)
        if self._known_hashes is not None:
            self._known_hashes.add(version.seed)
            self._known_hashes.add(version.fingerprint)

    def select_versions(self, condition: str, *values: object) -> list[Version]:
        """Return the versions that satisfy an SQL condition."""
        rows = self.connection.execute(f"SELECT * FROM versions WHERE {condition}", values)
        return [Version._make(row) for row in rows]

    def get_versions(self, numbers: Iterable[int]) -> list[Version]:
        """Return the versions with these numbers. Skip unknown numbers."""
        return self.select_versions(_NUMBER_IN_JSON_LIST, json.dumps(list(numbers)))

    def may_contain(self, seed_or_fingerprint: int) -> bool:
        """Return False if no version has this seed or fingerprint. This is a quick check, and True means "maybe"."""
        return self._known_hashes is None or seed_or_fingerprint in self._known_hashes

    def add_forgotten(self, step: int, wording: str, reason: str) -> None:
        """Record that `gitmemory forget` removed an entry in this step."""
        self._insert("INSERT INTO forgotten VALUES (?, ?, ?)", (step, wording, reason))

    # Steps

    def add_step(self, step: StepRow) -> None:
        self._insert("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)", step)

    def get_step(self, step: int) -> StepRow:
        row = self.execute("SELECT * FROM steps WHERE step = ?", step).fetchone()
        if not row:
            raise DamagedCacheError("a step is missing")
        return StepRow._make(row)

    def step_of(self, commit: str) -> int | None:
        step: int | None = self.fetch_value("SELECT step FROM steps WHERE hash = ?", commit)
        return step

    def last_step(self) -> int:
        """Return the highest step, or 0 if there is none."""
        return self.fetch_value("SELECT max(step) FROM steps") or 0

    def delete_after(self, step: int) -> None:
        """Delete everything that was recorded after this step."""
        if self.last_step() > step:
            for table in ("steps", "states", "versions", "forgotten", "answers"):
                self.execute(f"DELETE FROM {table} WHERE step > ?", step)

    # Facts: named JSON values that describe the whole file

    def get_fact(self, name: str) -> Any:
        value = self.fetch_value("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(value) if value else None

    def set_fact(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    # Answers: the results of slow searches that depend only on the history up to one commit

    def answer_once(self, step: int | None, question: object, compute: Callable[[], object]) -> Any:
        """Return the JSON value that `compute` gives, and keep it for as long as the step stays in the history.

        `question` is any value whose repr tells the searches apart. With no step, nothing is kept.
        """
        if not step:
            return compute()
        question_hash = hash_text(repr(question))
        query = "SELECT answer FROM answers WHERE step = ? AND question_hash = ?"
        answer_json = self.fetch_value(query, step, question_hash)
        if answer_json is None:
            answer_json = json.dumps(compute())
            self.execute("INSERT INTO answers VALUES (?, ?, ?)", step, question_hash, answer_json)
            if self.is_time_to_save:
                self.save_progress()
        try:
            return json.loads(answer_json)
        except ValueError as error:
            raise DamagedCacheError("an answer cannot be read") from error

    # States

    def save_state(
        self,
        step: int,
        base: State,
        blobs: Mapping[str, str],
        live: LiveVersions,
        added: list[Version],
        dropped: list[Version],
    ) -> State:
        """Store the state after a step, and return it. `added` and `dropped` are how `live` differs from `base`."""
        if base.depth < _MAX_DELTA_DEPTH:
            depth = base.depth + 1
        else:
            depth = 0
            added = all_versions_in(live)
            dropped = []
        row = _StoredState(step, base.step, depth, _pack_numbers(added), _pack_numbers(dropped), json.dumps(blobs))
        self._insert("INSERT INTO states VALUES (?, ?, ?, ?, ?, ?)", row)
        return State(step, depth, blobs, live)

    def load_state(self, step: int) -> State:
        if not step:
            return EMPTY_STATE
        deltas = self._load_deltas(step)
        live: dict[str, dict[EntryKey, Version]] = {}
        for version in self.get_versions(_apply_deltas(deltas)):
            live.setdefault(version.file, {})[version.key] = version
        newest = deltas[-1]
        return State(step, newest.depth, json.loads(newest.blobs), live)

    def load_live_versions(self, step: int, file: str) -> dict[EntryKey, Version]:
        """Return one file's live versions after a step. This avoids loading other files, such as a long ledger."""
        numbers = list(_apply_deltas(self._load_deltas(step))) if step else []
        versions = self.select_versions(f"{_NUMBER_IN_JSON_LIST} AND file = ?", json.dumps(numbers), file)
        return {version.key: version for version in versions}

    def _load_deltas(self, step: int) -> list[_StoredState]:
        """Return the rows that make up a step's state: the last full state, and then each delta up to the step."""
        deltas: list[_StoredState] = []
        while True:
            row = self.execute("SELECT * FROM states WHERE step = ?", step).fetchone()
            if not row or len(deltas) > _MAX_DELTA_DEPTH:
                raise DamagedCacheError("a state is missing")
            delta = _StoredState._make(row)
            deltas.append(delta)
            if not delta.depth:
                return deltas[::-1]
            step = delta.base


def all_versions_in(live: LiveVersions) -> list[Version]:
    """Return the live versions of all files as one list."""
    return [version for versions_by_key in live.values() for version in versions_by_key.values()]


def _apply_deltas(deltas: Sequence[_StoredState]) -> set[int]:
    """Return the numbers of the versions that are live after these deltas."""
    numbers: set[int] = set()
    for delta in deltas:
        numbers.difference_update(array("I", delta.dropped))
        numbers.update(array("I", delta.added))
    return numbers


def _pack_numbers(versions: Iterable[Version]) -> bytes:
    return array("I", [version.number for version in versions]).tobytes()
