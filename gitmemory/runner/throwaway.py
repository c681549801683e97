"""A clone that is thrown away after its run. What does not reach the home branch goes to a branch of its own."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gitmemory.agent.runs.remote import Remote, RemoteTrouble
from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.names import OVERLAP_VARIABLE, RESCUED, RESCUED_BRANCHES
from gitmemory.core.check.pushes import commits_since_adoption
from gitmemory.core.git.commits import Commit, commits_named, run_of
from gitmemory.core.git.refs import move_ref, refs_under
from gitmemory.core.git.trees import Blob
from gitmemory.runner.merging import place_in_quarantine
from gitmemory.runner.project_hooks import REFUSED, ask_hooks, has_project_hooks
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.reflogs import published_tips
from gitmemory.runner.reconcile.withheld import Withheld
from gitmemory.runner.workspace import Workspace, commits_between

_UNSENT = "refs/gitmemory/unsent/"


def gather_side_work(workspace: Workspace, closing: ClosingState) -> None:
    """Copy onto HEAD, under a ref, the work that the run left anywhere else and that may pass the gate."""
    if not (walk := _side_commits(workspace, closing)):
        return
    head, trees = workspace.head, workspace.trees
    tip, left_out = _copied(workspace, closing, walk, {})
    if has_project_hooks(workspace):
        paths = [path for path in trees.changes(head, tip) if not workspace.layout_at(head).is_guarded(path)]
        trees.lay(head, shown := trees.edited(head, trees.pick(tip, paths)))
        refused = ask_hooks(workspace, paths).refused
        trees.lay(shown, head)
        if refused:
            tip, left_out = _copied(workspace, closing, walk, dict.fromkeys(refused, REFUSED))
    for path, why in left_out.items():
        workspace.report_unsaved(f"On another branch, {path} {why}. So it is lost with this clone.")
    if trees.of(tip) != trees.of(head):
        move_ref(workspace.repository, _UNSENT + workspace.context.run, tip)


def send_what_is_left(workspace: Workspace, remote: Remote | None) -> bool:
    """Push what the home branch left behind. Return whether that branch is pushed, and no work is left unsaved."""
    is_pushed = _send_unpushed(workspace, remote)
    return is_pushed and not workspace.has_unsaved_work


def _send_unpushed(workspace: Workspace, remote: Remote | None) -> bool:
    """Return whether the remote, if there is one, has all of the home branch."""
    repository, name = workspace.repository, workspace.open_store().committed_config.run.remote
    if not (name and repository.setting(f"remote.{name}.url") and workspace.head):
        return True
    published = [repository.find(remote.tracking) or ""] if remote else refs_under(repository, "refs/remotes/").values()
    unpushed, unsent = commits_between(workspace, [workspace.head], published), refs_under(repository, _UNSENT)
    runs = [*filter(None, map(run_of, unpushed)), *(ref.removeprefix(_UNSENT) for ref in unsent)]
    if not runs:
        return True
    tip, run = workspace.head, max(runs)
    for side in unsent.values():
        tip = _on_top(workspace, tip, side, remote)
    try:
        _push(workspace, remote or Remote(repository, name, "HEAD", "HEAD"), tip, run)
    except RemoteTrouble as trouble:
        workspace.tell(
            EventKind.TROUBLE, f"The work of run {run} is only in this clone, and is lost with it: {trouble}"
        )
        return False
    for ref in unsent:
        move_ref(repository, ref, "")
    return not unpushed


def _push(workspace: Workspace, remote: Remote, tip: str, run: str) -> None:
    if any(workspace.is_ancestor(tip, value) for value in refs_under(workspace.repository, remote.rescued).values()):
        return
    outgoing = commits_since_adoption(workspace.open_store(), tip, ["--remotes"])
    if not all(map(run_of, outgoing)) and (remote.home == "HEAD" or remote.is_private()):
        raise RemoteTrouble("it stands on commits of the owner's that are on no published branch")
    if why := workspace.gate.objection_to_push(outgoing):
        raise RemoteTrouble(why)
    remote.push_rescued(tip, run)
    workspace.rescued(
        f"This clone is thrown away, so what did not reach the home branch is on {RESCUED_BRANCHES}/{run}."
    )


def _on_top(workspace: Workspace, tip: str, side: str, remote: Remote | None) -> str:
    """The home branch may have been merged or rewritten since the side work was gathered."""
    if workspace.is_ancestor(tip, side):
        return side
    for commit in commits_between(workspace, [side], [tip, *(remote.known_tips() if remote else ())]):
        tip = workspace.copy(commit, _merged(workspace, tip, commit), tip)
    return tip


def _side_commits(workspace: Workspace, closing: ClosingState) -> list[Commit]:
    """The run's own, oldest first. A pushed branch is safe already, and a commit that has a successor needs no copy."""
    repository, run = workspace.repository, workspace.context.run
    tips = {*refs_under(repository, "refs/heads/").values(), *refs_under(repository, f"{RESCUED}/{run}/").values()}
    known = [workspace.head, *closing.baseline.branches.values(), *published_tips(workspace)]
    stashes = commits_named(repository, closing.git_use.stashed)
    stashed = {commit.id for commit in stashes} | {untracked for commit in stashes for untracked in commit.parents[2:]}
    return [
        commit
        for commit in commits_between(workspace, tips - {*closing.git_use.superseded}, known)
        if commit.id in stashed
        or (len(commit.parents) < 2 and (run_of(commit) == run or commit.id in closing.git_use.visited))
    ]


def _copied(
    workspace: Workspace, closing: ClosingState, walk: Sequence[Commit], refused: dict[str, str]
) -> tuple[str, dict[str, str]]:
    """Returns the last copy, and the files that were left out, each with why."""
    trees, withheld, layout = workspace.trees, Withheld(workspace, closing), workspace.layout_at(workspace.head)
    tip, left_out = workspace.head, dict(refused)
    for commit in walk:
        edits = trees.edits("".join(commit.parents[:1]), commit.id)
        merged, files = _merged(workspace, tip, commit), dict[str, Blob]()
        for path, edit in edits.items():
            if path in refused or withheld.objection_to_file(path, edit.after):
                continue
            if not layout.is_guarded(path):
                files[path] = trees.blob(merged, path)
            elif (
                _lines(workspace, edit.after)
                - _lines(workspace, edit.before)
                - _lines(workspace, trees.blob(workspace.head, path))
            ):
                files[place_in_quarantine(workspace, tip, f"{workspace.context.run}/{path}")] = (
                    edit.after
                )  # no rule judged it
        objections = workspace.gate.objections_to_files(files, [tip])
        left_out = {path: why for path, why in left_out.items() if path not in files} | objections
        tip = workspace.copy(commit, trees.edited(tip, _without(files, objections)), tip)
    return tip, left_out


def _merged(workspace: Workspace, onto: str, commit: Commit) -> str:
    """Where both changed one place, the commit's version stands, and the other is in its parent."""
    return workspace.trees.merged(
        commit.parents[:1] or [""], commit.id, onto, {OVERLAP_VARIABLE: "last-write-wins"}
    ).tree


def _without(files: dict[str, Blob], paths: Collection[str]) -> dict[str, Blob]:
    return {path: blob for path, blob in files.items() if path not in paths}


def _lines(workspace: Workspace, blob: Blob) -> set[bytes]:
    return {*workspace.trees.read(blob).splitlines()}
