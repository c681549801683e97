"""Keeping a run from changing its own limits: each such change is undone, and becomes a proposal."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from gitmemory.agent.proposals import propose
from gitmemory.core.base.names import CHARTER_TRAILER
from gitmemory.core.check.unreadable import faults_of_reading
from gitmemory.core.git.commits import run_of
from gitmemory.core.git.snapshots import Draft
from gitmemory.core.text.trailers import trailers
from gitmemory.core.text.words import named
from gitmemory.runner.limits import guarded_changes
from gitmemory.runner.reconcile.closing_state import ClosingState, GitUse, runs_edits, save_closing
from gitmemory.runner.reconcile.moves import Move, carried, make_move
from gitmemory.runner.workspace import Workspace, commits_between


def take_back_pushed(workspace: Workspace, closing: ClosingState) -> None:
    """A change that the agent pushed past the hooks is undone by a commit. Its version stays on the disk."""
    store = workspace.open_store()
    trees = workspace.trees
    head = store.head.commit or ""
    made = [
        commit
        for commit in commits_between(workspace, [head], [workspace.context.read])
        if run_of(commit) == workspace.context.run
    ]
    edits = trees.edits_by([commit for commit in made if len(commit.parents) == 1])
    firsts, lasts = dict(reversed(edits)), dict(edits)
    standing = [path for path, edit in lasts.items() if firsts[path].before != edit.after == trees.blob(head, path)]
    guarded = guarded_changes(store, store.at(workspace.context.read or None), store.head, standing)
    if not (paths := [path for path in guarded if lasts[path].after != trees.blob(workspace.context.read, path)]):
        return
    tree = trees.edited(head, {path: firsts[path].before for path in paths})
    undone = workspace.commit(
        tree, [head], f"Put back {named(paths)}", {CHARTER_TRAILER: "the run's change waits for the owner"}
    )
    old = closing.checkpoint
    work = carried(workspace, old.base, old.work, undone).tree
    staged = carried(workspace, old.base, old.staged, undone).tree
    after = replace(closing, checkpoint=replace(old, base=undone, work=work, staged=staged))
    move = Move(closing.baseline.home, head, undone, tree, tree, staged, "put back", then=after.as_json())
    if make_move(workspace, move):
        closing.checkpoint = after.checkpoint


def propose_changes(workspace: Workspace, closing: ClosingState) -> None:
    """For what is on the disk. A config that is gone or broken is an accident, which the backstop mends."""
    store = workspace.open_store()
    trees = workspace.trees
    head = store.head.commit or ""
    paths = [*runs_edits(workspace, closing), *closing.held_back]
    if not (guarded := guarded_changes(store, store.head, store.work_tree, paths)):
        return
    if store.root.config in guarded:
        config = store.work_tree.read(store.root.config)
        if config is None or store.root.config in faults_of_reading(
            store, Draft({store.root.config: config}, store.head)
        ):
            del guarded[store.root.config]
    wanted, reasons = trees.on_disk(head, guarded), _reasons(workspace, closing.git_use)
    for path in trees.changes(head, wanted):
        proposal = propose(store, workspace.context.run, wanted, path, guarded[path], reasons.get(path, ""))
        waits_as = proposal.path_in(workspace.root)
        workspace.rescued(f"The change to {path} is not in force, as {guarded[path]}. It waits as {waits_as}.")
    trees.lay(wanted, trees.of(head))
    for path in guarded:
        closing.held_back.pop(path, None)
    save_closing(workspace.state, closing)


def _reasons(workspace: Workspace, git_use: GitUse) -> Mapping[str, str]:
    """What the agent said of each file, in the commits that were taken back."""
    made = commits_between(workspace, git_use.superseded, [workspace.context.read])
    return {
        path: workspace.gate.mask(reason)
        for commit in made
        if run_of(commit) == workspace.context.run
        for reason in trailers(commit.message, CHARTER_TRAILER)[:1]
        for path, _ in workspace.trees.edits_by([commit])
    }
