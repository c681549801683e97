"""Find out in what state the agent left git, and which of the files are its work for the home branch.

The home branch is the branch on which the run started. The agent may have ended on another branch, or in the middle
of a merge or rebase. Files from either are backed up under a ref, so that nothing is lost.
"""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.core.base.names import is_evidence
from gitmemory.core.git.commits import list_commits
from gitmemory.core.git.refs import UnfinishedOperation, find_unfinished_operation
from gitmemory.core.text.words import format_paths
from gitmemory.runner.reconcile.baseline import Checkpoint, uncommitted_paths
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.reflogs import RefHistory
from gitmemory.runner.workspace import Workspace, short_branch_name


class EndState(NamedTuple):
    """The state in which the agent left git."""

    head: str
    branch: str  # the branch that is checked out; "" on a detached HEAD
    home_tip: str  # the home branch's commit, or its last known one if the branch is gone
    operation: UnfinishedOperation | None  # an unfinished merge, rebase or the like
    is_off_home_branch: bool
    disk_tree: str  # the files in the work tree, as a git tree


def read_end_state(workspace: Workspace, closing: ClosingState, history: RefHistory) -> EndState:
    repository = workspace.repository
    home_branch = closing.baseline.home_branch
    head = workspace.head
    branch = repository.branch() or ""
    operation = find_unfinished_operation(repository)

    # A run that started on a detached HEAD has still left its place if a rebase or bisect has moved HEAD.
    is_detached_by_operation = operation is not None and operation.name in ("rebase", "bisect") and not branch
    is_off_home_branch = branch != home_branch or is_detached_by_operation

    home_tip = None
    if home_branch:
        home_tip = repository.find_commit(home_branch)
    elif not is_off_home_branch:
        home_tip = head
    if not home_tip:
        home_tip = history.home_entries[-1].commit if history.home_entries else closing.checkpoint.base

    paths = [
        path for path in uncommitted_paths(workspace) if not path.endswith("/") and not closing.is_left_alone(path)
    ]
    disk_tree = workspace.trees.with_disk_files(head, paths)
    return EndState(head, branch, home_tip, operation, is_off_home_branch, disk_tree)


def extract_home_branch_work(workspace: Workspace, closing: ClosingState, end_state: EndState) -> str:
    """Return the tree that the agent meant the home branch to have, and back up the files that are not part of it.

    The tree has no files from another branch, and none from an unfinished merge.
    """
    trees = workspace.trees
    operation = end_state.operation
    if end_state.is_off_home_branch:
        if operation or not end_state.branch:
            problem = f"a {operation.name} open" if operation else "HEAD detached"
            home_name = short_branch_name(closing.baseline.home_branch)
            workspace.report_rescue(f"The run left {problem}, so HEAD was put back on {home_name}.")
        _back_up_work_on_other_branch(workspace, closing, end_state)
        return trees.tree_id(end_state.home_tip)

    unfinished_paths = set(workspace.repository.unmerged_paths())
    if operation:
        unfinished_paths |= _paths_changed_by_operation(workspace, operation, end_state.head)
        problem = f"{operation.title} open, which was aborted"
    elif unfinished_paths:
        problem = f"{format_paths(unfinished_paths)} in conflict"
    else:
        return end_state.disk_tree

    ref = back_up_disk(workspace, closing, end_state)
    workspace.report_rescue(f"The run left {problem}. A copy of the files as the run left them is in {ref}.")
    return trees.with_files(end_state.disk_tree, trees.blobs_at(end_state.head, unfinished_paths))


def back_up_disk(workspace: Workspace, closing: ClosingState, end_state: EndState) -> str:
    """Save the files as the run left them under a ref, and return the ref's name."""
    return workspace.back_up_tree(_disk_without_owner_edits(workspace, closing, end_state), end_state.head)


def is_carried_home(workspace: Workspace, checkpoint: Checkpoint, path: str) -> bool:
    """Return whether an edit to this file on another branch is copied to the home branch.

    That is true of memory files and evidence. An edit to the owner's instructions stays on its branch, for review.
    """
    role = workspace.layout_at(checkpoint.base).role_of(path)
    if is_evidence(workspace.root.relative_path(path)):
        return True
    return role is not None and role.is_merged and not role.belongs_to_owner


def _paths_changed_by_operation(workspace: Workspace, operation: UnfinishedOperation, head: str) -> set[str]:
    """Return the files that an unfinished merge, cherry-pick, revert or `git am` was changing."""
    repository = workspace.repository
    paths: set[str] = set()
    if operation.name == "am":
        # `git am` names no commit. But it starts only with a clean index, so whatever is staged came from it.
        paths.update(repository.staged_entries(head))

    for commit in operation.incoming:
        bases = list_commits(repository, "-1", commit, "--")[0].parents
        if operation.name == "merge":
            bases = tuple(repository.merge_bases(head, commit))
        base = bases[0] if bases else ""
        paths.update(workspace.trees.changed_blobs(base, commit))
    return paths


def _disk_without_owner_edits(workspace: Workspace, closing: ClosingState, end_state: EndState) -> str:
    """Return the tree of the files on disk, without the owner's edits to files that the run did not change."""
    trees = workspace.trees
    untouched_paths = [
        path
        for path in closing.owner_edited_paths(trees)
        if trees.blob_at(end_state.disk_tree, path) == trees.blob_at(closing.checkpoint.owner_tree, path)
    ]
    return trees.with_files(end_state.disk_tree, trees.blobs_at(end_state.head, untouched_paths))


def _back_up_work_on_other_branch(workspace: Workspace, closing: ClosingState, end_state: EndState) -> None:
    """Back up the uncommitted changes, unless all of them will be copied to the home branch anyway.

    The other branch itself stays as the agent left it.
    """
    tree = _disk_without_owner_edits(workspace, closing, end_state)
    changes = workspace.trees.changed_blobs(end_state.head, tree)
    if not changes:
        return
    is_all_carried = not end_state.operation and all(
        blob and is_carried_home(workspace, closing.checkpoint, path) for path, blob in changes.items()
    )
    if is_all_carried:
        return

    ref = workspace.back_up_tree(tree, end_state.head)
    workspace.report_rescue(
        f"What was uncommitted on {short_branch_name(end_state.branch)} is in {ref}; "
        "`git cherry-pick` it on that branch to get it back."
    )
