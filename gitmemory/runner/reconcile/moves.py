"""Update a branch, the index and the work tree together, in one "move" that survives a kill.

A move is first written to a journal file, and then carried out. Each step is safe to repeat, so the next run can
finish a move that was interrupted. The branch is the home branch: the one that the run commits to.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base.names import OVERLAP_VARIABLE
from gitmemory.core.git.content import sparse_excluded_paths
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.refs import move_ref, point_head, quit_operation
from gitmemory.core.git.trees import ABSENT, Blob
from gitmemory.core.git.writing import reset_index_paths
from gitmemory.core.text.words import format_paths
from gitmemory.runner.workspace import Workspace


@dataclass(frozen=True)
class Move:
    """A planned change to the branch, the index and the work tree."""

    home_branch: str  # "" on a detached HEAD
    old_commit: str
    new_commit: str
    old_disk_tree: str  # a file is overwritten only if it still matches this tree
    new_disk_tree: str
    staged_tree: str  # what the index should contain
    reflog_message: str
    aborts_operation: bool = False  # whether to abandon any unfinished merge, rebase or the like
    closing_json: str = ""  # a ClosingState to save as the move's last step


# The journal's key for each field of a Move. Other releases read the journal, so the keys must not change.
_JOURNAL_KEYS = {
    "home_branch": "home",
    "old_commit": "old",
    "new_commit": "new",
    "old_disk_tree": "disk_was",
    "new_disk_tree": "disk",
    "staged_tree": "staged",
    "reflog_message": "why",
    "aborts_operation": "winds_up",
    "closing_json": "then",
}


class ReappliedEdits(NamedTuple):
    tree: str
    conflicts: list[str]  # the files that could not be merged; `tree` has the edited version of each


def apply_move(workspace: Workspace, move: Move) -> bool:
    """Journal the move and carry it out. Return False, and change nothing, if someone else has moved the branch."""
    stored_move = {key: getattr(move, name) for name, key in _JOURNAL_KEYS.items()}
    write_atomically(_journal_file(workspace), json.dumps([stored_move, _head_target(workspace)]).encode())
    return finish_pending_move(workspace)


def finish_pending_move(workspace: Workspace) -> bool:
    """Carry out the move in the journal, if there is one. Return False if it had to be abandoned."""
    journal_file = _journal_file(workspace)
    if not journal_file.exists():
        return True
    stored_move, old_head_target = json.loads(journal_file.read_bytes())
    move = Move(**{name: stored_move[key] for name, key in _JOURNAL_KEYS.items() if key in stored_move})

    # HEAD must be where the move found it, or where the move puts it. Otherwise someone has switched branches.
    new_head_target = move.home_branch or move.new_commit
    is_head_as_expected = _head_target(workspace) in (old_head_target, new_head_target)
    has_moved = is_head_as_expected and _move_branch(workspace, move)
    if has_moved:
        if move.aborts_operation:
            quit_operation(workspace.repository)
        _update_index(workspace, move.staged_tree)
        _update_work_tree(workspace, move)
        if move.closing_json:
            write_atomically(workspace.state.baseline_file, move.closing_json.encode())

    journal_file.unlink()
    return has_moved


def advance_branch(workspace: Workspace, old_commit: str, new_commit: str, reflog_message: str) -> bool:
    """Move the current branch to a new commit, and keep all uncommitted and staged changes on top of it.

    Return False, and change nothing, if the branch is no longer at `old_commit`.
    """
    trees = workspace.trees
    changed_paths = trees.changed_blobs(old_commit, new_commit).keys() - sparse_excluded_paths(workspace.repository)
    old_disk_tree = trees.with_disk_files(old_commit, changed_paths)
    disk = reapply_edits(workspace, old_commit, old_disk_tree, onto=new_commit)
    staged = reapply_edits(workspace, old_commit, read_staged_tree(workspace), onto=new_commit)

    move = Move(
        home_branch=workspace.repository.branch() or "",
        old_commit=old_commit,
        new_commit=new_commit,
        old_disk_tree=old_disk_tree,
        new_disk_tree=disk.tree,
        staged_tree=staged.tree,
        reflog_message=reflog_message,
    )
    has_moved = apply_move(workspace, move)
    if has_moved and disk.conflicts:
        workspace.report_problem(
            f"The uncommitted edits to {format_paths(disk.conflicts)} conflict with a newer commit, "
            "so the disk still has the old text with those edits. See `git diff`."
        )
    return has_moved


def reapply_edits(workspace: Workspace, base: str, edited: str, onto: str) -> ReappliedEdits:
    """Apply the difference between the trees `base` and `edited` to the tree `onto`, as `git stash pop` would."""
    trees = workspace.trees
    edits = trees.diff(base, edited)
    files = {path: edit.after for path, edit in edits.items()}
    changed_on_both_sides = [
        path for path, edit in edits.items() if trees.blob_at(onto, path) not in (edit.before, edit.after)
    ]

    conflicts = []
    if changed_on_both_sides:
        # Merge three small trees that have only these files.
        merge_base = trees.with_files(tree="", files=trees.blobs_at(base, changed_on_both_sides))
        ours = trees.with_files(tree="", files=trees.blobs_at(edited, changed_on_both_sides))
        theirs = trees.with_files(tree="", files=trees.blobs_at(onto, changed_on_both_sides))
        merged = trees.merge([merge_base], ours, theirs, {OVERLAP_VARIABLE: "merge"})
        for path in changed_on_both_sides:
            if path in merged.conflicts:
                conflicts.append(path)
            else:
                files[path] = trees.blob_at(merged.tree, path)
    return ReappliedEdits(trees.with_files(onto, files), conflicts)


def read_staged_tree(workspace: Workspace) -> str:
    """Return the index as a tree, including any update that is still pending because the index was locked."""
    head = workspace.head
    files = {}
    for path, (mode, blob_id) in workspace.repository.staged_entries(head).items():
        is_deleted = int(mode) == 0
        files[path] = ABSENT if is_deleted else Blob(mode, blob_id)

    pending_file = _pending_index_file(workspace)
    if pending_file.exists():
        pending_head, pending_tree, pending_paths = json.loads(pending_file.read_bytes())
        if pending_head == head:
            files |= workspace.trees.blobs_at(pending_tree, pending_paths)
    return workspace.trees.with_files(head, files)


def retry_index_update(workspace: Workspace) -> None:
    """Make the index update that an earlier move could not make because the index was locked, if there is one."""
    if _pending_index_file(workspace).exists():
        _update_index(workspace, read_staged_tree(workspace))


def _head_target(workspace: Workspace) -> str:
    """Return the branch that is checked out or, on a detached HEAD, the commit."""
    return workspace.repository.branch() or workspace.head


def _move_branch(workspace: Workspace, move: Move) -> bool:
    """Point the branch at the new commit, and HEAD at the branch. Return False if someone else has moved the branch."""
    repository = workspace.repository
    if move.home_branch:
        current_commit = repository.find_commit(move.home_branch) or ""
        if current_commit != move.new_commit:
            has_moved = move_ref(repository, move.home_branch, move.new_commit, move.old_commit, move.reflog_message)
            if not has_moved:
                return False

    if workspace.head != move.new_commit or (repository.branch() or "") != move.home_branch:
        point_head(repository, move.home_branch, move.new_commit)
    return True


def _update_index(workspace: Workspace, tree: str) -> None:
    """Make the index match a tree. If another process has locked the index, save the update for later."""
    paths = sorted({*workspace.repository.staged_entries(tree), *workspace.repository.unmerged_paths()})
    pending_file = _pending_index_file(workspace)
    if reset_index_paths(workspace.repository, tree, paths):
        pending_file.unlink(missing_ok=True)
    else:
        write_atomically(pending_file, json.dumps([workspace.head, tree, paths]).encode())


def _update_work_tree(workspace: Workspace, move: Move) -> None:
    trees = workspace.trees
    sparse_paths = _paths_outside_sparse_checkout(workspace, move)
    blocked_paths = trees.update_work_tree(move.old_disk_tree, move.new_disk_tree, exclude=sparse_paths)
    workspace.written_paths |= trees.changed_blobs(move.old_disk_tree, move.new_disk_tree).keys() - set(blocked_paths)
    if blocked_paths:
        ref = workspace.back_up_tree(move.new_disk_tree, move.new_commit)
        workspace.report_rescue(
            f"Another file or folder is in the way of {format_paths(blocked_paths)}, and was left in place. "
            f"The version that should have been written is in {ref}."
        )


def _paths_outside_sparse_checkout(workspace: Workspace, move: Move) -> set[str]:
    """Return the paths not to write. A new file of gitmemory's own, such as a run record, is always written."""
    layout = workspace.layout_at(move.new_commit)
    return {
        path
        for path in sparse_excluded_paths(workspace.repository)
        if workspace.trees.blob_at(move.old_disk_tree, path) or not layout.is_checked_by_rules(path)
    }


def _journal_file(workspace: Workspace) -> Path:
    return workspace.state.folder / "move.json"


def _pending_index_file(workspace: Workspace) -> Path:
    return workspace.state.folder / "index.json"
