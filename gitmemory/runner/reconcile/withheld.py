"""Recognize the content that a run must never publish, and take it out of a file where possible.

That content is the owner's unpublished work (uncommitted edits, stashes and unpushed branches), conflict markers,
changes to another memory in the same repository, and changes to the agent's own limits.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from gitmemory.core.base.errors import FileError
from gitmemory.core.git.commits import Commit, list_commits
from gitmemory.core.git.trees import Blob, BlobEdit
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, encode_keeping_bom
from gitmemory.core.merging.salvage import add_later_replies, revert_edit
from gitmemory.core.store.roots import is_under_any
from gitmemory.runner.approval import find_changes_needing_approval
from gitmemory.runner.git_objects import files_changed_by, is_merge, is_regular_file, is_run_commit
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.workspace import Workspace

# A line such as "<<<<<<< HEAD" or ">>>>>>> feature". Searching for "\n" is far faster than searching for "^".
_CONFLICT_MARKER = re.compile(rb"\n((?:<{7}|>{7})(?: .*)?\r?)$", re.MULTILINE)
_MIN_COPY_BYTES = 32  # a shorter file may be identical to one of the owner's by chance

_CONFLICT_MARKERS = "conflict markers"
_OWNER_WORK = "the owner's unpublished work"
_OTHER_MEMORY = "a change to another root's files"


class WithheldContent:
    """Checks commits and file versions for content that must not be published.

    The owner's work is recognized by its content, so it does not matter which git command brought it in. Each `check_`
    method returns what it found, such as "conflict markers", or "" if it found nothing.
    """

    def __init__(self, workspace: Workspace, closing: ClosingState) -> None:
        self._workspace = workspace
        self._trees = workspace.trees
        self._closing = closing
        self._checkpoint = closing.checkpoint
        self._layout = workspace.layout_at(closing.checkpoint.base)

    def check_commit(self, commit: Commit) -> str:
        if commit.id in self._owner_commits:
            return _OWNER_WORK
        for path, blob in files_changed_by(self._trees, commit).items():
            if objection := self.check_file(path, blob):
                return objection
        return ""

    def check_file(self, path: str, version: Blob) -> str:
        if self._includes_uncommitted_edit(path, version):
            return _OWNER_WORK
        return self.check_content(path, version)

    def check_content(self, path: str, version: Blob) -> str:
        """Check a file as `check_file` does, but do not look for the owner's uncommitted edits to that same file."""
        content = self._trees.read(version, path)
        committed_content = self._workspace.read_file(self._checkpoint.base, path)
        if _find_conflict_markers(content) - _find_conflict_markers(committed_content):
            return _CONFLICT_MARKERS
        if is_under_any(path, self._closing.baseline.other_memory_paths):
            return _OTHER_MEMORY

        is_copy_of_owner_file = version in self._new_owner_files and len(content) >= _MIN_COPY_BYTES
        if is_copy_of_owner_file or self._closing.is_private(path) or self._find_unpushed_edits_in(path, version):
            return _OWNER_WORK
        return ""

    def paths_needing_approval(self, commit: Commit) -> list[str]:
        """Return the files that the commit changes, and that the agent may change only with the owner's approval."""
        store = self._workspace.open_store()
        trees = self._trees
        parents = commit.parents or [""]
        changed_paths: set[str] = set()
        for parent in parents:
            changed_paths.update(trees.changed_blobs(parent, commit.id))

        before = store.snapshot_at(parents[0] or None)
        paths = list(find_changes_needing_approval(store, before, store.snapshot_at(commit.id), changed_paths))
        if not paths or not is_merge(commit):
            return paths

        # A merge commit is responsible only for the files in which it differs from git's automatic merge.
        bases = self._workspace.repository.merge_bases(parents[0], parents[1]) or [""]
        automatic_merge = trees.merge(bases, parents[0], parents[1], env={}).tree
        return [path for path in paths if trees.blob_at(automatic_merge, path) != trees.blob_at(commit.id, path)]

    def clean_version(self, path: str, version: Blob, fallback: Blob) -> Blob:
        """Return a version of the file that may be published.

        A memory file loses only the entries from the owner's stashes and branches. If that is not possible or not
        enough, the result is `fallback`.
        """
        for edit in self._find_unpushed_edits_in(path, version):
            version = self.undo_edit(path, edit, version) or fallback
        if self.check_content(path, version):
            return fallback
        return version

    def undo_edit(self, path: str, edit: BlobEdit, version: Blob) -> Blob | None:
        """Return the version with an earlier edit undone, or None if the file cannot be edited entry by entry."""
        return self._transform_entries(revert_edit, path, edit, version)

    def owner_version_with_acks(self, path: str, owner_edit: BlobEdit, version: Blob) -> Blob:
        """Return the owner's version of a file, plus the acknowledgements that `version` adds to its directives."""
        return self._transform_entries(add_later_replies, path, owner_edit, version) or owner_edit.after

    def contains_part_of(self, path: str, edit: BlobEdit, version: Blob) -> bool:
        """Return whether this version of a file includes at least one line's worth of the edit."""
        return self._contains_edit(path, edit, version, any)

    def _transform_entries(
        self, transform: Callable[..., Document], path: str, edit: BlobEdit, version: Blob
    ) -> Blob | None:
        """Parse the three versions of a memory file, call `transform(role, before, after, current)`, and store that.

        Return None if the file is not a memory file, or cannot be parsed.
        """
        role = self._layout.role_of(path)
        if not role or not role.is_merged or not is_regular_file(version):
            return None
        content = self._trees.read(version, path)
        try:
            before = self._workspace.parse(role, decode(self._trees.read(edit.before, path), path))
            after = self._workspace.parse(role, decode(self._trees.read(edit.after, path), path))
            current = self._workspace.parse(role, decode(content, path))
        except FileError:
            return None
        text = transform(role, before, after, current).text
        return self._trees.write_blob(encode_keeping_bom(content, text), path)

    def _includes_uncommitted_edit(self, path: str, version: Blob) -> bool:
        """Return whether committing this version would publish the owner's uncommitted edits to the file."""
        role = self._layout.role_of(path)
        edits = self._uncommitted_edits.get(path, [])
        if path in self._closing.shelved_paths:  # the owner's edits were taken off the disk
            return any(edit.after == version for edit in edits)
        if role and role.is_merged:
            return any(self.contains_part_of(path, edit, version) for edit in edits)
        return bool(edits)  # in any other file, the run's edits cannot be separated from the owner's

    def _find_unpushed_edits_in(self, path: str, version: Blob) -> list[BlobEdit]:
        """Return the edits from the owner's stashes and unpushed branches that this version includes in full."""
        edits = self._unpushed_edits.get(path, [])
        return [edit for edit in edits if edit.after and self._contains_edit(path, edit, version, all)]

    def _contains_edit(
        self, path: str, edit: BlobEdit, version: Blob, any_or_all: Callable[[Iterable[bool]], bool]
    ) -> bool:
        """Return whether the version has any, or all, of the lines that the edit added.

        If the edit only removed lines, return whether the version lacks any, or all, of those.
        """
        committed = self._trees.blob_at(self._checkpoint.base, path)
        if version == committed:
            return False
        if version == edit.after:
            return True

        lines_before = self._read_lines(edit.before, path)
        lines_after = self._read_lines(edit.after, path)
        version_lines = self._read_lines(version, path)
        committed_lines = self._read_lines(committed, path)
        if lines_after - lines_before:
            added_lines = lines_after - lines_before - committed_lines
            return bool(added_lines) and any_or_all(line in version_lines for line in added_lines)
        removed_lines = (lines_before - lines_after) & committed_lines
        return bool(removed_lines) and any_or_all(line not in version_lines for line in removed_lines)

    def _read_lines(self, blob: Blob, path: str) -> set[bytes]:
        """Return the file's non-blank lines, stripped of whitespace."""
        lines = {line.strip() for line in self._trees.read(blob, path).splitlines()}
        return lines - {b""}

    @cached_property
    def _uncommitted_edits(self) -> Mapping[str, list[BlobEdit]]:
        """The owner's edits in the work tree and in the index, by path."""
        edits_by_path = defaultdict(list)
        for tree in (self._checkpoint.owner_tree, self._checkpoint.staged_tree):
            for path, edit in self._trees.diff(self._checkpoint.base, tree).items():
                edits_by_path[path].append(edit)
        return edits_by_path

    @cached_property
    def _new_owner_files(self) -> set[Blob]:
        """The files that the owner has created but not committed."""
        blobs: set[Blob] = set()
        for edits in self._uncommitted_edits.values():
            blobs.update(edit.after for edit in edits if not edit.before)
        return blobs

    @cached_property
    def _owner_commits(self) -> Mapping[str, Commit]:
        """The owner's stashes, and the owner's commits on other branches that no remote has, by id."""
        baseline = self._closing.baseline
        stashes = self._closing.owner_stashes
        tips = {*baseline.branches.values(), *stashes} - {self._checkpoint.base}
        if not tips:
            return {}
        excluded = [commit for commit in (self._checkpoint.base, self._checkpoint.remote_tip) if commit]
        excluded += baseline.remote_tips
        unpushed = list_commits(self._workspace.repository, *tips, "--not", *excluded, "--")
        return {commit.id: commit for commit in unpushed if commit.id in stashes or not is_run_commit(commit)}

    @cached_property
    def _unpushed_edits(self) -> Mapping[str, list[BlobEdit]]:
        """The edits in the owner's stashes and unpushed commits, by path."""
        stashes = self._closing.owner_stashes
        # Skip merges. A stash has several parents too, but is not a merge.
        owner_commits = [
            commit for commit in self._owner_commits.values() if commit.id in stashes or not is_merge(commit)
        ]
        edits_by_path = defaultdict(list)
        for path, edit in self._trees.diff_commits(owner_commits):
            edits_by_path[path].append(edit)
        return edits_by_path


def _find_conflict_markers(content: bytes) -> set[bytes]:
    return set(_CONFLICT_MARKER.findall(b"\n" + content))
