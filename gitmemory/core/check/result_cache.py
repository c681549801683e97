"""A SQLite cache of the results of checking each commit. If it is missing, every commit is simply checked again.

A result is keyed by the commit's id, which covers the commit's files, config and history. The name of the cache file
covers the version of the rules and the commits at which a shallow clone ends. Anything else that a result depends on
is recorded in `ExternalInputs`.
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
from gitmemory.core.base.cache import DamagedCacheError, prepare_cache_file, run_with_database
from gitmemory.core.check import ancestor_history
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.support import OpenedSource, SourceOpener
from gitmemory.core.store.discovery import find_layout_folders
from gitmemory.core.store.store import Store
from gitmemory.core.text.sources.references import Reference, ReferenceKind

T = TypeVar("T")

_SCHEMA = "CREATE TABLE IF NOT EXISTS results (hash TEXT, kind TEXT, result BLOB, PRIMARY KEY (hash, kind));"
_LOCK_TIMEOUT_SECONDS = 2.0  # enough, because every transaction is short


class ExternalInputs:
    """A record of what a check read from this machine or at this moment, as opposed to from commits."""

    def __init__(self) -> None:
        self.is_cacheable = True
        # The runs and files that an entry cited but that could not be read, each as (is_run, name).
        self.missing_sources: set[tuple[bool, str]] = set()

    def track(self, change: Change) -> Change:
        """Return a copy of the change that records here when a rule checks its signature or opens a cited source."""

        def check_signature() -> Signature:
            assert change.signature
            self.is_cacheable = False  # whether this machine can verify a signature may change from day to day
            return change.signature()

        return replace(
            change,
            signature=check_signature if change.signature else None,
            source_opener=_TrackedSources(change.source_opener, self),
        )


class _TrackedSources:
    """Opens the sources that entries cite, and records the missing ones."""

    def __init__(self, sources: SourceOpener, inputs: ExternalInputs) -> None:
        self._sources = sources
        self._inputs = inputs

    def open(self, reference: Reference, citing: str) -> OpenedSource:
        source = self._sources.open(reference, citing)
        is_missing = source.numbers is None
        if is_missing and reference.is_in_repository and reference.kind in (ReferenceKind.RUN, ReferenceKind.FILE):
            is_run = reference.kind is ReferenceKind.RUN
            self._inputs.missing_sources.add((is_run, reference.name))
        return source


class ResultCache:
    """An open cache, which keeps one result for each commit and kind of check."""

    def __init__(self, store: Store, database: sqlite3.Connection, path: Path | None) -> None:
        self.database = database
        self.path = path  # None if the database is only in memory
        self._store = store
        self._is_ignored = cache(lambda file: not store.repository.is_bare and store.repository.is_ignored(file))

    def get_or_compute(
        self, kind: str, commit: str, compute: Callable[[ExternalInputs], Any], extra_key: str = ""
    ) -> Any:
        """Return the cached result, or else call `compute` and cache its result.

        Either way, the result has been converted to JSON and back. A result that was cached with a different
        `extra_key` is computed again.
        """
        key = [commit, kind, extra_key]

        query = "SELECT result FROM results WHERE hash = ? AND kind = ?"
        for (compressed,) in self.database.execute(query, (commit, kind)).fetchall():
            *cached_key, missing_sources, were_allowed, result = json.loads(zlib.decompress(compressed))
            if cached_key == key and were_allowed == self._are_allowed_to_be_missing(missing_sources):
                return result

        inputs = ExternalInputs()
        result = compute(inputs)
        are_allowed = self._are_allowed_to_be_missing(inputs.missing_sources)
        record = json.dumps([*key, list(inputs.missing_sources), are_allowed, result], default=vars)
        if inputs.is_cacheable:
            self._save(commit, kind, record)
        return json.loads(record)[-1]

    def find_uncached(self, commits: Iterable[str]) -> list[str]:
        """Return the commits for which the cache has no result of any kind."""
        query = "SELECT 1 FROM results WHERE hash = ?"
        return [commit for commit in commits if not self.database.execute(query, [commit]).fetchall()]

    def _save(self, commit: str, kind: str, record: str) -> None:
        compressed = zlib.compress(record.encode())  # compression also adds a checksum
        with suppress(sqlite3.OperationalError), self.database as database:  # the cache may be read-only
            database.execute("REPLACE INTO results VALUES (?, ?, ?)", (commit, kind, compressed))

    def _are_allowed_to_be_missing(self, sources: Iterable[tuple[bool, str]]) -> list[bool]:
        """Return, for each missing source, whether it has a good reason to be missing.

        The run in progress has no record yet, and a file that git ignores is never committed.
        """
        return [name == self._store.author.run if is_run else self._is_ignored(name) for is_run, name in sources]


def with_result_cache(store: Store, action: Callable[[ResultCache], T], is_cached: bool = True) -> T:
    """Open the cache, call `action` with it, and return the result.

    If the cache turns out to be damaged, `action` is called again with a new one. If `is_cached` is false, it gets an
    empty cache in memory.
    """

    def open_and_call(path: Path | None) -> T:
        with closing(sqlite3.connect(path or ":memory:", timeout=_LOCK_TIMEOUT_SECONDS)) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA} {ancestor_history.SCHEMA}")
            try:
                return action(ResultCache(store, database, path))
            except (zlib.error, json.JSONDecodeError) as error:
                raise DamagedCacheError(str(error)) from error

    store.objects.filters.drop_stale_caches()

    repository = store.repository
    shallow_commits = sorted(repository.shallow_commits())
    detected_folders = [] if store.is_adopted else find_layout_folders(repository)
    path = (
        prepare_cache_file(repository.cache_dir, "verdicts", (shallow_commits, detected_folders)) if is_cached else None
    )
    return run_with_database(path, open_and_call)
