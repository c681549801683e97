"""Choose the commit that the home branch should point at before the runner commits the rest of the work.

The home branch is the branch on which the run started. Usually the answer is wherever the agent left it. But the
branch may only move forward from where the run found it, and only through commits that may be published. If the agent
dropped commits or made bad ones, the branch is rebuilt. The changes of the commits that are left out go back into the
work tree, where they are treated like any other uncommitted work.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gitmemory.agent.runs.rights import is_forbidden_in_run
from gitmemory.core.base.names import OVERLAP_VARIABLE
from gitmemory.core.check.leaks import files_published_by_owner
from gitmemory.core.check.verdicts import check_commits
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.role import AppendOnly, Role
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.refs import list_refs
from gitmemory.core.git.trees import Blob
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.merging.salvage import find_lost_entries, restore_entries
from gitmemory.core.text.words import format_count, format_paths
from gitmemory.runner.git_objects import first_parent, is_merge, is_run_commit
from gitmemory.runner.merging import merge_commits
from gitmemory.runner.project_hooks import has_project_hooks, read_verified_trees
from gitmemory.runner.reconcile.baseline import Checkpoint
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.reflogs import RefHistory
from gitmemory.runner.reconcile.withheld import WithheldContent
from gitmemory.runner.workspace import Workspace, list_new_commits, short_branch_name

_MAX_REPORTED_COMMITS = 3


class NewBase(NamedTuple):
    commit: str
    merge_bases: list[str]  # the bases to use when the agent's files are merged into `commit`


def choose_new_base(
    workspace: Workspace, closing: ClosingState, history: RefHistory, tip: str, withheld: WithheldContent
) -> NewBase:
    """Return the new commit for the home branch, which the agent left at `tip`. The branch is not moved yet."""
    checkpoint = closing.checkpoint
    old_commits = [checkpoint.base, *history.remote_tips]
    start, overwritten_commits = _find_starting_point(workspace, checkpoint, history)
    new_commits = list_new_commits(workspace, [tip], excluding=old_commits)
    stray_commits = _find_stray_owner_commits(workspace, checkpoint, history, excluding=[tip, *old_commits])

    to_check = [commit for commit in (*new_commits, *stray_commits) if _needs_checking(closing, commit)]
    bad_commits = _find_bad_commits(workspace, checkpoint, history, to_check, tip, withheld)
    gate_objections = _check_with_gate(workspace, to_check)
    is_rewritten = bool(overwritten_commits) or not workspace.is_ancestor(start, tip)

    if not (is_rewritten or stray_commits or bad_commits):
        if not gate_objections:
            return NewBase(tip, [tip])
        if not any(is_merge(commit) for commit in new_commits):
            new_tip = _copy_without_refused_files(workspace, new_commits, gate_objections)
            return NewBase(new_tip, [new_tip])

    for commit_id, objection in gate_objections.items():
        bad_commits.setdefault(commit_id, f"content that may not be published ({objection})")
    good_commits = [commit for commit in (*new_commits, *stray_commits) if commit.id not in bad_commits]
    new_base = _rebuild_branch(workspace, history, start, tip, overwritten_commits, good_commits)

    home_name = short_branch_name(closing.baseline.home_branch)
    if is_rewritten:
        workspace.report_rescue(
            f"The run took commits off {home_name}. They were restored, with the run's changes on top of them."
        )
    if stray_commits:
        count = format_count(len(stray_commits), "commit")
        workspace.report_rescue(f"Added {count} by the owner to {home_name}, which had lost or missed that work.")
    _report_undone_commits(workspace, home_name, tip, new_commits, bad_commits)

    if is_rewritten and history.has_only_amended and start == checkpoint.base:
        # The amended commit already has all of the original's changes, so merge against the original.
        return NewBase(new_base, [checkpoint.base])
    return NewBase(new_base, _find_merge_bases(workspace, tip, new_base))


def merge_local_work(workspace: Workspace, bases: Sequence[str], target: str, incoming: str) -> str:
    """Merge two lines of work from the same clone, and return the tree. `incoming` wins any conflict.

    Both sides may have the same directive or ledger row, perhaps in different words. It is kept only once.
    """
    trees = workspace.trees
    if len(bases) == 1:
        base_tree = trees.tree_id(bases[0])
        if base_tree == trees.tree_id(target):
            return trees.tree_id(incoming)
        if base_tree == trees.tree_id(incoming):
            return trees.tree_id(target)

    merged_tree = trees.merge(bases, incoming, target, {OVERLAP_VARIABLE: "last-write-wins"}).tree
    append_only_files = {}
    for role, _, path in workspace.layout_at(target).files:
        base_blob = trees.blob_at(bases[0], path)
        incoming_blob = trees.blob_at(incoming, path)
        target_blob = trees.blob_at(target, path)
        if isinstance(role, AppendOnly) and base_blob not in (incoming_blob, target_blob):
            append_only_files[path] = _add_missing_records(workspace, role, path, base_blob, incoming_blob, target_blob)
    return trees.with_files(merged_tree, append_only_files)


def _add_missing_records(workspace: Workspace, role: Role, path: str, base: Blob, incoming: Blob, target: Blob) -> Blob:
    """Return the `target` version of a file, plus the records that `incoming` added to `base` and that it lacks."""
    trees = workspace.trees
    base_document = workspace.parse(role, decode_leniently(trees.read(base, path)))
    incoming_document = workspace.parse(role, decode_leniently(trees.read(incoming, path)))
    target_document = workspace.parse(role, decode_leniently(trees.read(target, path)))

    missing = [record.entry for record in find_lost_entries(role, base_document, incoming_document, target_document)]
    if not missing:
        return target
    merged = restore_entries(role, target_document, incoming_document, missing)
    return trees.write_blob(merged.text.encode(), path)


def _rebuild_branch(
    workspace: Workspace,
    history: RefHistory,
    start: str,
    tip: str,
    overwritten_commits: Sequence[Commit],
    good_commits: Sequence[Commit],
) -> str:
    """Build on `start` with the overwritten commits, what the agent pulled, and the good commits. Return the result."""
    new_base = start
    for commit in overwritten_commits:
        new_base = _cherry_pick(workspace, commit, onto=new_base)

    overwritten_ids = {commit.id for commit in overwritten_commits}
    if tip:
        for remote_tip in history.remote_tips:
            for pulled_commit in workspace.repository.merge_bases(tip, remote_tip):
                if pulled_commit not in overwritten_ids:
                    new_base = merge_commits(workspace, new_base, pulled_commit)

    for commit in good_commits:
        if _can_fast_forward(workspace, new_base, commit):
            new_base = commit.id
        elif not is_run_commit(commit) and not is_merge(commit):
            # This may be the owner's commit. Copy it, so that its changes do not end up in the run's commit.
            new_base = _cherry_pick(workspace, commit, onto=new_base)
    return new_base


def _can_fast_forward(workspace: Workspace, tip: str, commit: Commit) -> bool:
    """Return whether the commit is a child of `tip` that brings in no other commits."""
    if tip not in (commit.parents or [""]):
        return False
    return all(workspace.is_ancestor(parent, tip) for parent in commit.parents)


def _cherry_pick(workspace: Workspace, commit: Commit, onto: str) -> str:
    """Return a copy of the commit on top of `onto`, or `onto` itself if it already has the commit's changes."""
    tree = merge_local_work(workspace, [first_parent(commit)], target=onto, incoming=commit.id)
    return workspace.copy_commit(commit, tree, onto)


def _copy_without_refused_files(workspace: Workspace, commits: Sequence[Commit], objections: Mapping[str, str]) -> str:
    """Rewrite a linear history, from the first commit that the gate refused, without the refused files.

    Return the new tip.
    """
    trees = workspace.trees
    first_refused = next(index for index, commit in enumerate(commits) if commit.id in objections)
    tip = first_parent(commits[first_refused])
    store = workspace.open_store()
    for commit in commits[first_refused:]:
        files = trees.changed_blobs(tip, commit.id)
        refused_paths = workspace.gate.check_files(files, [tip]).keys() - files_published_by_owner(store, commit)
        tree = trees.with_files(commit.id, trees.blobs_at(tip, refused_paths))
        tip = workspace.copy_commit(commit, tree, tip)

    reasons = [f"in {commit_id[:8]}, {objection}" for commit_id, objection in objections.items()]
    ref = workspace.back_up_commit(commits[-1].id)
    workspace.report_rescue(
        "The run's commits were rewritten to leave out content that may not be published: "
        f"{format_paths(reasons, _MAX_REPORTED_COMMITS)}."
        f" The originals are in {ref}."
    )
    return tip


def _report_undone_commits(
    workspace: Workspace, home_name: str, tip: str, new_commits: Sequence[Commit], bad_commits: Mapping[str, str]
) -> None:
    reasons = [f"{commit.id[:8]} has {bad_commits[commit.id]}" for commit in new_commits if commit.id in bad_commits]
    if reasons:
        ref = workspace.back_up_commit(tip)
        workspace.report_rescue(
            f"{format_paths(reasons, _MAX_REPORTED_COMMITS)}. So {home_name} was taken back to an earlier commit, "
            f"and the rest of the work was committed again. The original commits are in {ref}."
        )


def _find_starting_point(workspace: Workspace, checkpoint: Checkpoint, history: RefHistory) -> tuple[str, list[Commit]]:
    """Return the commit that the home branch must contain, and the older commits that must be copied on top of it.

    Normally these are the checkpoint's commit and nothing. But if the agent has pushed, its push cannot be undone. So
    the branch starts from the pushed commit, and any of the checkpoint's commits that the push left out are copied.
    """
    pushed = history.last_pushed
    if not pushed:
        return checkpoint.base, []
    was_force_pushed = not history.is_remote_rewritten and not workspace.is_ancestor(checkpoint.remote_tip, pushed)
    if workspace.is_ancestor(pushed, checkpoint.base) and not was_force_pushed:
        return checkpoint.base, []

    excluded = [pushed]
    if history.is_remote_rewritten:  # commits that the owner removed from the remote must stay removed
        excluded.append(checkpoint.remote_tip)
    left_out = list_new_commits(workspace, [checkpoint.base], excluding=excluded)
    return pushed, [commit for commit in left_out if not is_merge(commit)]


def _find_stray_owner_commits(
    workspace: Workspace, checkpoint: Checkpoint, history: RefHistory, excluding: Sequence[str]
) -> list[Commit]:
    """Return the commits that the owner made in this clone during the run, and that are missing from the home branch.

    Either a reset by the agent dropped the commit, or the owner added a directive while the agent had another branch
    checked out.
    """
    created = [entry.commit for entry in history.entries if entry.message.startswith(("commit", "gitmemory: commit"))]
    once_on_home_branch = {entry.commit for entry in history.home_entries}
    directive_paths = workspace.layout_at(checkpoint.base).paths(DIRECTIVES)

    def changes_only_directives(commit: Commit) -> bool:
        return list(workspace.trees.changed_blobs(commit.parents[0], commit.id)) == directive_paths

    stray_commits = []
    for commit in list_new_commits(workspace, created, excluding):
        if commit.id not in created or len(commit.parents) != 1 or is_run_commit(commit):
            continue
        if commit.id in once_on_home_branch or changes_only_directives(commit):
            stray_commits.append(commit)
    return stray_commits


def _needs_checking(closing: ClosingState, commit: Commit) -> bool:
    """Return False for a commit that the owner made after the run had died."""
    return is_run_commit(commit) or not closing.died_at or commit.commit_time <= closing.died_at


def _check_with_gate(workspace: Workspace, commits: Sequence[Commit]) -> dict[str, str]:
    """Return the objection to each commit that has a secret, an oversized file or the like, keyed by commit id.

    It is too late to stop a commit that a remote already has, such as one from a branch that the agent merged.
    """
    if not commits:
        return {}
    remote_tips = list_refs(workspace.repository, "refs/remotes/").values()
    commit_ids = [commit.id for commit in commits]
    unpublished_ids = {commit.id for commit in list_new_commits(workspace, commit_ids, excluding=remote_tips)}

    objections = {}
    for commit in commits:
        if commit.id in unpublished_ids and (objection := workspace.gate.check_commit(commit)):
            objections[commit.id] = objection
    return objections


def _find_bad_commits(
    workspace: Workspace,
    checkpoint: Checkpoint,
    history: RefHistory,
    commits: Sequence[Commit],
    tip: str,
    withheld: WithheldContent,
) -> dict[str, str]:
    """Return the first reason to take each bad commit off the branch, keyed by commit id.

    A reason is worded to follow "the commit has", as in "conflict markers".
    """
    reasons = {}
    for commit in commits:
        if objection := withheld.check_commit(commit):
            reasons[commit.id] = objection
        elif paths := withheld.paths_needing_approval(commit):
            reasons[commit.id] = f"a change to {format_paths(paths)}, which waits for the owner's approval"

    for commit_id in _find_commits_that_skipped_hooks(workspace, checkpoint, history, commits):
        reasons.setdefault(commit_id, "changes that the project's hooks never saw")

    if commits:
        store = workspace.open_store()
        for verdict in check_commits(store, commits, tip or commits[-1].id, only_blocking=True):
            for finding in verdict.findings:
                if finding not in verdict.excuses and is_forbidden_in_run(store, finding, checkpoint.base):
                    reasons.setdefault(verdict.commit.id, f"an error in {finding.path} [{finding.rule}]")
    return reasons


def _find_commits_that_skipped_hooks(
    workspace: Workspace, checkpoint: Checkpoint, history: RefHistory, commits: Collection[Commit]
) -> list[str]:
    """Return the agent's commits that changed project files with --no-verify, if the project has hooks of its own."""
    created = {entry.commit for entry in history.entries if entry.message.startswith(("commit:", "commit (amend)"))}
    if not created or not has_project_hooks(workspace):
        return []
    verified_trees = read_verified_trees(workspace)
    layout = workspace.layout_at(checkpoint.base)

    commit_ids = []
    for commit in commits:
        if (
            commit.id not in created
            or not is_run_commit(commit)
            or workspace.trees.tree_id(commit.id) in verified_trees
        ):
            continue
        changed_paths = [path for path, _ in workspace.trees.diff_commits([commit])]
        if not all(layout.is_checked_by_rules(path) for path in changed_paths):
            commit_ids.append(commit.id)
    return commit_ids


def _find_merge_bases(workspace: Workspace, first: str, second: str) -> list[str]:
    """Return the merge bases of two commits. If there are none, return [""], which stands for the empty tree."""
    if not first or not second:
        return [""]
    return workspace.repository.merge_bases(first, second) or [""]
