"""What must never reach the home branch: the owner's unpublished work, conflict markers, and a run's own limits."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import RUN_TRAILER
from gitmemory.core.git.commits import Commit, commits
from gitmemory.core.git.trees import Blob, BlobEdit
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, encode_like
from gitmemory.core.merging.salvage import as_it_grew, without_edit
from gitmemory.core.store.roots import is_among
from gitmemory.core.text.trailers import trailers
from gitmemory.runner.limits import guarded_changes
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.workspace import Workspace

_MARKER = re.compile(rb"\n((?:<{7}|>{7})(?: .*)?\r?)$", re.MULTILINE)  # far quicker to find than with ^
_SHORTEST_TELLING = 32  # bytes; a shorter file may well be the same as one of the owner's by chance
MARKERS, OWNERS = "conflict markers", "the owner's unpublished work"
OTHERS = "a change to another root's files"


class Withheld:
    """The owner's work is known by its content, so it does not matter by which command it travelled."""

    def __init__(self, workspace: Workspace, closing: ClosingState) -> None:
        self._workspace = workspace
        self._trees = workspace.trees
        self._closing = closing
        self._checkpoint = closing.checkpoint
        self._layout = workspace.layout_at(closing.checkpoint.base)

    def objection_to(self, commit: Commit) -> str:
        """Why a commit may not be published, or ""."""
        if commit.id in self._owners_commits:
            return OWNERS
        sides = [self._trees.changes(parent, commit.id) for parent in commit.parents or [""]]
        own = {path: blob for path, blob in sides[0].items() if all(path in side for side in sides)}
        return next(filter(None, (self.objection_to_file(path, blob) for path, blob in own.items())), "")

    def guarded_in(self, commit: Commit) -> list[str]:
        """The files whose change in this commit waits for the owner. A merge answers for what git did not decide."""
        store, trees = self._workspace.open_store(), self._trees
        first, *others = commit.parents or [""]
        paths = {path for parent in (first, *others) for path in trees.changes(parent, commit.id)}
        guarded = [*guarded_changes(store, store.at(first or None), store.at(commit.id), paths)]
        if not (guarded and others):
            return guarded
        bases = self._workspace.repository.merge_bases(first, others[0]) or [""]
        merged = trees.merged(bases, first, others[0], {}).tree
        return [path for path in guarded if trees.blob(merged, path) != trees.blob(commit.id, path)]

    def objection_to_file(self, path: str, version: Blob) -> str:
        return self._uncommitted(path, version) or self.objection(path, version)

    def objection(self, path: str, version: Blob) -> str:
        """Why this version of a file may not be, apart from the owner's uncommitted edits to it."""
        data = self._trees.read(version, path)
        known = self._trees.read(self._trees.blob(self._checkpoint.base, path), path)
        if {*_MARKER.findall(b"\n" + data)} - {*_MARKER.findall(b"\n" + known)}:
            return MARKERS
        if is_among(path, self._closing.baseline.others):
            return OTHERS
        is_copy = version in self._uncommitted_files and len(data) >= _SHORTEST_TELLING
        if is_copy or self._closing.is_private(path) or self._shelved_in(path, version):
            return OWNERS
        return ""

    def cleaned(self, path: str, version: Blob, fallback: Blob) -> Blob:
        """A memory file loses only the entries that are the owner's. Any other file goes back to `fallback`."""
        for edit in self._shelved_in(path, version):
            version = self.without(path, edit, version) or fallback
        return fallback if self.objection(path, version) else version

    def without(self, path: str, edit: BlobEdit, version: Blob) -> Blob | None:
        """The version with that edit undone; None where that cannot be done by entry."""
        return self._by_entry(without_edit, path, edit, version)

    def grown(self, path: str, edit: BlobEdit, version: Blob) -> Blob:
        """The owner's version, with what the run has attached to their entries."""
        return self._by_entry(as_it_grew, path, edit, version) or edit.after

    def _by_entry(self, make: Callable[..., Document], path: str, edit: BlobEdit, version: Blob) -> Blob | None:
        role = self._layout.role_of(path)
        if not (role and role.is_merged and version.mode.startswith("100")):
            return None
        data = self._trees.read(version, path)
        try:
            before, after, now = (
                self._workspace.parse(role, decode(self._trees.read(blob, path), path)) for blob in (*edit, version)
            )
        except FileError:
            return None
        text = make(role, before, after, now).text
        return self._trees.stored(encode_like(data, text), path)

    def has_trace_of(self, path: str, edit: BlobEdit, version: Blob) -> bool:
        return self._shows(path, edit, version, any)

    def _uncommitted(self, path: str, version: Blob) -> str:
        role, edits = self._layout.role_of(path), self._uncommitted_edits.get(path, [])
        if path in self._closing.lifted:
            edits = [edit for edit in edits if edit.after == version]
        elif role and role.is_merged:
            edits = [edit for edit in edits if self.has_trace_of(path, edit, version)]
        return OWNERS if edits else ""

    def _shelved_in(self, path: str, version: Blob) -> list[BlobEdit]:
        """The edits in the owner's stashes and branches that this version holds."""
        return [edit for edit in self._shelved.get(path, []) if edit.after and self._shows(path, edit, version, all)]

    def _shows(self, path: str, edit: BlobEdit, version: Blob, enough: Callable[[Iterable[bool]], bool]) -> bool:
        """Whether the version has the lines that the edit added or, if it only took some away, lacks those."""
        base = self._trees.blob(self._checkpoint.base, path)
        if version in (base, edit.after):
            return version != base
        before, after, now, known = (self._lines(blob, path) for blob in (*edit, version, base))
        if after - before:
            added = after - before - known
            return bool(added) and enough(line in now for line in added)
        taken = (before - after) & known
        return bool(taken) and enough(line not in now for line in taken)

    def _lines(self, blob: Blob, path: str) -> set[bytes]:
        return set(filter(None, map(bytes.strip, self._trees.read(blob, path).splitlines())))

    @cached_property
    def _uncommitted_edits(self) -> Mapping[str, list[BlobEdit]]:
        found = defaultdict(list)
        for tree in (self._checkpoint.work, self._checkpoint.staged):
            for path, edit in self._trees.edits(self._checkpoint.base, tree).items():
                found[path].append(edit)
        return found

    @cached_property
    def _uncommitted_files(self) -> set[Blob]:
        return {edit.after for edits in self._uncommitted_edits.values() for edit in edits if not edit.before}

    @cached_property
    def _owners_commits(self) -> Mapping[str, Commit]:
        """The commits in the stashes and the other branches that no run made, and that no remote has."""
        baseline = self._closing.baseline
        stashes = self._closing.owners_stashes
        tips = {*baseline.branches.values(), *stashes} - {self._checkpoint.base}
        known = [*filter(None, (self._checkpoint.base, self._checkpoint.published)), *baseline.shared]
        listed = commits(self._workspace.repository, *tips, "--not", *known, "--") if tips else []
        return {commit.id: commit for commit in listed if commit.id in stashes or not is_runs(commit)}

    @cached_property
    def _shelved(self) -> Mapping[str, list[BlobEdit]]:
        owners = self._owners_commits.values()
        own = [commit for commit in owners if len(commit.parents) < 2 or commit.id in self._closing.owners_stashes]
        found = defaultdict(list)
        for path, edit in self._trees.edits_by(own):
            found[path].append(edit)
        return found


def is_runs(commit: Commit) -> bool:
    return bool(trailers(commit.message, RUN_TRAILER))
