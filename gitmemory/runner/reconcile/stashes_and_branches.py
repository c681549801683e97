"""Tidy up stashes, branches and unreachable commits after a run.

The owner's stashes and branches are put back if the agent removed them. The run's own stashes and unreachable commits
are each backed up under a ref. The home branch, on which the run started, is handled in new_base.py.
"""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.names import RESCUED_REF_PREFIX
from gitmemory.core.git.commits import Commit, list_commits
from gitmemory.core.git.refs import (
    UnfinishedOperation,
    drop_stash,
    find_unreachable,
    list_refs,
    move_ref,
    other_worktree_branches,
    read_reflog,
    store_stash,
)
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten
from gitmemory.runner.git_objects import is_run_commit
from gitmemory.runner.reconcile.baseline import PIN_REFS, Baseline
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.reflogs import RefHistory, find_remote_tips, read_traced_git_commands
from gitmemory.runner.workspace import Workspace, list_new_commits, short_branch_name

# The branch in a stash's message: "WIP on main: 3f2a9c1 Fix a typo", or "On main: my notes".
_STASH_BRANCH = regex(r"^(?:WIP on|On) (\S+):")
_MAX_STASH_MESSAGE_CHARS = 60


def find_run_stashes(
    workspace: Workspace, closing: ClosingState, history: RefHistory, operation: UnfinishedOperation | None
) -> list[Commit]:
    """Return the stashes that the run made, including any that an unfinished rebase or merge made automatically.

    All work trees of a repository share one stash list. So a stash counts only if it was made on a commit and a branch
    that this work tree had checked out.
    """
    listed_ids = [entry.commit for entry in read_reflog(workspace.repository, "refs/stash")]
    new_ids = [stash_id for stash_id in listed_ids if stash_id not in closing.owner_stashes]
    if operation:
        new_ids += operation.autostashes
    if not new_ids:
        return []
    visited_commits = _visited_commits(closing, history)
    has_other_worktrees = _has_other_worktrees(workspace, closing.baseline)

    def was_made_here(stash: Commit) -> bool:
        if stash.parents[0] not in visited_commits:
            return False
        if not has_other_worktrees:
            return True
        if branch_match := _STASH_BRANCH.match(stash.message):
            return branch_match[1] in history.checked_out
        return not _only_other_worktrees_used_stash(workspace, closing.baseline)

    new_stashes = list_commits(workspace.repository, "--no-walk", *new_ids, "--")
    return [stash for stash in new_stashes if was_made_here(stash)]


def back_up_loose_work(
    workspace: Workspace, closing: ClosingState, history: RefHistory, stashes: Sequence[Commit], new_base: str
) -> None:
    """Create a ref for each of these stashes, and for each commit that would be unreachable otherwise.

    `new_base` is the commit that the home branch is about to point at.
    """
    repository = workspace.repository
    for stash in stashes:
        ref = workspace.back_up_commit(stash.id)
        workspace.report_rescue(
            f"The run left a stash, which was taken off the stash list. `git stash apply {ref}` brings it back."
        )

    loose_commits = find_unreachable(
        repository,
        _visited_commits(closing, history) - {"", new_base},
        extra_commits=[new_base, *closing.baseline.remote_tips],
        ignored_refs=[f"{PIN_REFS}/*", closing.baseline.home_branch],
    )
    if not loose_commits:
        return

    loose_tips = repository.git("merge-base", "--independent", *loose_commits).split()
    for tip in loose_tips:
        was_copied = bool(new_base) and _has_copies_of_all(workspace, new_base, tip)
        ref = workspace.back_up_commit(tip)
        if was_copied:  # as by a rebase; nothing is lost, so the owner need not be alerted
            workspace.report(EventKind.MERGE, f"The run replaced {tip[:8]} by a copy. The original is kept as {ref}.")
        else:
            workspace.report_rescue(f"The run left the commit {tip[:8]} on no branch. It is kept as {ref}.")


def restore_stashes_and_branches(workspace: Workspace, closing: ClosingState) -> None:
    """Drop the run's stashes, and put back the owner's stashes and branches.

    This uses only the saved state, so the next run can finish the job if this one dies.
    """
    _restore_stashes(workspace, closing)

    baseline = closing.baseline
    checked_out = {baseline.home_branch, *baseline.worktree_branches}
    old_tips = {branch: tip for branch, tip in baseline.branches.items() if branch not in checked_out}
    if not old_tips:
        return

    current_tips = list_refs(workspace.repository, "refs/heads/")
    for branch, old_tip in old_tips.items():
        current_tip = current_tips.get(branch, "")
        is_safe = workspace.is_ancestor(old_tip, current_tip) or workspace.is_ancestor(old_tip, workspace.head)
        if not is_safe:
            _restore_branch(workspace, baseline, branch, current_tip)


def find_unpushed_branches(workspace: Workspace, closing: ClosingState) -> list[str]:
    """Return the names of the feature branches on which the run made commits that only this clone has."""
    if not closing.git_activity.visited_commits:
        return []

    baseline = closing.baseline
    moved_branches = {}
    for branch, tip in list_refs(workspace.repository, "refs/heads/").items():
        was_moved_by_run = tip != baseline.branches.get(branch) and tip in closing.git_activity.visited_commits
        if was_moved_by_run and branch != baseline.home_branch:
            moved_branches[branch] = tip
    if not moved_branches:
        return []

    safe_tips = [workspace.head, *find_remote_tips(workspace)]
    return [
        short_branch_name(branch)
        for branch, tip in moved_branches.items()
        if list_new_commits(workspace, [tip], excluding=safe_tips)
    ]


def _visited_commits(closing: ClosingState, history: RefHistory) -> set[str]:
    """Return every commit that HEAD or the home branch has pointed at since the checkpoint."""
    return {closing.checkpoint.base, *(entry.commit for entry in history.entries)}


def _has_other_worktrees(workspace: Workspace, baseline: Baseline) -> bool:
    return bool(baseline.worktree_branches or other_worktree_branches(workspace.repository))


def _only_other_worktrees_used_stash(workspace: Workspace, baseline: Baseline) -> bool:
    """Return whether any change to the stash list must have come from another work tree."""
    return _has_other_worktrees(workspace, baseline) and "stash" not in read_traced_git_commands(workspace)


def _has_copies_of_all(workspace: Workspace, new_tip: str, old_tip: str) -> bool:
    """Return whether each commit of `old_tip` has an equivalent in the history of `new_tip`."""
    uncopied = workspace.repository.git("rev-list", "--left-only", "--cherry-pick", f"{old_tip}...{new_tip}", "--")
    return not uncopied


def _restore_stashes(workspace: Workspace, closing: ClosingState) -> None:
    repository = workspace.repository
    run_stashes = closing.git_activity.run_stashes
    if not run_stashes and not closing.owner_stashes:
        return

    listed_ids = {entry.commit for entry in read_reflog(repository, "refs/stash")}
    for stash_id in listed_ids.intersection(run_stashes):
        drop_stash(repository, stash_id)

    for stash_id, message in closing.owner_stashes.items():
        if stash_id not in listed_ids and not _only_other_worktrees_used_stash(workspace, closing.baseline):
            store_stash(repository, stash_id, message)
            title = shorten(message, _MAX_STASH_MESSAGE_CHARS)
            workspace.report_rescue(f'The owner\'s stash "{title}" was gone, and was put back on the stash list.')


def _restore_branch(workspace: Workspace, baseline: Baseline, branch: str, current_tip: str) -> None:
    """Put a deleted or rewritten branch back, if it had unpushed commits by the owner.

    The agent is free to change any other branch. `current_tip` is "" if the branch was deleted.
    """
    repository = workspace.repository
    name = short_branch_name(branch)
    old_tip = baseline.branches[branch]
    unpushed_commits = list_new_commits(workspace, [old_tip], excluding=[workspace.head, *baseline.remote_tips])
    if not unpushed_commits:
        return

    can_restore = not _has_name_conflict(workspace, branch) and branch not in other_worktree_branches(repository)
    has_owner_commits = not all(is_run_commit(commit) for commit in unpushed_commits)
    if not (can_restore and has_owner_commits):
        if find_unreachable(repository, [old_tip], ignored_refs=[f"{PIN_REFS}/*", f"{RESCUED_REF_PREFIX}/*"]):
            ref = workspace.back_up_commit(old_tip)
            workspace.report(EventKind.MERGE, f"The branch {name} was rewritten. Its earlier version is kept as {ref}.")
        return

    message = f"The owner's branch {name} lost commits during the run, and was put back."
    if current_tip:
        ref = workspace.back_up_commit(current_tip)
        message += f" The run's version of the branch is kept as {ref}."
    move_ref(repository, branch, old_tip, current_tip, "the owner's branch is put back")
    workspace.report_rescue(message)


def _has_name_conflict(workspace: Workspace, branch: str) -> bool:
    """Return whether an existing branch rules out this name. Git cannot have both "fix" and "fix/login"."""
    existing_branches = list_refs(workspace.repository, "refs/heads/")
    return any(existing.startswith(f"{branch}/") or branch.startswith(f"{existing}/") for existing in existing_branches)
