"""Tracing the notes. There may be thousands, so they have a cache of their own, which no hook opens."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import cast

from gitmemory.core.formats.notes import is_note
from gitmemory.core.git.commits import blob_edits
from gitmemory.core.git.snapshots import Committed
from gitmemory.core.history.database import LineageDatabase
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.note_changes import NoteChanges
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.history.source import Source
from gitmemory.core.history.walk import Walk

_MANY = 20  # edits


@dataclass(frozen=True, kw_only=True)
class NoteSource(Source):
    """Its `globs` are those of the notes. `homes` are the files that have another role, whatever they fit."""

    homes: Sequence[str]

    @contextmanager
    def open_lineage(self) -> Iterator[NoteLineage]:
        with super().open_lineage() as lineage:
            yield cast(NoteLineage, lineage)

    def is_note(self, path: str) -> bool:
        """One whose name is not UTF-8 is checked like any other, but its name cannot be stored."""
        return self._fits(path) and path not in self.homes and path.encode(errors="replace").decode() == path

    def subject(self) -> object:
        return "notes", sorted(self.globs), sorted(filter(self._fits, self.homes))

    def _fits(self, path: str) -> bool:
        return is_note(path, self.globs, self.objects.repository.root)

    def _lineage(self, cache: LineageDatabase, walk: Walk, step: int) -> NoteLineage:
        head, on_disk = Committed(self.objects, self.tip), self._uncommitted_blobs()
        changes = NoteChanges(cache, self._read)

        def committed(path: str) -> str:
            return head.entry(path)[1] if head.is_file(path) else ""

        if on_disk:
            self._add_uncommitted_step(cache, step)
        if (listed := changes.cut_back()) < step:
            self._catch_up(cache, changes, Lineage(cache, step, {}).commits_after(listed))
            changes.note_as_listed(step)
        for path, blob in on_disk.items():
            changes.add(step + 1, path, [committed(path), blob])

        def blob_of(path: str) -> str:
            return on_disk.get(path, committed(path))

        return NoteLineage(cache, step + bool(on_disk), changes, blob_of, self._read, self.progress)

    def _catch_up(self, database: LineageDatabase, changes: NoteChanges, steps: Mapping[str, int]) -> None:
        listed = blob_edits(self.objects.repository, sorted(steps, key=steps.__getitem__), self.globs)
        is_wanted, last = cache(self.is_note), 0
        work = [
            (steps[commit], *edit) for commit, edits in listed.items() for edit in edits.items() if is_wanted(edit[0])
        ]
        if len(work) > _MANY:
            self.objects.prefetch({blob for _, _, blobs in work for blob in blobs if blob})
            changes.expect_many()
        for done, (step, path, blobs) in enumerate(work, 1):
            if step > last and database.is_time_to_save:
                changes.note_as_listed(step - 1)
                database.save_so_far()
            changes.add(last := step, path, blobs)
            if self.progress:
                self.progress(done, len(work))
