"""What was there when the agent started. All that differs from it afterwards is the run's."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from gitmemory.agent.runs.held import held_here
from gitmemory.core.git.disk import PARTIAL_SUFFIX
from gitmemory.core.git.refs import move_ref, other_worktrees, reflog, refs_under
from gitmemory.core.store.roots import is_among, others_paths
from gitmemory.runner.reconcile.moves import staged_tree
from gitmemory.runner.workspace import Workspace

PINS = "refs/gitmemory/before"
LARGEST_KEPT = 20_000_000  # bytes; a copy of a larger file for each run would fill the disk


@dataclass(frozen=True)
class Baseline:
    """What was true when the agent started. A run has one, and it never changes."""

    home: str  # the branch; "" on a detached HEAD
    private: Sequence[str]  # paths of which there is no copy, and which are never committed; a folder ends in a slash
    branches: Mapping[str, str]
    stashes: Mapping[str, str]  # the message of each, oldest first
    shared: Sequence[str]  # the tips of every remote branch
    worktrees: Sequence[str] = ()  # the branches that are checked out in the other ones
    others: Sequence[str] = ()  # the files and folders of the repository's other memories

    def is_private(self, path: str) -> bool:
        folders = [f"{folder}/" for folder in PurePosixPath(path).parents]
        return not self._private.isdisjoint([path, *folders])

    @cached_property
    def _private(self) -> frozenset[str]:
        return frozenset(self.private)


@dataclass(frozen=True)
class Checkpoint:
    """The last point at which git was in order: a commit, with the owner's uncommitted work on top of it.

    The first is taken with the baseline. The closing takes another each time that it moves the home branch.
    """

    base: str  # the home branch's commit; "" before the first
    work: str  # the tree of the base with the owner's uncommitted files
    staged: str  # the tree of the owner's index
    published: str  # the remote's tip as then known
    marks: Mapping[str, list[Any]]  # the newest entry of each reflog


def take_baseline(workspace: Workspace) -> tuple[Baseline, Checkpoint]:
    """Return the baseline and the first checkpoint. A file that the last run held back goes with this run."""
    repository = workspace.repository
    base = workspace.head
    held_back = {file.path for file in held_here(repository).files}
    others = others_paths(workspace.open_store())
    paths = [path for path in unsaved_paths(workspace) if path not in held_back and not is_among(path, others)]
    uncopied = {path for path in paths if path.endswith("/") or not _can_be_copied(repository.top / path)}
    home = repository.branch() or ""
    remote = workspace.remote_of(home, base)
    checkpoint = Checkpoint(
        base=base,
        work=workspace.trees.on_disk(base, {*paths} - uncopied),
        staged=staged_tree(workspace),
        published=(repository.find(remote.tracking) or "") if remote else "",
        marks=newest_entries(workspace, ["HEAD", home, remote.tracking if remote else ""]),
    )
    baseline = Baseline(
        home=home,
        private=(*uncopied, *repository.ignored()),
        branches=refs_under(repository, "refs/heads/"),
        stashes={logged.commit: logged.message for logged in reversed(reflog(repository, "refs/stash"))},
        shared=sorted({*refs_under(repository, "refs/remotes/").values()}),
        worktrees=other_worktrees(repository),
        others=others,
    )
    return baseline, checkpoint


def newest_entries(workspace: Workspace, refs: Iterable[str]) -> dict[str, list[Any]]:
    return {ref: [field for logged in reflog(workspace.repository, ref, 1) for field in logged] for ref in refs if ref}


def unsaved_paths(workspace: Workspace) -> list[str]:
    """The memory files are compared by their bytes too, since git can be told to overlook a file."""
    head = workspace.head
    differing = []
    for path in (workspace.root.config, *workspace.layout_at(head).paths()):
        committed = workspace.snapshot_at(head).read(path)
        if committed is not None and _bytes_at(workspace.repository.top / path) not in (None, committed):
            differing.append(path)
    return [path for path in sorted({*workspace.repository.unsaved(), *differing}) if not path.endswith(PARTIAL_SUFFIX)]


def pin(workspace: Workspace, baseline: Baseline, checkpoint: Checkpoint) -> None:
    """Keep all that these two name from `git gc`, by one ref, until the run is closed."""
    run = workspace.context.run
    base_tree = workspace.trees.of(checkpoint.base)
    trees = {checkpoint.work, checkpoint.staged} - {base_tree}
    owners = [workspace.local_commit(tree, [], "The owner's uncommitted work") for tree in trees]
    parents = [checkpoint.base, *baseline.branches.values(), *baseline.stashes, *baseline.shared, *owners]
    commit = workspace.local_commit(base_tree, list(dict.fromkeys(parents)), f"What stood before run {run}")
    move_ref(workspace.repository, f"{PINS}/{run}", commit)


def unpin(workspace: Workspace) -> None:
    move_ref(workspace.repository, f"{PINS}/{workspace.context.run}", "")


def _can_be_copied(place: Path) -> bool:
    if place.is_symlink() or not place.is_file():
        return True
    return place.stat().st_size <= LARGEST_KEPT and os.access(place, os.R_OK)


def _bytes_at(place: Path) -> bytes | None:
    if place.is_file() and not place.is_symlink() and _can_be_copied(place):
        return place.read_bytes()
    return None
