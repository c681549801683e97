"""Keep a run from changing its own limits, such as the config or the hooks.

Each such change is undone and saved as a proposal: a patch that the owner can accept or reject.
"""

from __future__ import annotations

from dataclasses import replace

from gitmemory.agent.proposals import propose
from gitmemory.core.base.names import CHARTER_TRAILER
from gitmemory.core.check.unreadable import find_unreadable_files
from gitmemory.core.git.snapshots import DraftSnapshot
from gitmemory.core.git.trees import Blob
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import read_trailer_values
from gitmemory.core.text.words import format_paths
from gitmemory.runner.approval import find_changes_needing_approval
from gitmemory.runner.reconcile.closing_state import ClosingState, find_run_edits, save_closing_state
from gitmemory.runner.reconcile.moves import Move, apply_move, reapply_edits
from gitmemory.runner.workspace import Workspace, list_run_commits


def revert_pushed_changes(workspace: Workspace, closing: ClosingState) -> None:
    """Add a commit that reverts the changes which need approval, but which the agent pushed past the hooks.

    The agent's version of each file stays in the work tree, for `propose_changes` to turn into a proposal.
    """
    store = workspace.open_store()
    head = store.head.commit or ""
    original_files = _find_files_to_revert(workspace, store, head)
    if not original_files:
        return

    tree = workspace.trees.with_files(head, original_files)
    # The hooks accept a change to these files only with this trailer.
    trailers = {CHARTER_TRAILER: "the run's change waits for the owner"}
    revert_commit = workspace.create_commit(tree, [head], f"Put back {format_paths(original_files)}", trailers)

    # The checkpoint keeps the owner's uncommitted and staged edits as trees. Move both onto the new commit.
    old = closing.checkpoint
    new_checkpoint = replace(
        old,
        base=revert_commit,
        owner_tree=reapply_edits(workspace, old.base, old.owner_tree, onto=revert_commit).tree,
        staged_tree=reapply_edits(workspace, old.base, old.staged_tree, onto=revert_commit).tree,
    )
    move = Move(
        home_branch=closing.baseline.home_branch,
        old_commit=head,
        new_commit=revert_commit,
        old_disk_tree=tree,
        new_disk_tree=tree,  # the same tree, so that no file on the disk changes
        staged_tree=new_checkpoint.staged_tree,
        reflog_message="put back",
        closing_json=replace(closing, checkpoint=new_checkpoint).as_json(),
    )
    if apply_move(workspace, move):
        closing.checkpoint = new_checkpoint


def _find_files_to_revert(workspace: Workspace, store: Store, head: str) -> dict[str, Blob]:
    """Return the earlier version of each file that the run's commits changed without the required approval."""
    trees = workspace.trees
    start_commit = workspace.context.start_commit
    run_commits = [commit for commit in list_run_commits(workspace, [head]) if len(commit.parents) == 1]

    first_versions: dict[str, Blob] = {}  # each file before the run's first edit to it
    last_versions: dict[str, Blob] = {}  # each file after the run's last edit to it
    for path, edit in trees.diff_commits(run_commits):
        first_versions.setdefault(path, edit.before)
        last_versions[path] = edit.after

    # Skip a file if the run changed it back, or if someone else has changed it since.
    changed_paths = [
        path
        for path, blob in last_versions.items()
        if blob != first_versions[path] and blob == trees.blob_at(head, path)
    ]
    needing_approval = find_changes_needing_approval(
        store, store.snapshot_at(start_commit or None), store.head, changed_paths
    )
    # A file that is the same as when the run started needs no revert, whoever changed it in between.
    return {
        path: first_versions[path]
        for path in needing_approval
        if last_versions[path] != trees.blob_at(start_commit, path)
    }


def propose_changes(workspace: Workspace, closing: ClosingState) -> None:
    """Turn each uncommitted change that needs approval into a proposal, and undo it in the work tree."""
    store = workspace.open_store()
    trees = workspace.trees
    head = store.head.commit or ""
    edited_paths = [*find_run_edits(workspace, closing), *closing.held_back]
    approval_reasons = find_changes_needing_approval(store, store.head, store.work_tree, edited_paths)
    if not approval_reasons:
        return

    # A deleted or broken config is an accident, not a proposal. A later step restores it.
    if store.root.config_path in approval_reasons and _is_config_missing_or_broken(store):
        del approval_reasons[store.root.config_path]

    proposed_tree = trees.with_disk_files(head, approval_reasons)
    explanations = _read_agent_explanations(workspace, closing)
    for path in trees.changed_blobs(head, proposed_tree):
        reason = approval_reasons[path]
        proposal = propose(store, workspace.context.run, proposed_tree, path, reason, explanations.get(path, ""))
        workspace.report_rescue(
            f"The change to {path} is not in force, because {reason}. "
            f"It waits for the owner's approval in {proposal.path_in(workspace.root)}."
        )

    trees.update_work_tree(proposed_tree, trees.tree_id(head))  # restore the committed versions on the disk
    for path in approval_reasons:
        closing.held_back.pop(path, None)
    save_closing_state(workspace.state, closing)


def _is_config_missing_or_broken(store: Store) -> bool:
    path = store.root.config_path
    content = store.work_tree.read(path)
    if content is None:
        return True
    return path in find_unreadable_files(store, DraftSnapshot({path: content}, store.head))


def _read_agent_explanations(workspace: Workspace, closing: ClosingState) -> dict[str, str]:
    """Return why the agent changed each file, as it said in the trailers of the commits that were undone."""
    explanations = {}
    for commit in list_run_commits(workspace, closing.git_activity.superseded_commits):
        trailer_values = read_trailer_values(commit.message, CHARTER_TRAILER)
        if trailer_values:
            for path, _ in workspace.trees.diff_commits([commit]):
                explanations[path] = workspace.gate.mask(trailer_values[0])
    return explanations
