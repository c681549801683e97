"""Open the lineage of the notes, and bring its cache up to date.

Notes are the free-form Markdown files beside the memory, such as a daily journal. There may be thousands, so they
have a cache of their own, which no git hook opens.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from gitmemory.core.base.globs import widen_to_folders
from gitmemory.core.formats.notes import is_note
from gitmemory.core.git.commits import read_blob_edits
from gitmemory.core.git.snapshots import CommitSnapshot
from gitmemory.core.history.database import LineageDatabase
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.note_changes import NoteChanges
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.history.source import LineageSource, is_utf8
from gitmemory.core.history.walk import Walk

_MAX_EDITS_WITHOUT_PREFETCH = 20


@dataclass(frozen=True, kw_only=True)
class NoteSource(LineageSource):
    """The notes to trace: all files that match `globs`."""

    paths_with_roles: Sequence[str]  # the files that have another role, and so are not notes even if they match

    @contextmanager
    def open_lineage(self) -> Iterator[NoteLineage]:
        with super().open_lineage() as lineage:
            yield cast(NoteLineage, lineage)

    def is_note(self, path: str) -> bool:
        """Return whether this file is traced as a note. The cache cannot store a path that is not UTF-8."""
        return self._matches_globs(path) and path not in self.paths_with_roles and is_utf8(path)

    def cache_key(self) -> object:
        excluded_paths = [path for path in self.paths_with_roles if self._matches_globs(path)]
        return "notes", sorted(self.globs), sorted(excluded_paths)

    def _matches_globs(self, path: str) -> bool:
        return is_note(path, self.globs, self.objects.repository.root)

    def _build_lineage(self, cache: LineageDatabase, walk: Walk, tip_step: int) -> NoteLineage:
        tip = CommitSnapshot(self.objects, self.tip)
        uncommitted_blobs = self._uncommitted_blobs()
        changes = NoteChanges(cache, self._read_blob, self.progress)

        def committed_blob(path: str) -> str:
            if not tip.is_file(path):
                return ""
            _, blob = tip.entry(path)
            return blob

        def current_blob(path: str) -> str:
            return uncommitted_blobs.get(path, committed_blob(path))

        last_step = tip_step
        if uncommitted_blobs:
            last_step = self._add_uncommitted_step(cache, tip_step).step

        recorded_step = changes.delete_stale_edits()
        if recorded_step < tip_step:
            steps_by_commit = Lineage(cache, tip_step, roles={}).commits_after(recorded_step)
            self._record_commits(changes, steps_by_commit)
            changes.mark_recorded_up_to(tip_step)
        changes.add_edits((last_step, path, [committed_blob(path), blob]) for path, blob in uncommitted_blobs.items())

        return NoteLineage(cache, last_step, changes, current_blob, self._read_blob, self.progress)

    def _record_commits(self, changes: NoteChanges, steps_by_commit: Mapping[str, int]) -> None:
        """Record which notes each of these commits changed."""
        edits = self._list_edits(steps_by_commit)
        if len(edits) > _MAX_EDITS_WITHOUT_PREFETCH:
            blob_ids = {blob for _, _, blobs in edits for blob in blobs}
            self.objects.prefetch(blob_ids - {""})
        changes.add_edits(edits)

    def _list_edits(self, steps_by_commit: Mapping[str, int]) -> list[tuple[int, str, Sequence[str]]]:
        """Return (step, path, blob ids) for each note that each commit changed, oldest first."""
        commits = sorted(steps_by_commit, key=lambda commit: steps_by_commit[commit])
        folders = widen_to_folders(self.globs)
        is_traced = lru_cache(maxsize=None)(self.is_note)

        edits: list[tuple[int, str, Sequence[str]]] = []
        for commit, blobs_by_path in read_blob_edits(self.objects.repository, commits, folders).items():
            for path, blobs in blobs_by_path.items():
                if is_traced(path):
                    edits.append((steps_by_commit[commit], path, blobs))
        return edits
