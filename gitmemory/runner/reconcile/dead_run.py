"""Separate the work of a dead run, whose runner was killed, from what the owner has done in the clone since.

Whatever changed after the time of death is the owner's work. It is neither committed nor undone.
"""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import replace

from gitmemory.agent.runs.write_log import delete_successful_writes
from gitmemory.core.base import clock
from gitmemory.core.git.refs import find_unfinished_operation, read_reflog
from gitmemory.core.text.words import format_paths
from gitmemory.runner.git_objects import is_run_commit
from gitmemory.runner.locks import Busy
from gitmemory.runner.reconcile.baseline import Checkpoint, take_baseline, uncommitted_paths
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.moves import read_staged_tree
from gitmemory.runner.reconcile.reflogs import RefHistory, read_ref_history
from gitmemory.runner.reconcile.stashes_and_branches import back_up_loose_work
from gitmemory.runner.workspace import Workspace, list_new_commits

# How the reflog messages begin for the commands that only add commits to the current branch.
_ADDITIVE_COMMANDS = ("commit:", "commit (merge)", "pull", "merge", "cherry-pick", "revert", "gitmemory")


def closing_state_for_dead_run(workspace: Workspace, closing: ClosingState | None, died_at: float) -> ClosingState:
    """Return the state from which to close a dead run. `closing` is the state that the run saved, if it saved one.

    Git dates commits to the second. A commit from the same second as the death counts as the run's, and is checked.
    """
    if not closing:
        # The run's work cannot be told from the owner's, so all of it stays uncommitted on the disk.
        return _fresh_closing_state(workspace, died_at)

    checkpoint = closing.checkpoint
    history = read_ref_history(workspace, closing)
    if _has_owner_moved_head(history, died_at):
        return _leave_git_to_owner(workspace, closing, history, died_at)

    head = workspace.head
    committed_paths = _owner_edits_committed_since(workspace, checkpoint, head, died_at)
    changed_paths = _paths_changed_since(workspace, checkpoint.base, died_at) - workspace.written_paths
    owner_paths = {*closing.paths_changed_after_death, *committed_paths, *changed_paths}

    # A tracked file may have changes by both the run and the owner, so back it up.
    new_paths = owner_paths.difference(closing.paths_changed_after_death, committed_paths)
    tracked_paths = [path for path in new_paths if workspace.trees.blob_at(head, path)]
    if tracked_paths:
        ref = workspace.back_up_tree(workspace.trees.with_disk_files(head, tracked_paths), head)
        workspace.report_rescue(
            f"{format_paths(tracked_paths)} changed after the run died, so it stays uncommitted. A copy is in {ref}."
        )

    # Shelved edits cannot be put back into a file that the owner has changed again.
    stranded_paths = owner_paths.intersection(closing.shelved_paths)
    if stranded_paths:
        ref = workspace.back_up_tree(checkpoint.owner_tree, checkpoint.base)
        workspace.report_rescue(
            f"The owner's uncommitted edits to {format_paths(stranded_paths)} were set aside when the run died, "
            f"and could not be put back. They are saved in {ref}."
        )

    for stash in read_reflog(workspace.repository, "refs/stash"):
        if stash.time > died_at:
            closing.stashes_made_after_death[stash.commit] = stash.message
    closing.checkpoint = _forget_owner_edits(workspace, checkpoint, owner_paths)
    closing.shelved_paths = [path for path in closing.shelved_paths if path not in owner_paths]
    closing.paths_changed_after_death = sorted(owner_paths)
    closing.died_at = closing.died_at or died_at
    return closing


def require_no_operation_in_progress(workspace: Workspace) -> None:
    """Raise Busy if a merge, a rebase or a conflict is unfinished. The owner may be in the middle of it."""
    if operation := find_unfinished_operation(workspace.repository):
        raise Busy(f"{operation.title} is open in this clone; {operation.how_to_end}")
    if paths := workspace.repository.unmerged_paths():
        raise Busy(f"this clone has a conflict in {format_paths(paths)}; resolve it, and `git add` the result")


def _fresh_closing_state(workspace: Workspace, died_at: float) -> ClosingState:
    """Return a state in which everything that is uncommitted counts as the owner's work."""
    baseline, checkpoint = take_baseline(workspace)
    return ClosingState(baseline, checkpoint, died_at=died_at)


def _has_owner_moved_head(history: RefHistory, died_at: float) -> bool:
    """Return whether the owner has done more than add commits since the run died: a reset, rebase or checkout."""
    for entry in history.entries:
        is_additive = entry.message.startswith(_ADDITIVE_COMMANDS) and "rebase" not in entry.message
        if entry.time > died_at and not is_additive:
            return True
    return False


def _leave_git_to_owner(
    workspace: Workspace, closing: ClosingState, history: RefHistory, died_at: float
) -> ClosingState:
    """Keep the repository as the owner left it, and only back up the dead run's work. Return a fresh state."""
    require_no_operation_in_progress(workspace)
    back_up_loose_work(workspace, closing, history, stashes=[], new_base=workspace.head)
    fresh_state = _fresh_closing_state(workspace, died_at)

    before_run = closing.checkpoint
    current = fresh_state.checkpoint
    had_uncommitted_work = before_run.owner_tree != workspace.trees.tree_id(before_run.base)
    if had_uncommitted_work and before_run.owner_tree != current.owner_tree:
        ref = workspace.back_up_tree(before_run.owner_tree, before_run.base)
        workspace.report_rescue(f"What was uncommitted before the dead run is kept as {ref}.")

    message = "Someone has moved HEAD since the run died, so HEAD and the branches were left as they are."
    if fresh_state.owner_edited_paths(workspace.trees):
        ref = workspace.back_up_tree(current.owner_tree, current.base)
        message += f" The uncommitted changes stay on the disk, and a copy is kept as {ref}."
    workspace.report_rescue(message)
    delete_successful_writes(workspace.state)
    return fresh_state


def _owner_edits_committed_since(workspace: Workspace, checkpoint: Checkpoint, head: str, died_at: float) -> set[str]:
    """Return the files that the owner had edited before the run, and has committed since it died."""
    new_commits = list_new_commits(workspace, [head], excluding=[checkpoint.base])
    owner_commits = [commit for commit in new_commits if commit.commit_time > died_at and not is_run_commit(commit)]
    committed_paths = {path for path, _ in workspace.trees.diff_commits(owner_commits)}
    return committed_paths.intersection(workspace.trees.changed_blobs(checkpoint.base, checkpoint.owner_tree))


def _paths_changed_since(workspace: Workspace, base: str, died_at: float) -> set[str]:
    """Return the uncommitted paths that changed on the disk after the run died."""
    # The exact time of a deletion is not known. Assume that the run deleted any missing config or memory file.
    required_paths = (workspace.root.config_path, *workspace.layout_at(base).paths())
    missing_paths = {path for path in required_paths if not os.path.lexists(workspace.repository.top / path)}
    changed_paths = {path for path in uncommitted_paths(workspace) if _last_changed(workspace, path) > died_at}
    return changed_paths - missing_paths


def _last_changed(workspace: Workspace, path: str) -> float:
    """Return when a file last changed. For a deleted file, return when its nearest existing folder did."""
    file = workspace.repository.top / path
    nearest_existing = next(candidate for candidate in (file, *file.parents) if os.path.lexists(candidate))
    return clock.change_time(nearest_existing.lstat())


def _forget_owner_edits(workspace: Workspace, checkpoint: Checkpoint, paths: Collection[str]) -> Checkpoint:
    """Return the checkpoint without its uncommitted edits to these files, and with what is now staged for them."""
    trees = workspace.trees
    head = workspace.head
    staged_files = {}
    for path, blob in trees.blobs_at(read_staged_tree(workspace), paths).items():
        is_staged = blob != trees.blob_at(head, path)
        staged_files[path] = blob if is_staged else trees.blob_at(checkpoint.base, path)

    return replace(
        checkpoint,
        owner_tree=trees.with_files(checkpoint.owner_tree, trees.blobs_at(checkpoint.base, paths)),
        staged_tree=trees.with_files(checkpoint.staged_tree, staged_files),
    )
