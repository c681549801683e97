"""Check a push that the agent makes itself, by the same standards as the runner's own push.

The pre-push hook calls this. The home branch is the branch on which the run started.
"""

from __future__ import annotations

from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.remote import Remote
from gitmemory.core.git.refs import list_refs
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_paths
from gitmemory.runner.merging import find_removed_commits
from gitmemory.runner.reconcile.closing_state import ClosingState, load_closing_state
from gitmemory.runner.reconcile.withheld import WithheldContent
from gitmemory.runner.workspace import Workspace, list_new_commits, short_branch_name


def check_agent_push(store: Store, remote_name: str, ref: str, old_commit: str, new_commit: str) -> str:
    """Return why the current run may not push `new_commit` to a ref on a remote, or "" if it may.

    `old_commit` is the ref's current value on the remote, or "" if the ref is new.
    """
    workspace = Workspace(store, RunContext.from_author(store.author))
    open_run = workspace.state.load_open_run()
    closing = load_closing_state(workspace.state)
    if not open_run or not closing or open_run.run != store.author.run:
        return ""

    base = closing.checkpoint.base
    remote = workspace.find_remote(closing.baseline.home_branch, base)
    withheld = WithheldContent(workspace, closing)  # what is not the run's to publish, such as the owner's own edits
    if remote and remote_name == remote.name and ref == remote.branch:
        objection = _check_home_branch_push(workspace, closing, withheld, remote, old_commit, new_commit)
        if objection:
            return objection

    remote_tips = list_refs(workspace.repository, "refs/remotes/").values()
    for commit in list_new_commits(workspace, [new_commit], excluding=[base, *remote_tips]):
        if objection := withheld.check_commit(commit):
            return f"{commit.id[:8]} contains {objection}"
        if objection := workspace.gate.check_commit(commit):
            return f"in {commit.id[:8]}, {objection}"
    return ""


def _check_home_branch_push(
    workspace: Workspace,
    closing: ClosingState,
    withheld: WithheldContent,
    remote: Remote,
    old_commit: str,
    new_commit: str,
) -> str:
    """Apply the extra rules for a push to the home branch's counterpart on the remote. Return any objection."""
    repository = workspace.repository
    home_branch = closing.baseline.home_branch
    if not workspace.is_ancestor(new_commit, repository.find_commit(home_branch) or ""):
        home_name = short_branch_name(home_branch)
        remote_branch_name = short_branch_name(remote.branch)
        return f"{new_commit[:8]} is not on {home_name}, and only that branch goes to {remote_branch_name}"

    if old_commit:
        is_fast_forward = repository.find_commit(old_commit) and workspace.is_ancestor(old_commit, new_commit)
        if not is_fast_forward:
            return "the push would take commits off the remote"

    remote_tip = repository.find_commit(remote.tracking_ref) or ""
    if remote_tip and find_removed_commits(workspace, remote, remote_tip, new_commit):
        return "the push would bring back commits that the owner took off the remote"

    for commit in list_new_commits(workspace, [new_commit], excluding=[closing.checkpoint.base, remote_tip]):
        if paths := withheld.paths_needing_approval(commit):
            return f"{commit.id[:8]} changes {format_paths(paths)}, and that change waits for the owner's approval"
    return ""
