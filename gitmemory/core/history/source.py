"""Tracing some files up to a commit or the work tree, through the cache where it can be used."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime

from gitmemory.core.base.cache import CachedValue, cache_file, database_file, retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.globs import as_pathspecs, fits
from gitmemory.core.base.model import UNCOMMITTED, Progress
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import Repository
from gitmemory.core.history.database import LineageDatabase, StepRow
from gitmemory.core.history.differences import changed_pairs, differ
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.walk import Walk

_ON_DISK = "uncommitted "
_TIMEOUT = 3600.0  # seconds to wait for another process's first pass


@dataclass(frozen=True)
class Source:
    """What to trace: these files up to `tip`, and then, if given, their uncommitted bytes."""

    objects: Objects
    roles: Mapping[str, Role]
    tip: str | None
    now: datetime
    uncommitted: Mapping[str, bytes | None] | None = None
    progress: Progress | None = None
    globs: Sequence[str] = ()  # of the memory; `roles` has every file that ever fitted one

    @contextmanager
    def open_lineage(self) -> Iterator[Lineage]:
        """Bring the cache up to date, and yield the lineage. The caller must have `@retry_on_cache_error`."""
        self.objects.filters.drop_stale_caches()
        place = cache_file(self.objects.repository.cache_dir, "lineage", self.subject())
        with database_file(place) as file, closing(LineageDatabase(file, _TIMEOUT)) as cache:
            walk = Walk(self.objects, cache, dict(sorted(self.roles.items())), self.progress)
            step = walk.reach(self.tip) if self.tip else 0
            lineage = self._lineage(cache, walk, step)
            try:
                yield lineage
            except UsageError:
                cache.commit()  # a mistyped id must not cost a first pass
                raise
            cache.commit()

    @retry_on_cache_error
    def formerly_named(self, name: str) -> list[str]:
        """Return the beliefs of the list that an earlier release knew by this id, the live ones first."""
        with self.open_lineage() as lineage:
            return lineage.formerly_named(name, self._read)

    def subject(self) -> object:
        """What sets its cache apart from another's. A new file that fits a glob has no past, so it changes nothing."""
        named = (
            (path, role.name)
            for path, role in self.roles.items()
            if role not in (MEMORY, DATA) or not any(fits(path, glob) for glob in self.globs)
        )
        return sorted(named), sorted(self.globs)

    def _lineage(self, cache: LineageDatabase, walk: Walk, step: int) -> Lineage:
        lineage = Lineage(cache, step, self.roles)
        if not self.uncommitted:
            return lineage
        from gitmemory.core.history.tracer import Tracer  # a repeat question need not load the matcher

        base = lineage.state
        blobs = {path: blob for path, blob in {**base.blobs, **self._uncommitted_blobs()}.items() if blob}
        files, between = walk.files(), differ(self._read)
        differences = {name: between(pair) for name, pair in changed_pairs(files, base.blobs, blobs).items()}
        is_cut = any(difference.is_old_unreadable for difference in differences.values())
        row = self._add_uncommitted_step(cache, step, is_cut)
        Tracer(cache, files).advance(row, [base], blobs, differences)
        return Lineage(cache, row.step, self.roles)

    def _add_uncommitted_step(self, cache: LineageDatabase, last: int, is_cut: bool = False) -> StepRow:
        """Add a temporary step for uncommitted edits. The next walk deletes it."""
        cache.cut_back(last)
        date = self.now.isoformat(timespec="seconds")
        cache.add_step(row := StepRow(last + 1, UNCOMMITTED, date, "Not Committed Yet", is_cut, False, last + 1))
        return row

    def _uncommitted_blobs(self) -> dict[str, str]:
        """Names that `_read` takes as it does a blob's; "" for a file that is gone."""
        return {path: "" if data is None else _ON_DISK + path for path, data in (self.uncommitted or {}).items()}

    def _read(self, blob: str, path: str) -> bytes:
        if blob.startswith(_ON_DISK):
            return (self.uncommitted or {})[blob.removeprefix(_ON_DISK)] or b""
        return self.objects.read_file(blob, path)


def files_ever(repository: Repository, tip: str | None, globs: Sequence[str]) -> set[str]:
    """Return the files that ever fitted these globs, since what a deleted one said is still part of the history.

    Those of other branches may be among them, which does no harm. Only new commits are read.
    """
    if not (tip and globs):
        return set()
    subject = sorted(globs), sorted(repository.shallow_commits())
    cache = CachedValue[tuple[str, set[str]]](repository.cache_dir, "files", subject)
    known, found = cache.load() or ("", set())
    if known != tip:
        span = [tip, f"^{known}"] if known and repository.find(known) else [tip]
        listed = repository.paths_changed(["--full-history", *span], as_pathspecs(globs))
        storable = (path for path in listed if path.encode(errors="replace").decode() == path)
        found |= {path for path in storable if any(fits(path, glob) for glob in globs)}
        cache.save((tip, found))
    return found
