"""A push that the agent makes itself is held to what the runner's own would be."""

from __future__ import annotations

from gitmemory.agent.runs.context import RunContext
from gitmemory.core.git.refs import refs_under
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import named
from gitmemory.runner.merging import removed_from
from gitmemory.runner.reconcile.closing_state import load_closing
from gitmemory.runner.reconcile.withheld import Withheld
from gitmemory.runner.workspace import Workspace, commits_between, short


def objection_to(store: Store, remote_name: str, ref: str, old: str, commit: str) -> str:
    """Why the open run may not move that ref of a remote from `old`, which is "" for none, to `commit`."""
    workspace = Workspace(store, RunContext.of(store.author))
    opened, closing = workspace.state.open_run(), load_closing(workspace.state)
    if not (opened and closing and opened.run == store.author.run):
        return ""
    home = closing.baseline.home
    base = closing.checkpoint.base
    remote = workspace.remote_of(home, base)
    withheld = Withheld(workspace, closing)
    if remote and (remote_name, ref) == (remote.name, remote.branch):
        if not workspace.is_ancestor(commit, workspace.repository.find(home) or ""):
            return f"{commit[:8]} is not on {short(home)}, and only that branch goes to {short(ref)}"
        if old and not (workspace.repository.find(old) and workspace.is_ancestor(old, commit)):
            return "this would take commits off the remote"
        if (theirs := workspace.repository.find(remote.tracking)) and removed_from(workspace, remote, theirs, commit):
            return "this would bring back commits that the owner took off the remote"
        for each in commits_between(workspace, [commit], [base, theirs or ""]):
            if paths := withheld.guarded_in(each):
                return f"{each.id[:8]} changes {named(paths)}, and that waits for the owner"
    known = [base, *refs_under(workspace.repository, "refs/remotes/").values()]
    for each in commits_between(workspace, [commit], known):
        if why := withheld.objection_to(each):
            return f"{each.id[:8]} holds {why}"
        if why := workspace.gate.objection_to(each):
            return f"in {each.id[:8]}, {why}"
    return ""
