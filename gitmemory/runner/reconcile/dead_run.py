"""Telling a dead run's work from what the owner has done here since it died."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import replace

from gitmemory.agent.runs.write_log import forget_writes
from gitmemory.core.base import clock
from gitmemory.core.git.refs import open_operation, reflog
from gitmemory.core.text.words import named
from gitmemory.runner.locks import Busy
from gitmemory.runner.reconcile.baseline import Checkpoint, take_baseline, unsaved_paths
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.moves import staged_tree
from gitmemory.runner.reconcile.reflogs import RefMoves, ref_moves_since
from gitmemory.runner.reconcile.stashes_and_branches import keep_loose_work
from gitmemory.runner.reconcile.withheld import is_runs
from gitmemory.runner.workspace import Workspace, commits_between

_LEAVES_HISTORY_ALONE = ("commit:", "commit (merge)", "pull", "merge", "cherry-pick", "revert", "gitmemory")


def closing_of_dead(workspace: Workspace, closing: ClosingState | None, ended: float) -> ClosingState:
    """Return the state to close a dead run from. `closing` is the one that it saved, if any.

    What changed after the run `ended` is the owner's, and is neither committed nor undone. Git dates a commit by the
    second, so one from the second of the death counts as the run's, and is checked.
    """
    if not closing:  # nothing can be told apart, so all of it stays on the disk
        return ClosingState(*take_baseline(workspace), ended=ended)
    checkpoint = closing.checkpoint
    ref_moves = ref_moves_since(workspace, closing)
    since = [logged for logged in ref_moves.visited if logged.time > ended]
    if any(not logged.message.startswith(_LEAVES_HISTORY_ALONE) or "rebase" in logged.message for logged in since):
        return _taken_over(workspace, closing, ref_moves, ended)
    trees, head = workspace.trees, workspace.head
    owners = [
        commit
        for commit in commits_between(workspace, [head], [checkpoint.base])
        if commit.committed > ended and not is_runs(commit)
    ]
    committed = {path for path, _ in trees.edits_by(owners)} & trees.changes(checkpoint.base, checkpoint.work).keys()
    changed = _changed_late(workspace, checkpoint.base, ended) - workspace.laid
    late = {*closing.late, *committed, *changed}
    if shared := [path for path in late - {*closing.late} if trees.blob(head, path) and path not in committed]:
        kept = workspace.keep_files(trees.on_disk(head, shared), head)
        workspace.rescued(f"{named(shared)} changed after the run died, so it stays uncommitted. A copy is in {kept}.")
    if stranded := late & {*closing.lifted}:
        kept = workspace.keep_files(checkpoint.work, checkpoint.base)
        workspace.rescued(
            f"The owner's uncommitted edits to {named(stranded)} were off the disk when the run died: see {kept}."
        )
    for logged in reflog(workspace.repository, "refs/stash"):
        if logged.time > ended:
            closing.late_stashes[logged.commit] = logged.message
    closing.checkpoint = _without_files(workspace, checkpoint, late)
    closing.lifted = [path for path in closing.lifted if path not in late]
    closing.late = sorted(late)
    closing.ended = closing.ended or ended
    return closing


def _without_files(workspace: Workspace, checkpoint: Checkpoint, late: Collection[str]) -> Checkpoint:
    """Return the checkpoint without its uncommitted edits to these files, and with what is staged for them now."""
    trees = workspace.trees
    head = workspace.head
    staged = {}
    for path, blob in trees.pick(staged_tree(workspace), late).items():
        is_staged = blob != trees.blob(head, path)
        staged[path] = blob if is_staged else trees.blob(checkpoint.base, path)
    work = trees.edited(checkpoint.work, trees.pick(checkpoint.base, late))
    return replace(checkpoint, work=work, staged=trees.edited(checkpoint.staged, staged))


def _taken_over(workspace: Workspace, closing: ClosingState, ref_moves: RefMoves, ended: float) -> ClosingState:
    """The owner has reset, rebased or changed branch. All stays as they left it, and the run's work is only kept."""
    checkpoint = closing.checkpoint
    require_nothing_open(workspace)
    keep_loose_work(workspace, closing, ref_moves, [], workspace.head)
    fresh = ClosingState(*take_baseline(workspace), ended=ended)
    if checkpoint.work not in (workspace.trees.of(checkpoint.base), fresh.checkpoint.work):
        ref = workspace.keep_files(checkpoint.work, checkpoint.base)
        workspace.rescued(f"What was uncommitted before the dead run is kept as {ref}.")
    kept = ""
    if fresh.owners_edits(workspace.trees):
        ref = workspace.keep_files(fresh.checkpoint.work, fresh.checkpoint.base)
        kept = f" What is uncommitted stays so, and is kept as {ref}."
    workspace.rescued(f"Someone has moved HEAD since the run died, so git was left as they left it.{kept}")
    forget_writes(workspace.state)
    return fresh


def require_nothing_open(workspace: Workspace) -> None:
    """A merge or a rebase that no run began is the owner's, who may be in the middle of it."""
    if operation := open_operation(workspace.repository):
        raise Busy(f"{operation.title} is open in this clone; {operation.way_out}")
    if paths := workspace.repository.unmerged():
        raise Busy(f"this clone has a conflict in {named(paths)}; mend that, and `git add` it")


def _changed_late(workspace: Workspace, base: str, ended: float) -> set[str]:
    """We cannot tell when a file was deleted. A missing config or memory file is put down to the run."""
    needed = (workspace.root.config, *workspace.layout_at(base).paths())
    gone = {path for path in needed if not os.path.lexists(workspace.repository.top / path)}
    return {path for path in unsaved_paths(workspace) if _changed_after(workspace, path, ended)} - gone


def _changed_after(workspace: Workspace, path: str, moment: float) -> bool:
    """A file that is gone changed when its folder did, at the latest."""
    place = workspace.repository.top / path
    nearest = next(candidate for candidate in (place, *place.parents) if os.path.lexists(candidate))
    return clock.changed(nearest.lstat()) > moment
