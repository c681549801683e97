"""The SQLite file that holds a lineage. It is only a cache: whatever is wrong with it, it is built again.

Commits are numbered as steps, in an order in which a commit's whole ancestry comes before anything else on
its first-parent line. So the lineage of an earlier commit is a prefix of the file, a later one extends it,
and an amend, a rebase or a branch switch cuts it back to the last shared step.
"""

from __future__ import annotations

import json
import sqlite3
import time
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from gitmemory.core.base.cache import Damaged
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import label_of, section_from

# An entry's text, its section, and which copy of that pair it is. Ids hash its repr, so it stays a plain tuple.
Key = tuple[str, tuple[str, ...], int]

_NUMBER = attrgetter("number")
_NUMBERED = "number IN (SELECT value FROM json_each(?))"
_KEYFRAME_EVERY = 200
_SAVE_EVERY = 0.5  # seconds
_MOST_UNWRITTEN = 200  # rows of one table
_SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS steps (
    step INTEGER PRIMARY KEY, hash TEXT UNIQUE, date TEXT, author TEXT,
    is_cut INTEGER, on_spine INTEGER, state INTEGER);
CREATE TABLE IF NOT EXISTS states (
    step INTEGER PRIMARY KEY, base INTEGER, depth INTEGER, added BLOB, dropped BLOB, blobs TEXT);
CREATE TABLE IF NOT EXISTS versions (
    number INTEGER PRIMARY KEY, step INTEGER, belief TEXT, event TEXT, file TEXT, path TEXT, section TEXT, text TEXT,
    copy INTEGER, previous INTEGER, first INTEGER, since INTEGER, inferred INTEGER, evidence TEXT, related TEXT,
    words TEXT, fingerprint INTEGER, is_killed INTEGER, root INTEGER, seed INTEGER, alias TEXT);
CREATE TABLE IF NOT EXISTS forgotten (step INTEGER, wording TEXT, reason TEXT);
CREATE INDEX IF NOT EXISTS by_seed ON versions (seed);
CREATE INDEX IF NOT EXISTS by_belief ON versions (belief);
CREATE INDEX IF NOT EXISTS by_fingerprint ON versions (fingerprint);
CREATE INDEX IF NOT EXISTS killed ON versions (number) WHERE is_killed
"""


class Version(NamedTuple):
    """A belief as one event left it."""

    number: int
    step: int
    belief: str
    event: str  # "" for a change of form alone
    file: str  # the tracked file, by its newest name
    path: str  # its name at the time
    section: str  # headings and labels, as `stored_section` gives them
    text: str
    copy: int
    previous: int | None
    first: int  # the steps of first_seen and since
    since: int
    inferred: bool  # whether any link back to its origin is a guess
    evidence: str  # for this link
    related: str  # the belief that it was merged into or split from
    words: str
    fingerprint: int
    is_killed: bool
    root: int  # the version that is its first_seen
    seed: int  # which arrival of its key in its file it is
    alias: str  # the id that it has if it begins a belief, as it may when other files are traced

    @property
    def headings(self) -> tuple[str, ...]:
        return section_from(self.section)

    @property
    def label(self) -> str:
        """The words that introduce its list, or "" if it has none."""
        return label_of(self.headings)

    @property
    def key(self) -> Key:
        return self.text, self.headings, self.copy

    @property
    def as_entry(self) -> Entry:
        """With no place in a file."""
        return Entry(0, 0, self.text, "row" if self.text.startswith("| ") else "item", self.headings)

    @property
    def is_end(self) -> bool:
        return self.event in ("removed", "retracted") or (self.event == "merged" and bool(self.related))


class StepRow(NamedTuple):
    step: int
    commit: str
    date: str
    author: str
    is_cut: bool  # a shallow clone lacks its parents
    on_spine: bool  # of first parents
    state: int  # the step whose state it has


class State(NamedTuple):
    """The live entries after one step."""

    step: int
    depth: int  # stored as a difference from a base, this many away from a full copy
    blobs: Mapping[str, str]  # by path, former names included
    live: Mapping[str, dict[Key, Version]]  # by file; never changed, but copied


_ADD_VERSION = f"INSERT INTO versions VALUES ({', '.join('?' * len(Version._fields))})"
EMPTY = State(0, _KEYFRAME_EVERY, {}, {})


class LineageDatabase:
    """One open transaction. Other processes wait their turn."""

    def __init__(self, place: Path | None, wait: float) -> None:
        self._database = sqlite3.connect(place or ":memory:", timeout=wait, isolation_level=None)
        self._unwritten: dict[str, list[Sequence[object]]] = defaultdict(list)  # by statement
        self._saved = time.monotonic()
        try:
            self.database.execute("PRAGMA synchronous = OFF")
            self.database.execute("PRAGMA cache_size = -64000")
            self.database.execute("BEGIN IMMEDIATE")
            for statement in _SCHEMA.split(";"):
                self.database.execute(statement)
            is_new = self.one("SELECT max(number) FROM versions") is None
        except sqlite3.Error:
            self.close()
            raise
        # In a first pass, every seed and fingerprint. Most that it asks for are new, and then nothing need be read.
        self._seen: set[int] | None = set() if is_new else None

    @property
    def database(self) -> sqlite3.Connection:
        """The connection, with all rows written. Rows wait until something is read, as a batch is far quicker."""
        self._write()
        return self._database

    def commit(self) -> None:
        self.database.execute("COMMIT")

    def close(self) -> None:
        self._database.close()

    @property
    def is_time_to_save(self) -> bool:
        return time.monotonic() > self._saved + _SAVE_EVERY

    def save_so_far(self) -> None:
        """So that a long pass which is interrupted need not start again. Other processes go on waiting."""
        for statement in ("PRAGMA locking_mode = EXCLUSIVE", "COMMIT", "BEGIN IMMEDIATE"):
            self.database.execute(statement)
        self._saved = time.monotonic()

    def _insert(self, statement: str, row: Sequence[object]) -> None:
        self._unwritten[statement].append(row)
        if len(self._unwritten[statement]) >= _MOST_UNWRITTEN:
            self._write()

    def _write(self) -> None:
        while self._unwritten:
            self._database.executemany(*self._unwritten.popitem())

    def one(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self.database.execute(query, values).fetchone()
        return row[0] if row else None

    def versions(self, condition: str, *values: object) -> list[Version]:
        return list(map(Version._make, self.database.execute(f"SELECT * FROM versions WHERE {condition}", values)))

    def numbered(self, numbers: Iterable[int]) -> list[Version]:
        return self.versions(_NUMBERED, json.dumps(list(numbers)))

    def add(self, version: Version) -> None:
        self._insert(_ADD_VERSION, version)
        if self._seen is not None:
            self._seen.update((version.seed, version.fingerprint))

    def may_have(self, seed_or_fingerprint: int) -> bool:
        """A quick test that may say yes wrongly, but never no."""
        return self._seen is None or seed_or_fingerprint in self._seen

    def add_step(self, step: StepRow) -> None:
        self._insert("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)", step)

    def add_forgotten(self, step: int, wording: str, reason: str) -> None:
        self._insert("INSERT INTO forgotten VALUES (?, ?, ?)", (step, wording, reason))

    def step(self, step: int) -> StepRow:
        if not (row := self.database.execute("SELECT * FROM steps WHERE step = ?", (step,)).fetchone()):
            raise Damaged("a step is missing")
        return StepRow._make(row)

    def step_of(self, commit: str) -> int | None:
        step: int | None = self.one("SELECT step FROM steps WHERE hash = ?", commit)
        return step

    def fact(self, name: str) -> Any:
        return json.loads(self.one("SELECT value FROM facts WHERE name = ?", name) or "null")

    def remember(self, name: str, value: object) -> None:
        self.database.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def cut_back(self, step: int) -> None:
        """Forget everything after this step."""
        if (self.one("SELECT max(step) FROM steps") or 0) > step:
            for table in ("steps", "states", "versions", "forgotten"):
                self.database.execute(f"DELETE FROM {table} WHERE step > ?", (step,))

    def save(self, step: int, base: State, new: State, added: list[Version], dropped: list[Version]) -> State:
        depth = (base.depth + 1) % (_KEYFRAME_EVERY + 1)
        if not depth:
            added, dropped = [version for file in new.live.values() for version in file.values()], []
        row = (step, base.step, depth, packed(added), packed(dropped), json.dumps(new.blobs))
        self._insert("INSERT INTO states VALUES (?, ?, ?, ?, ?, ?)", row)
        return State(step, depth, new.blobs, new.live)

    def state(self, step: int) -> State:
        if not step:
            return EMPTY
        depth, blobs, numbers = self._stored_state(step)
        live: dict[str, dict[Key, Version]] = {}
        for version in self.numbered(numbers):
            live.setdefault(version.file, {})[version.key] = version
        return State(step, depth, json.loads(blobs), live)

    def live_in(self, step: int, file: str) -> dict[Key, Version]:
        """One file's part of a state, for a reader who has no use for a long ledger's."""
        numbers = list(self._stored_state(step)[-1]) if step else []
        return {
            version.key: version for version in self.versions(f"{_NUMBERED} AND file = ?", json.dumps(numbers), file)
        }

    def _stored_state(self, step: int) -> tuple[int, str, set[int]]:
        """Its depth, its blobs, and the numbers of its live versions."""
        chain: list[Any] = []
        while not chain or chain[-1][2]:
            row = self.database.execute("SELECT * FROM states WHERE step = ?", (chain[-1][1] if chain else step,))
            chain.append(row.fetchone())
            if not chain[-1] or len(chain) > _KEYFRAME_EVERY + 1:
                raise Damaged("a state is missing")
        numbers: set[int] = set()
        for _, _, _, added, dropped, _ in reversed(chain):
            numbers.difference_update(array("I", dropped))
            numbers.update(array("I", added))
        return chain[0][2], chain[0][5], numbers


def packed(versions: Iterable[Version]) -> bytes:
    """Their numbers."""
    return array("I", map(_NUMBER, versions)).tobytes()
