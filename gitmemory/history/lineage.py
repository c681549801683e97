"""The lineage of some files as of one commit or the work tree, and the questions that it answers."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from gitmemory.core.errors import UsageError
from gitmemory.core.model import UNCOMMITTED, Moment, Role
from gitmemory.history.cache import Cache, State, Version, cache_file, discard
from gitmemory.history.differences import differ, keys_of
from gitmemory.history.tracer import Tracer
from gitmemory.history.walk import Progress, TooFarBehind, Walk
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.repo.objects import Objects
from gitmemory.text.secrets import redact

T = TypeVar("T")
_PATIENCE = 3600.0  # seconds to wait for another process's first pass
_CATCH_UP = 150  # commits that a caller in a hurry will trace


@dataclass(frozen=True)
class Belief:
    """A live entry with its origin. `inferred` says that some link back to that origin is a guess."""

    id: str
    path: str
    line: int
    end_line: int
    text: str
    inferred: bool
    first_seen: Moment
    since: Moment


@dataclass(frozen=True)
class Event:
    """One thing that happened to a belief. `related` is the belief that it was merged into or split from."""

    id: str
    event: str
    commit: str
    date: str
    author: str
    path: str
    text: str
    previous: str | None
    inferred: bool
    evidence: str
    related: str | None


class Lineage:
    """Valid only inside the call that `Source.ask` makes."""

    def __init__(self, cache: Cache, step: int) -> None:
        self.cache, self.step = cache, step
        self._moments: dict[int, Moment] = {}

    @cached_property
    def state(self) -> State:
        return self.cache.state(self.cache.one("SELECT state FROM steps WHERE step = ?", self.step) or 0)

    @cached_property
    def alive(self) -> dict[str, Version]:
        return {version.belief: version for file in self.state.live.values() for version in file.values()}

    def versions(self, condition: str = "1", *values: object) -> list[Version]:
        return self.cache.versions(f"step <= ? AND {condition}", self.step, *values)

    def moment(self, step: int) -> Moment:
        if step not in self._moments:
            query = "SELECT hash, date, author, is_cut FROM steps WHERE step = ?"
            row = self.cache.database.execute(query, (step,)).fetchone()
            if not row:
                raise sqlite3.DatabaseError("a step is missing")
            self._moments[step] = Moment(row[0], row[1], row[2], bool(row[3]))
        return self._moments[step]

    def placed(self, path: str, document: Document) -> list[tuple[Entry, Version]]:
        """Each entry of a file, as it is at this step, with its version."""
        live = self.state.live.get(path, {})
        return [
            (entry, live[key]) for entry, key in zip(document.entries, keys_of(document), strict=True) if key in live
        ]

    def beliefs(self, path: str, document: Document) -> list[Belief]:
        return [self.belief(entry, version) for entry, version in self.placed(path, document)]

    def belief(self, entry: Entry, version: Version) -> Belief:
        origin = (bool(version.inferred), self.moment(version.first), self.moment(version.since))
        return Belief(version.belief, version.file, entry.line, entry.end_line, redact(entry.text), *origin)

    def events(self, versions: list[Version]) -> list[Event]:
        earlier = {each.number: each.text for each in self.cache.numbered({v.previous or 0 for v in versions})}
        events = []
        for each in filter(lambda version: version.event, versions):
            when, before = self.moment(each.step), earlier.get(each.previous or 0)
            said = (each.path, redact(each.text), None if before is None else redact(before))
            link = (bool(each.evidence), each.evidence, each.related or None)
            events.append(Event(each.belief, each.event, when.commit, when.date, when.author, *said, *link))
        return events

    def blobs_of(self, path: str, most: int) -> list[tuple[str, str]]:
        """The date and blob of up to about `most` of a file's committed versions, evenly spread."""
        query = "SELECT date, blobs FROM states JOIN steps USING (step) WHERE on_spine AND step <= ? ORDER BY step"
        rows = self.cache.database.execute(query, (self.step,)).fetchall()
        spread = [(date, json.loads(blobs)) for date, blobs in rows[:: -1 - len(rows) // most]][::-1]
        return [(date, blobs[path]) for date, blobs in spread if path in blobs]

    def life(self, name: str) -> list[Version]:
        """Every version of the belief whose id starts with `name`, oldest first."""
        prefix = name.strip().lower()
        found = self.versions("belief >= ? AND belief < ? ORDER BY number", prefix, prefix + "~") if prefix else []
        beliefs = sorted({version.belief for version in found})
        if len(beliefs) != 1:
            cause = f"fits {len(beliefs)} beliefs" if beliefs else "is no belief's id"
            raise UsageError(f'"{name}" {cause}; `gitmemory blame`, `log` and `search` list ids')
        return found


@dataclass(frozen=True)
class Source:
    """What to trace: these files up to `tip`, and then, if given, their uncommitted bytes."""

    objects: Objects
    roles: Mapping[str, Role]
    tip: str | None
    now: datetime
    uncommitted: Mapping[str, bytes | None] | None = None
    progress: Progress | None = None

    def ask(self, question: Callable[[Lineage], T], hurried: int = 0) -> T:
        """Put a question to the lineage.

        A `hurried` caller waits for no first pass and no other process. Where the cache is cold, its question
        is put to that many recent commits instead.
        """
        place = cache_file(self.objects.repository.cache_dir, "lineage", sorted(self.roles.items()))
        for _ in range(2 if place else 0):
            assert place
            try:
                cache = Cache(place, 0.05 if hurried else _PATIENCE)
                return self._ask(cache, question, lambda walk, tip: walk.reach(tip, _CATCH_UP if hurried else None))
            except TooFarBehind:
                break
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_FULL")):
                    break
                discard(place)
        return self._ask(
            Cache(None, 0), question, lambda walk, tip: walk.reach_recent(tip, hurried) if hurried else walk.reach(tip)
        )

    def _ask(self, cache: Cache, question: Callable[[Lineage], T], reach: Callable[[Walk, str], int]) -> T:
        with closing(cache.database) as database:
            walk = Walk(self.objects, cache, dict(sorted(self.roles.items())), self.progress)
            lineage = Lineage(cache, reach(walk, self.tip) if self.tip else 0)
            if self.uncommitted:
                lineage = self._with_uncommitted(lineage, walk)
            try:
                answer = question(lineage)
            except UsageError:
                database.execute("COMMIT")  # a mistyped id must not cost a first pass
                raise
            database.execute("COMMIT")
            return answer

    def _with_uncommitted(self, lineage: Lineage, walk: Walk) -> Lineage:
        """One more step, off the spine, so that the next walk cuts it away."""
        cache, step, edits = lineage.cache, lineage.step + 1, self.uncommitted or {}
        base, date = lineage.state, self.now.isoformat(timespec="seconds")
        cache.cut_back(lineage.step)
        cache.add_step(step, UNCOMMITTED, date, "Not Committed Yet", False, False, step)
        blobs = {path: blob for path, blob in base.blobs.items() if path not in edits}
        blobs |= {path: f"uncommitted {path}" for path, data in edits.items() if data is not None}

        def read_blob(blob: str) -> bytes:
            path = blob.removeprefix("uncommitted ")
            return self.objects.read(blob) if path == blob else edits[path] or b""

        Tracer(cache, walk.files(), differ(read_blob)).advance(step, "", [base], blobs)
        return Lineage(cache, step)
