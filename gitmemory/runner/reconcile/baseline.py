"""What stood when the agent started. All that differs from it afterwards is the run's."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from gitmemory.agent.runs.held import held_here
from gitmemory.agent.runs.state import LocalState
from gitmemory.core.git.disk import PARTIAL_SUFFIX, write_whole
from gitmemory.core.git.refs import move_ref, other_worktrees, reflog, refs_under
from gitmemory.core.git.trees import Trees
from gitmemory.core.store.roots import is_among, others_paths
from gitmemory.runner.reconcile.moves import staged_tree
from gitmemory.runner.workspace import Workspace

PINS = "refs/gitmemory/before"
LARGEST_KEPT = 20_000_000  # bytes; a copy of a larger file for each run would fill the disk


@dataclass(frozen=True)
class Baseline:
    home: str  # the branch; "" on a detached HEAD
    base: str  # its commit; "" before the first
    work: str  # the tree of the base with the owner's uncommitted files
    staged: str  # the tree of the owner's index
    private: list[str]  # paths of which there is no copy, and which are never committed; a folder ends in a slash
    branches: dict[str, str]
    stashes: dict[str, str]  # the message of each, oldest first
    published: str  # the remote's tip as then known
    shared: list[str]  # the tips of every remote branch
    marks: dict[str, list[Any]]  # the newest entry of each reflog
    worktrees: list[str] = field(default_factory=list)  # the branches that are checked out in the other ones
    others: list[str] = field(default_factory=list)  # the files and folders of the repository's other memories

    # These are filled in as the run is closed.
    lifted: list[str] = field(default_factory=list)  # files whose owner's edits are off the disk until the commit
    late: list[str] = field(default_factory=list)  # files that the owner changed after the run died
    ended: float | None = None  # when it died
    hidden: list[list[str]] = field(default_factory=list)  # a path, and two commits between which it gained records
    visited: list[str] = field(default_factory=list)  # the commits at which the run had HEAD or the home branch
    stashed: list[str] = field(default_factory=list)  # the run's stashes, once each is kept under a ref
    superseded: list[str] = field(default_factory=list)  # its commits that were amended, rebased or saved anew
    elsewhere: list[list[str]] = field(default_factory=list)  # a memory file's path and two blobs, from another branch
    held_back: dict[str, str] = field(default_factory=dict)  # the run's files that may not pass the gate, each with why
    is_disturbed: bool = False  # whether git was used in a way that can hide uncommitted work
    is_saved: bool = False

    def as_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    def is_private(self, path: str) -> bool:
        return not self._private.isdisjoint([path, *(f"{folder}/" for folder in PurePosixPath(path).parents)])

    def is_left_alone(self, path: str) -> bool:
        return self.is_private(path) or is_among(path, self.others) or path in self.late or path in self.held_back

    def held(self, trees: Trees) -> list[str]:
        """The files on disk that have uncommitted edits of the owner's."""
        return [path for path in trees.changes(self.base, self.work) if path not in (*self.lifted, *self.late)]

    @cached_property
    def _private(self) -> frozenset[str]:
        return frozenset(self.private)


def take_baseline(workspace: Workspace) -> Baseline:
    """A file that the last run held back is no edit of the owner's, and goes with this run."""
    repository, store, base = workspace.repository, workspace.open_store(), workspace.head
    held_back = {file.path for file in held_here(repository).files}
    others = others_paths(store)
    paths = [path for path in unsaved_paths(workspace) if path not in held_back and not is_among(path, others)]
    uncopied = {path for path in paths if path.endswith("/") or not _can_be_copied(repository.top / path)}
    home = repository.branch() or ""
    remote = workspace.remote_of(home, base)
    return Baseline(
        home=home,
        base=base,
        work=workspace.trees.on_disk(base, {*paths} - uncopied),
        staged=staged_tree(workspace),
        private=[*uncopied, *repository.ignored()],
        others=others,
        branches=refs_under(repository, "refs/heads/"),
        stashes={logged.commit: logged.message for logged in reversed(reflog(repository, "refs/stash"))},
        published=(repository.find(remote.tracking) or "") if remote else "",
        shared=sorted({*refs_under(repository, "refs/remotes/").values()}),
        marks=newest_entries(workspace, ["HEAD", home, remote.tracking if remote else ""]),
        worktrees=other_worktrees(repository),
    )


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


def runs_edits(workspace: Workspace, baseline: Baseline) -> list[str]:
    """The uncommitted paths that are the run's to commit. A nested repository is not."""
    owners = {*baseline.held(workspace.trees)}
    return [
        path
        for path in unsaved_paths(workspace)
        if not (path.endswith("/") or path in owners or baseline.is_left_alone(path))
    ]


def pin(workspace: Workspace, baseline: Baseline) -> None:
    """One ref keeps all that the baseline names from `git gc`, until the run is closed."""
    trees = {baseline.work, baseline.staged} - {workspace.trees.of(baseline.base)}
    owners = [workspace.local_commit(tree, [], "The owner's uncommitted work") for tree in trees]
    parents = dict.fromkeys([baseline.base, *baseline.branches.values(), *baseline.stashes, *baseline.shared, *owners])
    held = workspace.local_commit(
        workspace.trees.of(baseline.base), list(parents), f"What stood before run {workspace.context.run}"
    )
    move_ref(workspace.repository, f"{PINS}/{workspace.context.run}", held)


def unpin(workspace: Workspace) -> None:
    move_ref(workspace.repository, f"{PINS}/{workspace.context.run}", "")


def keep_baseline(state: LocalState, baseline: Baseline) -> None:
    write_whole(state.baseline, baseline.as_json())


def kept_baseline(state: LocalState) -> Baseline | None:
    place = state.baseline
    return Baseline(**json.loads(place.read_bytes())) if place.exists() else None


def _can_be_copied(place: Path) -> bool:
    if place.is_symlink() or not place.is_file():
        return True
    return place.stat().st_size <= LARGEST_KEPT and os.access(place, os.R_OK)


def _bytes_at(place: Path) -> bytes | None:
    if place.is_file() and not place.is_symlink() and _can_be_copied(place):
        return place.read_bytes()
    return None
