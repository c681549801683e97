"""The SQLite file that keeps what was found of each commit. It is only a cache: without it, all is judged again.

A commit's id covers its files, its policy and its history. The file's name covers the version of the rules and where a
shallow clone is cut. Whatever else an answer depends on is noted in its `Circumstances`.
"""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from gitmemory.core.base.author import Signature
from gitmemory.core.base.cache import Damaged, cache_file, with_database
from gitmemory.core.check import earlier
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.support import Cited, Opened
from gitmemory.core.store.elsewhere import folders_with_marks
from gitmemory.core.store.store import Store
from gitmemory.core.text.sources.references import Reference, ReferenceKind

T = TypeVar("T")
_SCHEMA = "CREATE TABLE IF NOT EXISTS answers (hash TEXT, question TEXT, answer BLOB, PRIMARY KEY (hash, question));"
_PATIENCE = 2.0  # seconds; every transaction is short


class Circumstances:
    """What an answer took from this machine or this moment, and not from commits."""

    def __init__(self) -> None:
        self.is_lasting = True
        self.unread: set[tuple[bool, str]] = set()  # cited runs and files that were not there; True for a run

    def watching(self, change: Change) -> Change:
        def signature() -> Signature:
            assert change.signature
            self.is_lasting = False  # another day, this machine may be able to check it, or no longer
            return change.signature()

        return replace(change, signature=change.signature and signature, cited=_Watched(change.cited, self))


class _Watched:
    def __init__(self, cited: Cited, circumstances: Circumstances) -> None:
        self._cited, self._circumstances = cited, circumstances

    def open(self, reference: Reference, citing: str) -> Opened:
        found = self._cited.open(reference, citing)
        if found.numbers is None and reference.is_ours and reference.kind in (ReferenceKind.RUN, ReferenceKind.FILE):
            self._circumstances.unread.add((reference.kind is ReferenceKind.RUN, reference.name))
        return found


class Answers:
    """One answer is kept for each commit and question."""

    def __init__(self, store: Store, database: sqlite3.Connection, place: Path | None) -> None:
        self.database, self.place, self._store = database, place, store
        self._ignores = cache(lambda path: not store.repository.is_bare and store.repository.ignores(path))

    def to(self, question: str, commit: str, work: Callable[[Circumstances], Any], given: str = "") -> Any:
        """What `work` returns, as JSON has it. It is done again if what is `given` has changed."""
        query = "SELECT answer FROM answers WHERE hash = ? AND question = ?"
        for (packed,) in self.database.execute(query, (commit, question)).fetchall():
            *asked, unread, excused, answer = json.loads(zlib.decompress(packed))
            if asked == [commit, question, given] and excused == self._are_excused(unread):
                return answer
        answer = work(met := Circumstances())
        text = json.dumps([commit, question, given, [*met.unread], self._are_excused(met.unread), answer], default=vars)
        if met.is_lasting:
            with suppress(sqlite3.OperationalError), self.database as database:  # as when it is read-only
                row = (commit, question, zlib.compress(text.encode()))  # which gives it a checksum too
                database.execute("REPLACE INTO answers VALUES (?, ?, ?)", row)
        return json.loads(text)[-1]

    def lacking(self, commits: Iterable[str]) -> list[str]:
        query = "SELECT 1 FROM answers WHERE hash = ?"
        return [commit for commit in commits if not self.database.execute(query, [commit]).fetchall()]

    def _are_excused(self, unread: Iterable[tuple[bool, str]]) -> list[bool]:
        """A run that is open has no record yet, and a file that git ignores is in no commit."""
        return [name == self._store.author.run if is_run else self._ignores(name) for is_run, name in unread]


def with_answers(store: Store, work: Callable[[Answers], T], is_cached: bool = True) -> T:
    def work_with(place: Path | None) -> T:
        with closing(sqlite3.connect(place or ":memory:", timeout=_PATIENCE)) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA} {earlier.SCHEMA}")
            try:
                return work(Answers(store, database, place))
            except (zlib.error, json.JSONDecodeError) as error:
                raise Damaged(str(error)) from error

    store.objects.filters.drop_stale_caches()
    repository = store.repository
    subject = sorted(repository.shallow_commits()), [] if store.is_adopted else folders_with_marks(repository)
    place = cache_file(repository.cache_dir, "verdicts", subject) if is_cached else None
    return with_database(place, work_with)
