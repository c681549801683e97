"""Find the memory edits that the agent made on feature branches.

The next run reads only the home branch, on which this run started. So carry.py later copies these edits there.
"""

from __future__ import annotations

from gitmemory.core.git.commits import get_run_id
from gitmemory.core.git.refs import list_refs
from gitmemory.core.git.trees import Blob, BlobEdit
from gitmemory.runner.git_objects import is_regular_file
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.end_state import EndState, is_carried_home
from gitmemory.runner.reconcile.reflogs import RefHistory, find_remote_tips
from gitmemory.runner.reconcile.withheld import WithheldContent
from gitmemory.runner.workspace import Workspace, list_new_commits

_FileEdit = tuple[str, BlobEdit]  # a path, and its versions before and after


def find_feature_branch_edits(
    workspace: Workspace, closing: ClosingState, history: RefHistory, end_state: EndState, withheld: WithheldContent
) -> list[list[str]]:
    """Return each edit as [path, old blob id, new blob id], oldest first, without any of the owner's content."""
    memory_edits = [
        (path, edit)
        for path, edit in _list_edits(workspace, closing, history, end_state)
        if is_carried_home(workspace, closing.checkpoint, path) and is_regular_file(edit.after)
    ]
    owner_edits = workspace.trees.diff(closing.checkpoint.base, closing.checkpoint.owner_tree)

    results = []
    for path, edit in _squash_consecutive_edits(memory_edits):
        new_blob = _remove_owner_content(withheld, path, edit, owner_edits.get(path))
        results.append([path, edit.before.id, new_blob.id])
    return results


def _list_edits(
    workspace: Workspace, closing: ClosingState, history: RefHistory, end_state: EndState
) -> list[_FileEdit]:
    """Return the edits in the run's commits on other branches, local or remote, and then any uncommitted edits."""
    baseline = closing.baseline
    base = closing.checkpoint.base
    tips = [*list_refs(workspace.repository, "refs/heads/").values(), *find_remote_tips(workspace), end_state.head]
    home_or_older = [end_state.home_tip, base, *baseline.branches.values(), *baseline.remote_tips]
    committed_here = {entry.commit for entry in history.entries if entry.message.startswith("commit")}

    run_commits = []
    for commit in list_new_commits(workspace, tips, excluding=home_or_older):
        is_from_this_run = get_run_id(commit) == workspace.context.run or commit.id in committed_here
        if is_from_this_run and len(commit.parents) == 1:
            run_commits.append(commit)

    edits = workspace.trees.diff_commits(run_commits)
    if end_state.is_off_home_branch and not end_state.operation:
        edits += workspace.trees.diff(end_state.head or base, end_state.disk_tree).items()
    return edits


def _squash_consecutive_edits(edits: list[_FileEdit]) -> list[_FileEdit]:
    """Combine an edit from A to B and a later one from B to C, so that a typo that was fixed is never copied."""
    squashed: list[_FileEdit] = []
    for path, edit in edits:
        before = edit.before
        for index in reversed(range(len(squashed))):
            earlier_path, earlier_edit = squashed[index]
            if earlier_path == path and earlier_edit.after == edit.before:
                before = earlier_edit.before
                del squashed[index]
                break
        squashed.append((path, BlobEdit(before, edit.after)))
    return squashed


def _remove_owner_content(withheld: WithheldContent, path: str, edit: BlobEdit, owner_edit: BlobEdit | None) -> Blob:
    """Return the edit's new version without the owner's unpublished work, or its old version if that is impossible."""
    version = edit.after
    if owner_edit and version and withheld.contains_part_of(path, owner_edit, version):
        version = withheld.undo_edit(path, owner_edit, version) or edit.before
    return withheld.clean_version(path, version, fallback=edit.before)
