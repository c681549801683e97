"""Record the state of the repository just before the agent starts.

Whatever is uncommitted at that moment is the owner's work, which the run must neither commit nor lose. Whatever
differs afterwards is the run's work.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from gitmemory.agent.runs.held import load_held_files
from gitmemory.core.git.disk import PARTIAL_SUFFIX
from gitmemory.core.git.refs import list_refs, move_ref, other_worktree_branches, read_reflog
from gitmemory.core.store.roots import is_under_any, list_other_memory_paths
from gitmemory.runner.reconcile.moves import read_staged_tree
from gitmemory.runner.workspace import Workspace

PIN_REFS = "refs/gitmemory/before"
MAX_COPY_BYTES = 20_000_000  # copying larger files for every run would fill the disk


@dataclass(frozen=True)
class Baseline:
    """The state of the repository when the agent started. Each run has one baseline, which never changes."""

    home_branch: str  # the ref that the run commits to, such as "refs/heads/main"; "" on a detached HEAD
    # Ignored, huge or unreadable files, and nested repositories. Git has no copy of them, and a run never commits them.
    private_paths: Sequence[str]  # a folder ends in a slash
    branches: Mapping[str, str]  # the commit of each local branch
    stashes: Mapping[str, str]  # the message of each stash commit, oldest first
    remote_tips: Sequence[str]  # the commits of all remote-tracking branches
    worktree_branches: Sequence[str] = ()  # the branches that are checked out in other work trees
    other_memory_paths: Sequence[str] = ()  # the files and folders of any other memories in this repository

    def is_private(self, path: str) -> bool:
        """Return whether the path, or a folder above it, is one of the private paths."""
        folders = [f"{folder}/" for folder in PurePosixPath(path).parents]
        return not self._private_path_set.isdisjoint([path, *folders])

    @cached_property
    def _private_path_set(self) -> frozenset[str]:
        return frozenset(self.private_paths)


@dataclass(frozen=True)
class Checkpoint:
    """The last known good state of git: a commit, with the owner's uncommitted work on top of it.

    The first checkpoint is taken with the baseline. Another is taken each time the runner moves the home branch.
    """

    base: str  # the home branch's commit; "" if there are no commits yet
    owner_tree: str  # the tree of `base`, with the owner's uncommitted edits applied
    staged_tree: str  # the tree of the owner's index
    remote_tip: str  # the last known commit of the home branch on the remote
    reflog_positions: Mapping[str, list[Any]]  # the newest reflog entry of each ref that is watched


def take_baseline(workspace: Workspace) -> tuple[Baseline, Checkpoint]:
    """Return the baseline and the first checkpoint."""
    repository = workspace.repository
    base = workspace.head
    # A file that the previous run could not commit is not the owner's work. It counts as this run's.
    held_back_paths = {file.path for file in load_held_files(repository).files}
    other_memory_paths = list_other_memory_paths(workspace.open_store())
    owner_paths = {
        path
        for path in uncommitted_paths(workspace)
        if path not in held_back_paths and not is_under_any(path, other_memory_paths)
    }
    uncopyable_paths = {path for path in owner_paths if path.endswith("/") or not _can_copy(repository.top / path)}

    home_branch = repository.branch() or ""
    remote = workspace.find_remote(home_branch, base)
    tracking_ref = remote.tracking_ref if remote else ""
    remote_tip = repository.find_commit(tracking_ref) if remote else None
    checkpoint = Checkpoint(
        base=base,
        owner_tree=workspace.trees.with_disk_files(base, owner_paths - uncopyable_paths),
        staged_tree=read_staged_tree(workspace),
        remote_tip=remote_tip or "",
        reflog_positions=read_reflog_positions(workspace, ["HEAD", home_branch, tracking_ref]),
    )
    baseline = Baseline(
        home_branch=home_branch,
        private_paths=(*uncopyable_paths, *repository.ignored_paths()),
        branches=list_refs(repository, "refs/heads/"),
        stashes={entry.commit: entry.message for entry in reversed(read_reflog(repository, "refs/stash"))},
        remote_tips=sorted(set(list_refs(repository, "refs/remotes/").values())),
        worktree_branches=other_worktree_branches(repository),
        other_memory_paths=other_memory_paths,
    )
    return baseline, checkpoint


def read_reflog_positions(workspace: Workspace, refs: Iterable[str]) -> dict[str, list[Any]]:
    """Return the newest reflog entry of each ref as [commit, time, message], or [] if it has none. Skip empty names."""
    positions: dict[str, list[Any]] = {}
    for ref in refs:
        if ref:
            entries = read_reflog(workspace.repository, ref, limit=1)
            positions[ref] = list(entries[0]) if entries else []
    return positions


def uncommitted_paths(workspace: Workspace) -> list[str]:
    """Return the paths that differ from HEAD, sorted. The path of a nested repository ends in a slash."""
    head = workspace.head
    paths = set()
    # Compare the config and the memory files directly, since git can be told to ignore changes to a tracked file.
    for path in (workspace.root.config_path, *workspace.layout_at(head).paths()):
        committed = workspace.snapshot_at(head).read(path)
        if committed is None:
            continue
        on_disk = _read_regular_file(workspace.repository.top / path)
        if on_disk is not None and on_disk != committed:
            paths.add(path)

    paths.update(workspace.repository.uncommitted_paths())
    return [path for path in sorted(paths) if not path.endswith(PARTIAL_SUFFIX)]


def pin_baseline(workspace: Workspace, baseline: Baseline, checkpoint: Checkpoint) -> None:
    """Protect every commit and tree of the baseline and the checkpoint from `git gc`, until the run is closed.

    One ref is enough: it points at a commit that has all of them as parents.
    """
    run_id = workspace.context.run
    base_tree = workspace.trees.tree_id(checkpoint.base)
    uncommitted_trees = {checkpoint.owner_tree, checkpoint.staged_tree} - {base_tree}

    parents = [checkpoint.base, *baseline.branches.values(), *baseline.stashes, *baseline.remote_tips]
    for tree in uncommitted_trees:
        parents.append(workspace.create_local_commit(tree, parents=[], subject="The owner's uncommitted work"))

    unique_parents = list(dict.fromkeys(parents))
    commit = workspace.create_local_commit(base_tree, unique_parents, f"What stood before run {run_id}")
    move_ref(workspace.repository, f"{PIN_REFS}/{run_id}", commit)


def unpin_baseline(workspace: Workspace) -> None:
    move_ref(workspace.repository, f"{PIN_REFS}/{workspace.context.run}", new="")


def _can_copy(file: Path) -> bool:
    """Return False for a regular file that is too large to copy, or that cannot be read."""
    if file.is_symlink() or not file.is_file():
        return True
    return file.stat().st_size <= MAX_COPY_BYTES and os.access(file, os.R_OK)


def _read_regular_file(file: Path) -> bytes | None:
    if file.is_file() and not file.is_symlink() and _can_copy(file):
        return file.read_bytes()
    return None
