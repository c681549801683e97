"""A cached index of the run records, the files in runs/ that each describe one run.

Parsing a record's front matter is slow. So the few fields that are needed from every record are cached, under the git
blob id of the record.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection
from dataclasses import astuple
from pathlib import Path
from typing import Any, NamedTuple

from gitmemory.agent.runs.records import RunRecord, add_pending_events, list_record_paths
from gitmemory.agent.runs.state import LocalState, RunEvent
from gitmemory.core.base.cache import CachedValue
from gitmemory.core.git.commits import list_commits, read_blob_changes
from gitmemory.core.git.snapshots import Snapshot, WorkTree
from gitmemory.core.store.store import Store

_MIN_RECORDS_TO_CACHE = 10  # with fewer, parsing them is faster than reading or writing the cache
_SHA1_HEX_DIGITS = 40


class IndexedRecord(NamedTuple):
    """The fields of a RunRecord that the index keeps."""

    run: str
    started: str = ""
    schedule: str = ""
    cost: str = ""
    uncounted: str = ""
    events: tuple[tuple[str, ...], ...] = ()  # the fields of each RunEvent

    @classmethod
    def from_record(cls, record: RunRecord) -> IndexedRecord:
        return cls(
            run=record.run,
            started=record.started,
            schedule=record.schedule,
            cost=f"{record.cost or 0:f}",
            uncounted=str(record.uncounted),
            events=tuple(astuple(event) for event in record.events),
        )


class _Index(NamedTuple):
    tip: str  # the commit up to which `blob_by_path` is complete
    blob_by_path: dict[str, str]  # the last version of every record that was ever committed
    fields_by_blob: dict[str, tuple[Any, ...]]  # each IndexedRecord as a plain tuple, which loads several times faster


def load_indexed_records(store: Store, paths: Collection[str], containing: bytes = b"") -> dict[str, IndexedRecord]:
    """Return the current version of the records at these paths, by path.

    As a quick filter, any record whose file lacks the bytes `containing` is skipped without being parsed.
    """
    if not paths:
        return {}
    files = _read_files(store.current_snapshot, set(paths))
    content_by_path = {path: files[path] for path in paths if path in files and containing in files[path]}
    if len(content_by_path) < _MIN_RECORDS_TO_CACHE:
        return {path: _parse_record(content) for path, content in content_by_path.items()}

    cache = _open_cache(store)
    index = _load_index(cache)
    algorithm = "sha256" if len(store.head.commit or "") > _SHA1_HEX_DIGITS else "sha1"
    blob_by_path = {path: _compute_blob_id(content, algorithm) for path, content in content_by_path.items()}

    new_fields = {
        blob: tuple(_parse_record(content_by_path[path]))
        for path, blob in blob_by_path.items()
        if blob not in index.fields_by_blob
    }
    index.fields_by_blob.update(new_fields)
    if len(new_fields) >= _MIN_RECORDS_TO_CACHE:
        cache.save(index)
    return _look_up_records(index, blob_by_path)


def list_all_events(store: Store) -> list[RunEvent]:
    """Return the events of all runs, oldest first.

    They come from every record in the history or on disk, and from the events that are not in a record yet.
    """
    record_by_path = _load_committed_records(store, store.head.commit) if store.head.commit else {}
    uncommitted_paths = [
        path for path in list_record_paths(store.current_snapshot, store.now) if path not in record_by_path
    ]
    record_by_path |= load_indexed_records(store, uncommitted_paths)

    events = []
    for path in sorted(record_by_path):
        for fields in record_by_path[path].events:
            events.append(RunEvent(*fields))
    return add_pending_events(events, LocalState(store.repository))


def _load_committed_records(store: Store, tip: str) -> dict[str, IndexedRecord]:
    """Return every record that was ever committed, even if it has since been deleted. Only new ones are parsed."""
    cache = _open_cache(store)
    index = _load_index(cache)
    if index.tip != tip:
        index = _update_index(store, index, tip)
        cache.save(index)
    return _look_up_records(index, index.blob_by_path)


def _update_index(store: Store, index: _Index, tip: str) -> _Index:
    blob_by_path = _find_last_versions(store, index, tip)
    unparsed = {blob: path for path, blob in blob_by_path.items() if blob not in index.fields_by_blob}
    read_blob = store.objects.bulk_reader(unparsed)
    new_fields = {blob: tuple(_parse_record(read_blob(blob, path))) for blob, path in unparsed.items()}

    all_fields = index.fields_by_blob | new_fields
    fields_in_use = {blob: all_fields[blob] for blob in blob_by_path.values()}
    return _Index(tip, blob_by_path, fields_in_use)


def _find_last_versions(store: Store, index: _Index, tip: str) -> dict[str, str]:
    """Return the blob of the last version of each record in the history of `tip`, by path."""
    if index.tip and store.repository.is_ancestor(index.tip, tip):
        blob_by_path = dict(index.blob_by_path)
        for path, blob in _list_record_versions(store, tip, f"^{index.tip}"):
            if blob_by_path.setdefault(path, blob) != blob:
                break  # a record was edited, and only the whole history shows which of its versions is the last
        else:
            return blob_by_path

    oldest_first = reversed(_list_record_versions(store, tip))
    return dict(oldest_first)


def _list_record_versions(store: Store, *revisions: str) -> list[tuple[str, str]]:
    """Return the path and the blob of each version of a record that these commits write, newest first."""
    history = list_commits(store.repository, "--date-order", *revisions, "--", messages=False)
    versions = []
    for changed_files in read_blob_changes(store.repository, history, [store.root.runs_folder]).values():
        for path, blob in changed_files.items():
            if blob and store.root.is_run_record(path):
                versions.append((path, blob))
    return versions


def _open_cache(store: Store) -> CachedValue[_Index]:
    store.objects.filters.drop_stale_caches()
    repository = store.repository
    return CachedValue(repository.cache_dir, "records", sorted(repository.shallow_commits()), [_Index])


def _load_index(cache: CachedValue[_Index]) -> _Index:
    return cache.load() or _Index(tip="", blob_by_path={}, fields_by_blob={})


def _look_up_records(index: _Index, blob_by_path: dict[str, str]) -> dict[str, IndexedRecord]:
    return {path: IndexedRecord._make(index.fields_by_blob[blob]) for path, blob in blob_by_path.items()}


def _parse_record(content: bytes) -> IndexedRecord:
    return IndexedRecord.from_record(RunRecord.parse(content))


def _compute_blob_id(content: bytes, algorithm: str) -> str:
    """Return the id that `git hash-object` gives this content."""
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()


def _read_files(snapshot: Snapshot, paths: Collection[str]) -> dict[str, bytes]:
    """Return the content of these files from the runs folder, by path."""
    if not isinstance(snapshot, WorkTree) or snapshot.sparse_excluded:
        return {path: snapshot.read(path) or b"" for path in paths}

    # `snapshot.read` would validate the folder again for each file, and that would take most of the time.
    content_by_path = {}
    with os.scandir(snapshot.disk_path(snapshot.root.runs_folder)) as files:
        for file in files:
            path = f"{snapshot.root.runs_folder}/{file.name}"
            if path in paths and file.is_file(follow_symlinks=False):
                content_by_path[path] = Path(file).read_bytes()
    return content_by_path
