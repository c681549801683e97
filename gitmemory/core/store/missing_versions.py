"""Trace the history although git lacks some old versions of the files, as a damaged or an offline partial clone does.

The last readable version stands in for a missing one, so what changed in it seems to have changed later. That is good
enough to show the present memory with a warning. A command that reports or reverts the history must fail instead.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from gitmemory.core.base.cache import hash_text
from gitmemory.core.base.errors import MissingObjectError
from gitmemory.core.git.commits import commits_touching
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import Repository
from gitmemory.core.git.snapshots import CommitSnapshot
from gitmemory.core.store.store import Store

T = TypeVar("T")


def read_despite_missing_versions(store: Store, read: Callable[[Store, list[str]], T]) -> T:
    """Call `read` with the store. If git lacks a version, call it again with a store that skips it, and a warning."""
    try:
        return read(store, [])
    except MissingObjectError as error:
        # What is traced with a gap gets a cache of its own, so that no answer rests on it once the version is back.
        repository = store.repository.with_cache_subfolder(f"incomplete-{hash_text(str(error)):x}")
        warning = (
            f"The history is incomplete: {error}. Other versions may be missing too. "
            "The present text is complete, but an entry's id, age or author may be wrong. "
            "If a command fails with this error, edit the file by hand."
        )

    lenient_store = store.with_snapshot(store.current_snapshot)
    lenient_store.history_objects = _LenientObjects(repository)
    try:
        return read(lenient_store, [warning])
    finally:
        lenient_store.history_objects.close()


class _LenientObjects(Objects):
    """Reads the last readable version of a file in place of a missing one."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._versions_by_path: dict[str, list[str]] = {}

    def read_file(self, blob: str, path: str) -> bytes:
        for version in self._iter_versions_from(blob, path):
            if version in self._local_ids:  # for any other, git would try the remote again
                with suppress(MissingObjectError):
                    return super().read_file(version, path)
        return b""

    def bulk_reader(self, blobs: Collection[str]) -> Callable[[str, str], bytes]:
        return self.read_file

    @cached_property
    def _local_ids(self) -> set[str]:
        return self.list_local_ids()

    def _iter_versions_from(self, blob: str, path: str) -> Iterator[str]:
        """Yield the blob, and then the blobs that the file had before it, newest first."""
        yield blob
        if path not in self._versions_by_path:
            commits = commits_touching(self.repository, ["HEAD"], [path])
            self._versions_by_path[path] = [CommitSnapshot(self, commit).entry(path)[1] for commit in commits]
        versions = self._versions_by_path[path]
        if blob in versions:
            yield from versions[versions.index(blob) + 1 :]
