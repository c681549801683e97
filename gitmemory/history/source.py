"""Tracing some files up to a commit or the work tree, through the cache where it can be used."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from gitmemory.base.cache import cache_file, with_database
from gitmemory.base.errors import UsageError
from gitmemory.base.globs import fits
from gitmemory.base.model import UNCOMMITTED, Progress
from gitmemory.formats.data import DATA
from gitmemory.formats.memory import MEMORY
from gitmemory.formats.role import Role
from gitmemory.git.objects import Objects
from gitmemory.history.database import LineageDatabase, StepRow
from gitmemory.history.differences import differ
from gitmemory.history.lineage import Lineage
from gitmemory.history.tracer import Tracer, changed_pairs
from gitmemory.history.walk import TooFarBehind, Walk

T = TypeVar("T")
_ON_DISK = "uncommitted "
_GLIMPSE = 0.05  # seconds that a caller in a hurry waits for the cache
_PATIENCE = 3600.0  # seconds to wait for another process's first pass
_CATCH_UP = 150  # commits that a caller in a hurry will trace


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

    def ask(self, question: Callable[[Lineage], T], hurried: int = 0) -> T:
        """Put a question to the lineage.

        A `hurried` caller waits for no first pass and no other process. Where the cache is cold, its question
        is put to that many recent commits instead.
        """

        def work(place: Path | None) -> T:
            if place:
                with suppress(TooFarBehind):
                    cache, most = (
                        LineageDatabase(place, _GLIMPSE if hurried else _PATIENCE),
                        _CATCH_UP if hurried else None,
                    )
                    return self._ask(cache, question, lambda walk, tip: walk.reach(tip, most))
            if hurried:
                return self._ask(LineageDatabase(None, 0), question, lambda walk, tip: walk.reach_recent(tip, hurried))
            return self._ask(LineageDatabase(None, 0), question, Walk.reach)

        return with_database(cache_file(self.objects.repository.cache_dir, "lineage", self.subject()), work)

    def _ask(self, cache: LineageDatabase, question: Callable[[Lineage], T], reach: Callable[[Walk, str], int]) -> T:
        with closing(cache):
            walk = Walk(self.objects, cache, dict(sorted(self.roles.items())), self.progress)
            lineage = self._lineage(cache, walk, reach(walk, self.tip) if self.tip else 0)
            try:
                answer = question(lineage)
            except UsageError:
                cache.database.execute("COMMIT")  # a mistyped id must not cost a first pass
                raise
            cache.database.execute("COMMIT")
            return answer

    def formerly_named(self, name: str) -> list[str]:
        """Return the beliefs of the list that an earlier release knew by this id, the live ones first."""
        return self.ask(lambda lineage: lineage.formerly_named(name, self._read))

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
        base, row = lineage.state, self._add_uncommitted_step(cache, step)
        blobs = {path: blob for path, blob in {**base.blobs, **self._uncommitted_blobs()}.items() if blob}
        files, between = walk.files(), differ(self._read)
        differences = {name: between(pair) for name, pair in changed_pairs(files, base.blobs, blobs).items()}
        Tracer(cache, files).advance(row, [base], blobs, differences)
        return Lineage(cache, row.step, self.roles)

    def _add_uncommitted_step(self, cache: LineageDatabase, last: int) -> StepRow:
        """It is off the spine, so that the next walk cuts it away."""
        cache.cut_back(last)
        date = self.now.isoformat(timespec="seconds")
        cache.add_step(row := StepRow(last + 1, UNCOMMITTED, date, "Not Committed Yet", False, False, last + 1))
        return row

    def _uncommitted_blobs(self) -> dict[str, str]:
        """Names that `_read` takes as it does a blob's; "" for a file that is gone."""
        return {path: "" if data is None else _ON_DISK + path for path, data in (self.uncommitted or {}).items()}

    def _read(self, blob: str) -> bytes:
        path = blob.removeprefix(_ON_DISK)
        if path == blob:
            return self.objects.read(blob)
        return (self.uncommitted or {})[path] or b""
