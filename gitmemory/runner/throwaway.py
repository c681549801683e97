"""Save the work in a throwaway clone: one that is deleted after its run, as in a CI job.

Anything that is not pushed would be lost with the clone. That includes commits that the remote's home branch refuses,
and "side work" that the agent left on other local branches or in stashes. All of it is pushed to a rescue branch.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from gitmemory.agent.runs.remote import Remote, RemoteError
from gitmemory.core.base.names import OVERLAP_VARIABLE, RESCUED_BRANCH_PREFIX, RESCUED_REF_PREFIX
from gitmemory.core.check.pushes import commits_since_adoption
from gitmemory.core.git.commits import Commit, get_run_id, read_commits
from gitmemory.core.git.refs import list_refs, move_ref
from gitmemory.core.git.trees import Blob, BlobEdit
from gitmemory.runner.git_objects import first_parent, is_merge
from gitmemory.runner.merging import free_quarantine_path
from gitmemory.runner.project_hooks import REFUSED_BY_HOOK, has_project_hooks, run_project_hooks
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.reflogs import find_remote_tips
from gitmemory.runner.reconcile.withheld import WithheldContent
from gitmemory.runner.workspace import Workspace, list_new_commits

_UNSENT_REFS = "refs/gitmemory/unsent/"  # followed by a run's id; holds that run's side work until it is pushed


def gather_side_work(workspace: Workspace, closing: ClosingState) -> None:
    """Copy the run's side work on top of HEAD, under a ref that is pushed later. Skip unpublishable files."""
    side_commits = _find_side_commits(workspace, closing)
    if not side_commits:
        return
    head = workspace.head
    tip, skipped_files = _copy_onto_head(workspace, closing, side_commits, refused={})

    if has_project_hooks(workspace):
        refused_paths = _find_paths_refused_by_hooks(workspace, head, tip)
        if refused_paths:
            refused = dict.fromkeys(refused_paths, REFUSED_BY_HOOK)
            tip, skipped_files = _copy_onto_head(workspace, closing, side_commits, refused)

    for path, reason in skipped_files.items():
        workspace.report_unsaved(
            f"On another branch, {path} {reason}. So the file is lost with this clone, which is temporary."
        )
    if workspace.trees.tree_id(tip) != workspace.trees.tree_id(head):
        move_ref(workspace.repository, _UNSENT_REFS + workspace.context.run, tip)


def push_remaining_work(workspace: Workspace, remote: Remote | None) -> bool:
    """Push any unpushed commits and side work to a rescue branch.

    Return True only if the home branch itself is fully pushed and no work is left unsaved.
    """
    is_home_branch_pushed = _push_leftovers(workspace, remote)
    return is_home_branch_pushed and not workspace.has_unsaved_work


def _push_leftovers(workspace: Workspace, remote: Remote | None) -> bool:
    """Push the rescue branch if one is needed. Return False if that fails, or if the home branch is not pushed."""
    repository = workspace.repository
    remote_name = workspace.open_store().committed_config.run.remote
    if not remote_name or not repository.get_config(f"remote.{remote_name}.url") or not workspace.head:
        return True

    if remote:
        remote_tips = [repository.find_commit(remote.tracking_ref) or ""]
    else:
        remote_tips = list(list_refs(repository, "refs/remotes/").values())
    unpushed_commits = list_new_commits(workspace, [workspace.head], excluding=remote_tips)
    unsent_refs = list_refs(repository, _UNSENT_REFS)

    run_ids = [run_id for commit in unpushed_commits if (run_id := get_run_id(commit))]
    run_ids += [ref.removeprefix(_UNSENT_REFS) for ref in unsent_refs]
    if not run_ids:
        return True
    latest_run_id = max(run_ids)

    tip = workspace.head
    for side_tip in unsent_refs.values():
        tip = _rebase_side_work(workspace, side_tip, tip, remote)
    try:
        _push_rescue_branch(workspace, remote or Remote(repository, remote_name, "HEAD", "HEAD"), tip, latest_run_id)
    except RemoteError as error:
        workspace.report_problem(f"The work of run {latest_run_id} is only in this clone, and is lost with it: {error}")
        return False

    for ref in unsent_refs:
        move_ref(repository, ref, new="")
    return not unpushed_commits


def _push_rescue_branch(workspace: Workspace, remote: Remote, tip: str, run_id: str) -> None:
    existing_tips = list_refs(workspace.repository, remote.rescued_prefix).values()
    if any(workspace.is_ancestor(tip, existing_tip) for existing_tip in existing_tips):
        return

    outgoing = commits_since_adoption(workspace.open_store(), tip, ["--remotes"])
    has_owner_commits = not all(get_run_id(commit) for commit in outgoing)
    if has_owner_commits and (remote.home == "HEAD" or remote.is_branch_local_only()):
        raise RemoteError("the work builds on commits that the owner has not pushed")
    if objection := workspace.gate.check_push(outgoing):
        raise RemoteError(objection)

    remote.push_rescued(tip, run_id)
    workspace.report_rescue(
        f"This clone is thrown away, so what did not reach the home branch is on {RESCUED_BRANCH_PREFIX}/{run_id}."
    )


def _rebase_side_work(workspace: Workspace, side_tip: str, onto: str, remote: Remote | None) -> str:
    """Return the side work's tip, rebased if the home branch was merged or rewritten after the work was gathered."""
    if workspace.is_ancestor(onto, side_tip):
        return side_tip
    remote_tips = remote.list_known_tips() if remote else ()
    tip = onto
    for commit in list_new_commits(workspace, [side_tip], excluding=[onto, *remote_tips]):
        tip = workspace.copy_commit(commit, _cherry_pick_tree(workspace, commit, tip), tip)
    return tip


def _find_side_commits(workspace: Workspace, closing: ClosingState) -> list[Commit]:
    """Return the run's commits and stashes that are neither on HEAD nor on a remote, oldest first."""
    repository = workspace.repository
    run_id = workspace.context.run
    activity = closing.git_activity

    tips = set(list_refs(repository, "refs/heads/").values())
    tips.update(list_refs(repository, f"{RESCUED_REF_PREFIX}/{run_id}/").values())
    tips.difference_update(activity.superseded_commits)  # a newer commit has their content
    already_safe = [workspace.head, *closing.baseline.branches.values(), *find_remote_tips(workspace)]

    stash_ids = set()
    for stash in read_commits(repository, activity.run_stashes):
        stash_ids.add(stash.id)
        stash_ids.update(stash.parents[2:])  # a stash's third parent has the untracked files

    side_commits = []
    for commit in list_new_commits(workspace, tips, excluding=already_safe):
        is_from_this_run = get_run_id(commit) == run_id or commit.id in activity.visited_commits
        if commit.id in stash_ids or (is_from_this_run and not is_merge(commit)):
            side_commits.append(commit)
    return side_commits


def _find_paths_refused_by_hooks(workspace: Workspace, head: str, tip: str) -> list[str]:
    """Check out the project files that differ in `tip`, run the project's hooks on them, and restore HEAD's files."""
    trees = workspace.trees
    paths = [path for path in trees.changed_blobs(head, tip) if not workspace.layout_at(head).is_checked_by_rules(path)]
    trial_tree = trees.with_files(head, trees.blobs_at(tip, paths))
    trees.update_work_tree(head, trial_tree)
    refused_paths = run_project_hooks(workspace, paths).refused_paths
    trees.update_work_tree(trial_tree, head)
    return refused_paths


def _copy_onto_head(
    workspace: Workspace, closing: ClosingState, commits: Sequence[Commit], refused: Mapping[str, str]
) -> tuple[str, dict[str, str]]:
    """Cherry-pick the commits onto HEAD, without the `refused` files or any others that may not be published.

    Return the last copy, and the reason for each file that was skipped.
    """
    trees = workspace.trees
    withheld = WithheldContent(workspace, closing)
    layout = workspace.layout_at(workspace.head)
    tip = workspace.head
    skipped_files = dict(refused)

    for commit in commits:
        edits = trees.diff(first_parent(commit), commit.id)
        merged_tree = _cherry_pick_tree(workspace, commit, tip)
        files: dict[str, Blob] = {}
        for path, edit in edits.items():
            if path in refused or withheld.check_file(path, edit.after):
                continue
            if not layout.is_checked_by_rules(path):
                files[path] = trees.blob_at(merged_tree, path)
            elif _adds_lines_missing_from_head(workspace, path, edit):
                # No rule has checked this version of a memory file, so it goes to the quarantine folder.
                files[free_quarantine_path(workspace, tip, f"{workspace.context.run}/{path}")] = edit.after

        objections = workspace.gate.check_files(files, [tip])
        for path in files:
            skipped_files.pop(path, None)  # this version replaces any earlier one that was skipped
        skipped_files.update(objections)

        allowed_files = {path: blob for path, blob in files.items() if path not in objections}
        tip = workspace.copy_commit(commit, trees.with_files(tip, allowed_files), tip)
    return tip, skipped_files


def _cherry_pick_tree(workspace: Workspace, commit: Commit, onto: str) -> str:
    """Return the tree of `onto` with the commit's changes. The commit wins a conflict; `onto` keeps the other side."""
    bases = [first_parent(commit)]
    return workspace.trees.merge(bases, commit.id, onto, {OVERLAP_VARIABLE: "last-write-wins"}).tree


def _adds_lines_missing_from_head(workspace: Workspace, path: str, edit: BlobEdit) -> bool:
    added_lines = _read_lines(workspace, edit.after) - _read_lines(workspace, edit.before)
    head_lines = _read_lines(workspace, workspace.trees.blob_at(workspace.head, path))
    return bool(added_lines - head_lines)


def _read_lines(workspace: Workspace, blob: Blob) -> set[bytes]:
    return set(workspace.trees.read(blob).splitlines())
