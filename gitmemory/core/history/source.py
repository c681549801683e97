"""Open the lineage of a set of files, at a commit or in the work tree, and bring its cache up to date.

The lineage is every version that the files' entries have had. It is cached in SQLite, where each commit has a number,
called its step.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime

from gitmemory.core.base.cache import CachedValue, prepare_cache_file, retry_on_cache_error, use_database_file
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.globs import globs_to_pathspecs, matches_glob
from gitmemory.core.base.model import UNCOMMITTED, Progress
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import Repository
from gitmemory.core.history.database import LineageDatabase, StepRow
from gitmemory.core.history.differences import find_changed_blobs, make_differ
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.walk import Walk

_UNCOMMITTED_BLOB_PREFIX = "uncommitted "  # followed by a path, this is the made-up blob id of an uncommitted file
_LOCK_TIMEOUT_SECONDS = 3600.0  # another process may be building the cache for a long history


@dataclass(frozen=True)
class LineageSource:
    """What to trace: some files up to the commit `tip`, and then their uncommitted edits if there are any."""

    objects: Objects
    roles: Mapping[str, Role]  # the files, by path; this includes every file that ever matched one of `globs`
    tip: str | None
    now: datetime
    uncommitted: Mapping[str, bytes | None] | None = None  # the content by path; None for a deleted file
    progress: Progress | None = None
    globs: Sequence[str] = ()  # the patterns that select the memory files

    @contextmanager
    def open_lineage(self) -> Iterator[Lineage]:
        """Bring the cache up to date, and yield the lineage. The caller must have `@retry_on_cache_error`."""
        self.objects.filters.drop_stale_caches()
        cache_path = prepare_cache_file(self.objects.repository.cache_dir, "lineage", self.cache_key())
        with use_database_file(cache_path) as file, closing(LineageDatabase(file, _LOCK_TIMEOUT_SECONDS)) as cache:
            sorted_roles = dict(sorted(self.roles.items()))
            walk = Walk(self.objects, cache, sorted_roles, self.progress)
            tip_step = walk.trace_up_to(self.tip) if self.tip else 0
            lineage = self._build_lineage(cache, walk, tip_step)
            try:
                yield lineage
            except UsageError:
                cache.commit()  # a mistyped id must not throw away the work of building the cache
                raise
            cache.commit()

    @retry_on_cache_error
    def find_by_former_id(self, name: str) -> list[str]:
        """Return the ids of the items in the list that had this id in release 0.2, the live ones first."""
        with self.open_lineage() as lineage:
            return lineage.find_by_former_id(name, self._read_blob)

    @retry_on_cache_error
    def find_by_old_ids(self, old_ids: Collection[str]) -> dict[str, list[str]]:
        """Return today's ids for each id that format 1 or release 0.2 gave out. Skip all other ids."""
        with self.open_lineage() as lineage:
            return lineage.find_by_old_ids(old_ids, self._read_blob)

    def cache_key(self) -> object:
        """Return a value that identifies this source's cache file.

        Files that match a glob are left out. A new one has no history, so the same cache stays valid.
        """
        listed_files = []
        for path, role in self.roles.items():
            is_from_glob = role in (MEMORY, DATA) and _matches_any(path, self.globs)
            if not is_from_glob:
                listed_files.append((path, role.name))
        return sorted(listed_files), sorted(self.globs)

    def _build_lineage(self, cache: LineageDatabase, walk: Walk, tip_step: int) -> Lineage:
        """Return the lineage at the tip, extended by the uncommitted edits."""
        committed = Lineage(cache, tip_step, self.roles)
        if not self.uncommitted:
            return committed

        base = committed.state
        blobs = {**base.blobs, **self._uncommitted_blobs()}
        blobs = {path: blob for path, blob in blobs.items() if blob}  # drop the deleted files
        changed_blobs = find_changed_blobs(walk.files(), base.blobs, blobs)
        compare = make_differ(self._read_blob)
        differences = {path: compare(pair) for path, pair in changed_blobs.items()}

        has_unknown_past = any(difference.is_old_unreadable for difference in differences.values())
        row = self._add_uncommitted_step(cache, tip_step, has_unknown_past)
        walk.tracer.trace_commit(row, [base], blobs, differences)
        return Lineage(cache, row.step, self.roles)

    def _add_uncommitted_step(self, cache: LineageDatabase, tip_step: int, has_unknown_past: bool = False) -> StepRow:
        """Add a temporary step for uncommitted edits. The next walk deletes it."""
        cache.delete_after(tip_step)
        step = tip_step + 1
        row = StepRow(
            step=step,
            commit=UNCOMMITTED,
            date=self.now.isoformat(timespec="seconds"),
            author="Not Committed Yet",
            has_unknown_past=has_unknown_past,
            is_first_parent=False,
            state_step=step,
        )
        cache.add_step(row)
        return row

    def _uncommitted_blobs(self) -> dict[str, str]:
        """Return a made-up blob id for each uncommitted file, which `_read_blob` accepts. A deleted file gets ""."""
        blobs = {}
        for path, content in (self.uncommitted or {}).items():
            blobs[path] = "" if content is None else _UNCOMMITTED_BLOB_PREFIX + path
        return blobs

    def _read_blob(self, blob: str, path: str) -> bytes:
        if not blob.startswith(_UNCOMMITTED_BLOB_PREFIX):
            return self.objects.read_file(blob, path)
        contents = self.uncommitted or {}
        return contents[blob.removeprefix(_UNCOMMITTED_BLOB_PREFIX)] or b""


def find_files_in_history(repository: Repository, tip: str | None, globs: Sequence[str]) -> set[str]:
    """Return the paths that matched these globs in any commit, since a deleted file is still part of the history.

    The result is cached, and only new commits are read. So it may include paths from other branches, which is harmless.
    """
    if not tip or not globs:
        return set()
    cache_key = (sorted(globs), sorted(repository.shallow_commits()))
    cache = CachedValue[tuple[str, set[str]]](repository.cache_dir, "files", cache_key)
    cached_tip, paths = cache.load() or ("", set())
    if cached_tip == tip:
        return paths

    revisions = [tip]
    if cached_tip and repository.find_commit(cached_tip):
        revisions.append(f"^{cached_tip}")
    for path in repository.paths_changed(["--full-history", *revisions], globs_to_pathspecs(globs)):
        if is_utf8(path) and _matches_any(path, globs):
            paths.add(path)
    cache.save((tip, paths))
    return paths


def is_utf8(path: str) -> bool:
    """Return whether a path is valid UTF-8. SQLite cannot store any other."""
    return path.encode(errors="replace").decode() == path


def _matches_any(path: str, globs: Sequence[str]) -> bool:
    return any(matches_glob(path, glob) for glob in globs)
