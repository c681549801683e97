"""The index of run records: the few fields that are asked of all of them. Front matter is slow to read."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any, NamedTuple

from gitmemory.agent.runs.records import RunRecord, in_order, record_paths
from gitmemory.agent.runs.state import LocalState, RunEvent
from gitmemory.core.base.cache import CachedValue
from gitmemory.core.git.commits import blob_changes, commits
from gitmemory.core.git.snapshots import Snapshot, WorkTree
from gitmemory.core.store.store import Store

_WORTH_SAVING = 10  # records; fewer are read sooner than the cache is opened or written


class IndexedRecord(NamedTuple):
    run: str
    started: str = ""
    schedule: str = ""
    cost: str = ""
    uncounted: str = ""
    events: tuple[tuple[str, ...], ...] = ()  # the fields of each

    @classmethod
    def of(cls, record: RunRecord) -> IndexedRecord:
        cost, events = f"{record.cost or 0:f}", tuple(map(astuple, record.events))
        return cls(record.run, record.started, record.schedule, cost, str(record.uncounted), events)


class _Index(NamedTuple):
    tip: str
    history: dict[str, str]  # up to the tip, the last blob of every record that there ever was
    by_blob: dict[str, tuple[Any, ...]]  # the fields of each record that has been read


def indexed_records(store: Store, paths: Collection[str], holding: bytes = b"") -> dict[str, IndexedRecord]:
    """Read the records at these paths, as they now are. A record that lacks the bytes `holding` is left out."""
    read = dict(_contents(store.current, {*paths})) if paths else {}
    pages = {path: read[path] for path in paths if path in read and holding in read[path]}
    if len(pages) < _WORTH_SAVING:
        return {path: IndexedRecord.of(RunRecord.parse(page)) for path, page in pages.items()}
    cache = _cache(store)
    index, algorithm = cache.load() or _Index("", {}, {}), "sha256" if len(store.head.commit or "") > 40 else "sha1"
    blobs = {
        path: hashlib.new(algorithm, b"blob %d\0%b" % (len(page), page)).hexdigest() for path, page in pages.items()
    }
    fresh = {blob: _fields(pages[path]) for path, blob in blobs.items() if blob not in index.by_blob}
    index.by_blob.update(fresh)
    if len(fresh) >= _WORTH_SAVING:
        cache.save(index)
    return {path: IndexedRecord._make(index.by_blob[blob]) for path, blob in blobs.items()}


def all_events(store: Store) -> list[RunEvent]:
    """The events of every record in the history or on the disk, and those that wait for a record. Oldest first."""
    found = _ever_committed(store, store.head.commit) if store.head.commit else {}
    found |= indexed_records(store, [path for path in record_paths(store.current, store.now) if path not in found])
    events = [RunEvent(*fields) for path in sorted(found) for fields in found[path].events]
    return in_order(events, LocalState(store.repository))


def _ever_committed(store: Store, tip: str) -> dict[str, IndexedRecord]:
    """Only new commits are read."""
    cache = _cache(store)
    index = cache.load() or _Index("", {}, {})
    if index.tip != tip:
        history = _history(store, index, tip)
        unread = {blob: path for path, blob in history.items() if blob not in index.by_blob}
        read = store.objects.bulk_reader(unread)
        known = index.by_blob | {blob: _fields(read(blob, path)) for blob, path in unread.items()}
        cache.save(index := _Index(tip, history, {blob: known[blob] for blob in history.values()}))
    return {path: IndexedRecord._make(index.by_blob[blob]) for path, blob in index.history.items()}


def _history(store: Store, index: _Index, tip: str) -> dict[str, str]:
    """If a record was edited, only the whole history says which of its versions is the last."""
    if index.tip and store.repository.is_ancestor(index.tip, tip):
        blobs = dict(index.history)
        if all(blobs.setdefault(path, blob) == blob for path, blob in _written(store, tip, f"^{index.tip}")):
            return blobs
    return dict(reversed(_written(store, tip)))


def _written(store: Store, *revisions: str) -> list[tuple[str, str]]:
    """Each version of a record that these commits write, as its path and blob, newest first."""
    walk = commits(store.repository, "--date-order", *revisions, "--", messages=False)
    changes = blob_changes(store.repository, walk, [store.root.runs]).values()
    return [(path, blob) for each in changes for path, blob in each.items() if blob and store.root.is_record(path)]


def _cache(store: Store) -> CachedValue[_Index]:
    store.objects.filters.drop_stale_caches()
    repository = store.repository
    return CachedValue(repository.cache_dir, "records", sorted(repository.shallow_commits()), [_Index])


def _fields(page: bytes) -> tuple[Any, ...]:
    """A plain tuple is loaded several times sooner."""
    return tuple(IndexedRecord.of(RunRecord.parse(page)))


def _contents(snapshot: Snapshot, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """On the disk, the folder's place is checked once and not for each file, which would take most of the time."""
    if not isinstance(snapshot, WorkTree) or snapshot.left_out:
        yield from ((path, snapshot.read(path) or b"") for path in paths)
        return
    with os.scandir(snapshot.place(snapshot.root.runs)) as files:
        for file in files:
            if (path := f"{snapshot.root.runs}/{file.name}") in paths and file.is_file(follow_symlinks=False):
                yield path, Path(file).read_bytes()
