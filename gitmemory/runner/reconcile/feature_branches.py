"""Finding what the agent wrote to the memory while it was on another branch. carry.py takes that home."""

from __future__ import annotations

from gitmemory.core.git.commits import run_of
from gitmemory.core.git.refs import refs_under
from gitmemory.core.git.trees import Blob, BlobEdit
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.files import Survey, is_carried
from gitmemory.runner.reconcile.reflogs import RefMoves, published_tips
from gitmemory.runner.reconcile.withheld import Withheld
from gitmemory.runner.workspace import Workspace, commits_between


def edits_elsewhere(
    workspace: Workspace, closing: ClosingState, ref_moves: RefMoves, found: Survey, withheld: Withheld
) -> list[list[str]]:
    """Each as a path and two blobs, oldest first. Edits that follow on each other are one, so a mended typo is too."""
    edits: list[tuple[str, BlobEdit]] = []
    for path, edit in _in_order(workspace, closing, ref_moves, found):
        if is_carried(workspace, closing.checkpoint, path) and edit.after.mode.startswith("100"):
            earlier = [at for at, each in enumerate(edits) if each[0] == path and each[1].after == edit.before]
            edits.append((path, BlobEdit(edits.pop(earlier[-1])[1].before, edit.after) if earlier else edit))
    owners = workspace.trees.edits(closing.checkpoint.base, closing.checkpoint.work)

    def runs_part(path: str, version: Blob, fallback: Blob) -> Blob:
        if path in owners and version and withheld.has_trace_of(path, owners[path], version):
            version = withheld.without(path, owners[path], version) or fallback
        return withheld.cleaned(path, version, fallback)

    return [[path, edit.before.id, runs_part(path, edit.after, edit.before).id] for path, edit in edits]


def _in_order(
    workspace: Workspace, closing: ClosingState, ref_moves: RefMoves, found: Survey
) -> list[tuple[str, BlobEdit]]:
    """The run's commits that a branch still has, here or on the remote, and then what is uncommitted."""
    repository, trees = workspace.repository, workspace.trees
    tips = {*refs_under(repository, "refs/heads/").values(), *published_tips(workspace)}
    known = [found.tip, closing.checkpoint.base, *closing.baseline.branches.values(), *closing.baseline.shared]
    made = {logged.commit for logged in ref_moves.visited if logged.message.startswith("commit")}
    walk = [
        commit
        for commit in commits_between(workspace, [*tips, found.head], known)
        if len(commit.parents) == 1 and (run_of(commit) == workspace.context.run or commit.id in made)
    ]
    edits = trees.edits_by(walk)
    if found.is_away and not found.operation:
        edits += trees.edits(found.head or closing.checkpoint.base, found.disk).items()
    return edits
