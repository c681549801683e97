"""Branches, stashes and loose commits: the owner's are put back, and the run's are kept."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.names import RESCUED
from gitmemory.core.git.commits import Commit, commits
from gitmemory.core.git.refs import (
    Operation,
    drop_stash,
    move_ref,
    other_worktrees,
    reflog,
    refs_under,
    store_stash,
    unreachable,
)
from gitmemory.core.text.words import shorten
from gitmemory.runner.reconcile.baseline import PINS, Baseline
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.reflogs import RefMoves, git_commands, published_tips
from gitmemory.runner.reconcile.withheld import is_runs
from gitmemory.runner.workspace import Workspace, commits_between, short


def runs_stashes(
    workspace: Workspace, closing: ClosingState, ref_moves: RefMoves, operation: Operation | None
) -> list[Commit]:
    """All work trees share one stash, so only what was made where our HEAD has been, and on its branch, counts."""
    new = [
        logged.commit
        for logged in reflog(workspace.repository, "refs/stash")
        if logged.commit not in closing.owners_stashes
    ]
    new += operation.autostashes if operation else ()
    if not new:
        return []
    visited = {closing.checkpoint.base, *(logged.commit for logged in ref_moves.visited)}
    has_others = bool(closing.baseline.worktrees or other_worktrees(workspace.repository))

    def is_ours(stash: Commit) -> bool:
        branch = "".join(re.findall(r"^(?:WIP on|On) (\S+):", stash.message))
        is_here = branch in ref_moves.branches if branch else not _are_stashes_theirs(workspace, closing.baseline)
        return stash.parents[0] in visited and (is_here or not has_others)

    return list(filter(is_ours, commits(workspace.repository, "--no-walk", *new, "--")))


def _are_stashes_theirs(workspace: Workspace, baseline: Baseline) -> bool:
    """Whether a change to the stash can only have come from another work tree."""
    return bool(baseline.worktrees or other_worktrees(workspace.repository)) and "stash" not in git_commands(workspace)


def keep_loose_work(
    workspace: Workspace, closing: ClosingState, ref_moves: RefMoves, stashes: Sequence[Commit], new_base: str
) -> None:
    """Give a ref to each commit that would have none. One that a rebase has copied whole needs no alert."""
    repository = workspace.repository
    for stash in stashes:
        workspace.rescued(
            f"The run left a stash. It is off the list, and `git stash apply {workspace.keep(stash.id)}` opens it."
        )
    visited = {closing.checkpoint.base, *(logged.commit for logged in ref_moves.visited)} - {"", new_base}
    loose = unreachable(
        repository, visited, also=[new_base, *closing.baseline.shared], but=[f"{PINS}/*", closing.baseline.home]
    )
    for commit in repository.git("merge-base", "--independent", *loose).split() if loose else ():
        if new_base and not repository.git("rev-list", "--left-only", "--cherry-pick", f"{commit}...{new_base}", "--"):
            workspace.tell(
                EventKind.MERGE, f"The run replaced {commit[:8]} by a copy. It is kept as {workspace.keep(commit)}."
            )
        else:
            workspace.rescued(
                f"The run left the commit {commit[:8]} on no branch. It is kept as {workspace.keep(commit)}."
            )


def put_back_stashes_and_branches(workspace: Workspace, closing: ClosingState) -> None:
    """It needs only the saved state, so the next run can finish it if this one dies."""
    repository, has_stashes = workspace.repository, closing.git_use.stashed or closing.owners_stashes
    listed = {logged.commit for logged in reflog(repository, "refs/stash")} if has_stashes else set()
    for stash in listed & {*closing.git_use.stashed}:
        drop_stash(repository, stash)
    for stash, message in closing.owners_stashes.items():
        if stash not in listed and not _are_stashes_theirs(workspace, closing.baseline):
            store_stash(repository, stash, message)
            workspace.rescued(f'The owner\'s stash "{shorten(message, 60)}" was gone, and is back on the list.')
    now = refs_under(repository, "refs/heads/")
    for branch, tip in closing.baseline.branches.items():
        is_ours = branch != closing.baseline.home and branch not in closing.baseline.worktrees
        if is_ours and not any(workspace.is_ancestor(tip, each) for each in (now.get(branch, ""), workspace.head)):
            _put_back_branch(workspace, closing.baseline, branch, now.get(branch, ""))


def unpushed_branches(workspace: Workspace, closing: ClosingState) -> list[str]:
    """The feature branches on which the run made commits that only this clone has."""
    repository = workspace.repository
    moved = {
        branch: tip
        for branch, tip in refs_under(repository, "refs/heads/").items()
        if branch != closing.baseline.home
        and tip != closing.baseline.branches.get(branch)
        and tip in closing.git_use.visited
    }
    known = [workspace.head, *published_tips(workspace)] if moved else []
    return [short(branch) for branch, tip in moved.items() if commits_between(workspace, [tip], known)]


def _put_back_branch(workspace: Workspace, baseline: Baseline, branch: str, now: str) -> None:
    """Put a branch back if it had commits of the owner's that were never pushed. Any other is the agent's to change."""
    repository, name, tip = workspace.repository, short(branch), baseline.branches[branch]
    is_blocked = any(
        each.startswith(f"{branch}/") or branch.startswith(f"{each}/") for each in refs_under(repository, "refs/heads/")
    )
    own = commits_between(workspace, [tip], [workspace.head, *baseline.shared])
    if not own:
        return
    if is_blocked or branch in other_worktrees(repository) or all(map(is_runs, own)):
        if unreachable(repository, [tip], but=[f"{PINS}/*", f"{RESCUED}/*"]):
            workspace.tell(
                EventKind.MERGE, f"The branch {name} was rewritten. It is kept as it was in {workspace.keep(tip)}."
            )
        return
    kept = f" What the run made of it is kept as {workspace.keep(now)}." if now else ""
    move_ref(repository, branch, tip, now, "the owner's branch is put back")
    workspace.rescued(f"The owner's branch {name} lost commits during the run, and was put back.{kept}")
