"""The lineage of the notes.

There may be thousands, and a commit touches few. So they have a cache of their own, which no hook opens, and it keeps
the live entries of each version of each note in place of a state of them all.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

from gitmemory.base.cache import Damaged
from gitmemory.formats.notes import NOTES, is_note
from gitmemory.git.commits import blob_edits
from gitmemory.git.snapshots import Committed
from gitmemory.history.database import Key, LineageDatabase, LiveEntries, StepRow, Version, packed
from gitmemory.history.differences import Pair, differ
from gitmemory.history.lineage import Lineage
from gitmemory.history.source import Source
from gitmemory.history.tracer import Tracer
from gitmemory.history.walk import Walk

T = TypeVar("T")
Edits = Mapping[str, Sequence[str]]  # by path, the blob in each parent and then the new one; "" for none

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS holdings (path TEXT, blob TEXT, step INTEGER, numbers BLOB)",
    "CREATE INDEX IF NOT EXISTS by_blob ON holdings (path, blob, step)",
    "CREATE INDEX IF NOT EXISTS holdings_by_step ON holdings (step)",
    "CREATE INDEX IF NOT EXISTS versions_by_step ON versions (step)",
    "CREATE TABLE IF NOT EXISTS traced (step INTEGER)",
    """CREATE TRIGGER IF NOT EXISTS cut_notes AFTER DELETE ON steps BEGIN
        DELETE FROM holdings WHERE step = old.step;
        UPDATE traced SET step = min(step, old.step - 1);
    END""",
)


class NoteLineage(Lineage):
    def __init__(self, cache: LineageDatabase, step: int, blob_of: Callable[[str], str]) -> None:
        super().__init__(cache, step, {})
        self.cache, self._blob_of = cache, blob_of

    def living(self, belief: str) -> Version | None:
        newest_first = (version for version in reversed(self.versions_of(belief)) if not version.is_end)
        return next((version for version in newest_first if version.number in self._held(version.file)), None)

    def latest(self, count: int) -> list[Version]:
        return self._versions("1 ORDER BY number DESC LIMIT ?", count)

    def _live_in(self, path: str) -> Mapping[Key, Version]:
        return {version.key: version for version in self._cache.numbered(self._held(path))}

    def _held(self, path: str) -> Sequence[int]:
        return _holding(self._cache, path, self._blob_of(path), self.step)


@dataclass(frozen=True, kw_only=True)
class NoteSource(Source):
    """`homes` are the files that have another role, whatever they fit."""

    homes: Sequence[str]

    def ask_notes(self, question: Callable[[NoteLineage], T]) -> T:
        return self.ask(lambda lineage: question(cast(NoteLineage, lineage)))

    def is_note(self, path: str) -> bool:
        """One whose name is not UTF-8 is checked like any other, but its name cannot be stored."""
        return self._fits(path) and path not in self.homes and path.encode(errors="replace").decode() == path

    def subject(self) -> object:
        return "notes", sorted(self.globs), sorted(filter(self._fits, self.homes))

    def _fits(self, path: str) -> bool:
        return is_note(path, self.globs, self.objects.repository.root)

    def _lineage(self, cache: LineageDatabase, walk: Walk, step: int) -> NoteLineage:
        for statement in _SCHEMA:
            cache.database.execute(statement)
        head, on_disk = Committed(self.objects, self.tip), self._uncommitted_blobs()

        def committed(path: str) -> str:
            return head.entry(path)[1] if head.is_file(path) else ""

        if (traced := cache.one("SELECT step FROM traced") or 0) < step:
            self._catch_up(cache, Lineage(cache, step, {}).commits_after(traced))
            cache.database.execute("DELETE FROM traced")
            cache.database.execute("INSERT INTO traced VALUES (?)", (step,))
        if on_disk:
            row = self._add_uncommitted_step(cache, step)
            edits = {path: [committed(path), blob] for path, blob in on_disk.items()}
            _NoteTracer(cache, self._read).trace(row, edits)
        return NoteLineage(cache, step + bool(on_disk), lambda path: on_disk.get(path, committed(path)))

    def _catch_up(self, cache: LineageDatabase, steps: Mapping[str, int]) -> None:
        listed = blob_edits(self.objects.repository, sorted(steps, key=steps.__getitem__), self.globs)
        work = [(commit, part) for commit, edits in listed.items() for part in self._parts(edits)]
        if not work:
            return
        read = self.objects.bulk_reader(
            {blob for _, edits in work for blobs in edits.values() for blob in blobs if blob}
        )
        tracer = _NoteTracer(cache, read)
        for done, (commit, edits) in enumerate(work, 1):
            tracer.trace(cache.step(steps[commit]), edits)
            if self.progress:
                self.progress(done, len(work))

    def _parts(self, edits: Edits) -> Iterator[Edits]:
        """Where notes are only added, no entry can have moved between them, and each is traced by itself."""
        edits = {path: blobs for path, blobs in edits.items() if self.is_note(path)}
        if any(blob for blobs in edits.values() for blob in blobs[:-1]):
            yield edits
        else:
            yield from ({path: blobs} for path, blobs in edits.items())


class _NoteTracer(Tracer):
    """Its states hold only the notes that a commit changed."""

    def __init__(self, cache: LineageDatabase, read: Callable[[str], bytes]) -> None:
        super().__init__(cache, ())
        self._differ = differ(read)

    def trace(self, commit: StepRow, edits: Edits) -> None:
        def live(path: str, blob: str) -> dict[Key, Version]:
            return {
                version.key: version for version in self._cache.numbered(_holding(self._cache, path, blob, commit.step))
            }

        sides = range(len(next(iter(edits.values()))) - 1)
        parents = [
            LiveEntries(0, 0, {}, {path: live(path, blobs[side]) for path, blobs in edits.items()}) for side in sides
        ]
        differences = {path: self._differ(Pair(blobs[0], blobs[-1], NOTES.name)) for path, blobs in edits.items()}
        self.advance(commit, parents, {path: blobs[-1] for path, blobs in edits.items() if blobs[-1]}, differences)

    def _keep(self, base: LiveEntries, new: LiveEntries, added: list[Version], dropped: list[Version]) -> LiveEntries:
        for path, blob in new.blobs.items():
            numbers = packed(new.live[path].values())
            self._cache.database.execute("INSERT INTO holdings VALUES (?, ?, ?, ?)", (path, blob, new.step, numbers))
        return new

    def _is_alive(self, belief: str, live: Mapping[str, Mapping[Key, Version]]) -> bool:
        return not self._cache.versions("belief = ? ORDER BY number DESC LIMIT 1", belief)[0].is_end

    def _path_of(self, file: str) -> str:
        return file


def _holding(cache: LineageDatabase, path: str, blob: str, step: int) -> Sequence[int]:
    """The numbers of the versions that this blob of a note held."""
    query = "SELECT numbers FROM holdings WHERE path = ? AND blob = ? AND step <= ? ORDER BY step DESC LIMIT 1"
    numbers = cache.one(query, path, blob, step) if blob else b""
    if numbers is None:
        raise Damaged("a note is missing")
    return array("I", numbers)
