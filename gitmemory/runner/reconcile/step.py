"""The entry points for reconciling git: at the end of a run, or at the start of the next run if that one died.

The home branch is the branch on which the run started. A checkpoint is the last known good state of git.

Reconciling reads where the refs have been (reflogs.py), picks the commit to put the home branch on (new_base.py), sees
what the agent left (end_state.py), and separates the run's files from the owner's (files.py). One move then changes
the branch, the index and the disk (moves.py).
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.disk import write_lock
from gitmemory.runner.reconcile.baseline import Checkpoint, read_reflog_positions
from gitmemory.runner.reconcile.closing_state import ClosingState, GitActivity
from gitmemory.runner.reconcile.end_state import extract_home_branch_work, read_end_state
from gitmemory.runner.reconcile.feature_branches import find_feature_branch_edits
from gitmemory.runner.reconcile.files import separate_work
from gitmemory.runner.reconcile.git_folder import remove_obstacles
from gitmemory.runner.reconcile.moves import Move, apply_move, finish_pending_move, reapply_edits, retry_index_update
from gitmemory.runner.reconcile.new_base import choose_new_base, merge_local_work
from gitmemory.runner.reconcile.reflogs import RefHistory, read_ref_history
from gitmemory.runner.reconcile.stashes_and_branches import (
    back_up_loose_work,
    find_run_stashes,
    restore_stashes_and_branches,
)
from gitmemory.runner.reconcile.withheld import WithheldContent
from gitmemory.runner.workspace import Workspace, list_new_commits, short_branch_name


def make_git_usable(workspace: Workspace) -> None:
    """Remove stale locks, and finish any interrupted update. This needs no saved state, so every run starts with it."""
    remove_obstacles(workspace)
    finish_pending_move(workspace)
    retry_index_update(workspace)


def reconcile(workspace: Workspace, closing: ClosingState, paths_to_write: Collection[str]) -> None:
    """Bring git into a state in which the run's work can be committed, and take a new checkpoint there.

    Afterwards, the home branch is checked out and no merge or rebase is in progress. The work tree has the run's work
    and the owner's uncommitted edits, in separate files. `paths_to_write` are the files that later steps may still
    change on the run's behalf.
    """
    with write_lock(workspace.repository):
        while not _try_reconcile(workspace, closing, paths_to_write):
            continue  # someone else committed in the meantime, so start again


def _try_reconcile(workspace: Workspace, closing: ClosingState, paths_to_write: Collection[str]) -> bool:
    """Make one attempt. If someone else moves the home branch, return False and leave it and `closing` unchanged."""
    old_checkpoint = closing.checkpoint

    # Find out what the agent did.
    history = read_ref_history(workspace, closing)
    withheld = WithheldContent(workspace, closing)
    end_state = read_end_state(workspace, closing, history)
    stashes = find_run_stashes(workspace, closing, history, end_state.operation)

    # Work out the right commit, files and index, and back up whatever they leave out.
    new_base = choose_new_base(workspace, closing, history, end_state.home_tip, withheld)
    append_only_edits = _find_append_only_edits(workspace, closing, history, stashes, withheld)
    home_tree = extract_home_branch_work(workspace, closing, end_state)
    agent_tree = merge_local_work(workspace, new_base.merge_bases, target=new_base.commit, incoming=home_tree)
    feature_branch_edits = find_feature_branch_edits(workspace, closing, history, end_state, withheld)

    paths_to_restore = [path for path, _, _ in (*append_only_edits, *feature_branch_edits)]
    paths_to_write = {*paths_to_write, *paths_to_restore}
    separated = separate_work(workspace, closing, withheld, end_state, new_base.commit, agent_tree, paths_to_write)
    back_up_loose_work(workspace, closing, history, stashes, new_base.commit)
    staged_tree = reapply_edits(workspace, old_checkpoint.base, old_checkpoint.staged_tree, onto=new_base.commit).tree

    # Describe the state after the move.
    needs_repair = (
        end_state.is_off_home_branch
        or end_state.operation is not None
        or new_base.commit != end_state.home_tip
        or separated.has_withheld_content
    )
    checkpoint = Checkpoint(
        base=new_base.commit,
        owner_tree=separated.owner_tree,
        staged_tree=staged_tree,
        remote_tip=history.remote_tips[-1] if history.remote_tips else "",
        reflog_positions=read_reflog_positions(workspace, old_checkpoint.reflog_positions),
    )
    earlier = closing.git_activity  # empty, unless a runner died while it was closing this run
    activity = GitActivity(
        visited_commits=sorted({*earlier.visited_commits, *(entry.commit for entry in history.entries)}),
        run_stashes=[*earlier.run_stashes, *(stash.id for stash in stashes)],
        superseded_commits=[*earlier.superseded_commits, *history.superseded_commits, end_state.home_tip],
        append_only_edits=[*append_only_edits, *earlier.append_only_edits],
        feature_branch_edits=earlier.feature_branch_edits or feature_branch_edits,
        may_have_lost_edits=earlier.may_have_lost_edits or needs_repair or history.has_reset,
    )
    new_closing = replace(closing, checkpoint=checkpoint, git_activity=activity, shelved_paths=separated.shelved_paths)

    # Make the move.
    home_branch = closing.baseline.home_branch
    old_commit = workspace.repository.find_commit(home_branch) if home_branch else end_state.head
    move = Move(
        home_branch=home_branch,
        old_commit=old_commit or "",
        new_commit=new_base.commit,
        old_disk_tree=end_state.disk_tree,
        new_disk_tree=separated.disk_tree,
        staged_tree=staged_tree,
        reflog_message="reconcile",
        aborts_operation=needs_repair,
        closing_json=new_closing.as_json(),
    )
    if not apply_move(workspace, move):
        return False

    closing.checkpoint = checkpoint
    closing.git_activity = activity
    closing.shelved_paths = separated.shelved_paths
    restore_stashes_and_branches(workspace, closing)
    return True


def _find_append_only_edits(
    workspace: Workspace,
    closing: ClosingState,
    history: RefHistory,
    stashes: Sequence[Commit],
    withheld: WithheldContent,
) -> list[list[str]]:
    """Return [path, parent, commit] for each edit to the directives or the ledger on the home branch, newest first.

    These files must never lose an entry. The list covers stashes, and commits that were reset away, so that a later
    step can restore any entries that are missing.
    """
    if not history.entries and not stashes:
        return []
    home_stashes = _stashes_on_home_branch(closing, stashes)
    home_commits = _commits_on_home_branch(workspace, closing, history)
    layout = workspace.layout_at(closing.checkpoint.base)
    paths = [path for role, _, path in layout.files if isinstance(role, AppendOnly)]

    edits = []
    for commit in (*home_stashes, *home_commits):
        parent = commit.parents[0]
        for path in paths:
            blob = workspace.trees.blob_at(commit.id, path)
            if blob != workspace.trees.blob_at(parent, path) and not withheld.check_content(path, blob):
                edits.append([path, parent, commit.id])
    return edits


def _stashes_on_home_branch(closing: ClosingState, stashes: Sequence[Commit]) -> list[Commit]:
    home_branch = closing.baseline.home_branch
    name = short_branch_name(home_branch) if home_branch else "(no branch)"  # as git names a detached HEAD
    return [stash for stash in stashes if stash.message.startswith((f"WIP on {name}:", f"On {name}:"))]


def _commits_on_home_branch(workspace: Workspace, closing: ClosingState, history: RefHistory) -> list[Commit]:
    """Return the new, unpushed commits that the home branch has ever pointed at, newest first. Skip merges."""
    reflog_index = {entry.commit: index for index, entry in enumerate(history.home_entries)}
    new_commits = list_new_commits(workspace, reflog_index, excluding=[closing.checkpoint.base, *history.remote_tips])
    home_commits = [commit for commit in new_commits if commit.id in reflog_index and len(commit.parents) == 1]
    return sorted(home_commits, key=lambda commit: reflog_index[commit.id], reverse=True)
