"""The few fields that are asked of every run record in the tree. Front matter is slow to read, so they are cached."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.names import RUNS
from gitmemory.repo.snapshots import Snapshot, WorkTree
from gitmemory.store.records import RunRecord
from gitmemory.store.store import Store

_WORTH_SAVING = 10  # records; fewer are read sooner than the cache is opened or written


class Gist(NamedTuple):
    run: str
    started: str
    schedule: str
    cost: str
    uncounted: str


def gists(store: Store, paths: Collection[str], holding: bytes = b"") -> dict[str, Gist]:
    """Of the records at these paths that hold a word, in their order."""
    read = dict(_contents(store.current, {*paths})) if paths else {}
    pages = {path: read[path] for path in paths if path in read and holding in read[path]}
    if len(pages) < _WORTH_SAVING:
        return {path: gist_of(RunRecord.parse(page)) for path, page in pages.items()}
    from gitmemory.store.cached import Cached

    cache = Cached[dict[str, tuple[bytes, tuple[str, ...]]]](store.repository, "gists")
    known, fresh = cache.load() or {}, 0
    for path, page in pages.items():
        digest = hashlib.blake2b(page, digest_size=16).digest()
        if path not in known or known[path][0] != digest:
            known[path], fresh = (digest, tuple(gist_of(RunRecord.parse(page)))), fresh + 1
    if fresh >= _WORTH_SAVING:
        present = {f"{RUNS}/{name}" for name in store.current.names(RUNS)}
        cache.save({path: each for path, each in known.items() if path in present})
    return {path: Gist._make(known[path][1]) for path in pages}


def gist_of(record: RunRecord) -> Gist:
    return Gist(record.run, record.started, record.schedule, f"{record.cost or 0:f}", str(record.uncounted))


def _contents(snapshot: Snapshot, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """On the disk, the folder's place is checked once and not for each file, which would take most of the time."""
    if not isinstance(snapshot, WorkTree) or snapshot.left_out:
        yield from ((path, snapshot.read(path) or b"") for path in paths)
        return
    with os.scandir(snapshot.place(RUNS)) as files:
        for file in files:
            if (path := f"{RUNS}/{file.name}") in paths and file.is_file(follow_symlinks=False):
                yield path, Path(file).read_bytes()
