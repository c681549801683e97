"""Saving whatever a run left. Content faults are kept for the next run to repair; the protected rules hold."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gitmemory.agent.memory.quarantine import free_place
from gitmemory.agent.runs.rights import is_breach
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import SKILLS
from gitmemory.core.check import changes
from gitmemory.core.check.unreadable import faults_of_reading
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.snapshots import Draft
from gitmemory.core.rules import judge
from gitmemory.core.store.store import Store
from gitmemory.runner.holding import hold_back, sift
from gitmemory.runner.project_hooks import REFUSED, ask_hooks
from gitmemory.runner.reconcile.closing_state import ClosingState, runs_edits
from gitmemory.runner.reconcile.moves import Move, carried, make_move
from gitmemory.runner.restore_lost import bring_back
from gitmemory.runner.workspace import Workspace

_MOST_PASSES = 8  # an unreadable file, the config, a breach and a recall take five; a bug must not loop for ever


def make_fit(workspace: Workspace, closing: ClosingState) -> list[Finding]:
    """Make the work tree fit to commit, and return the findings that remain.

    One mend can call for another: a config that is put back names other files, and a moved folder may hold a secret.
    """
    set_aside: dict[str, bytes] = {}
    is_recalled = False
    for _ in range(_MOST_PASSES):
        sift(workspace, closing)
        store = workspace.open_store()
        offences, faults = _judged(store, runs_edits(workspace, closing))
        for path, why in offences.items():
            set_aside[path] = store.work_tree.read(path) or b""
            workspace.rescued(_set_aside(store, workspace.context.run, path, why))
        if not offences:
            if is_recalled or not bring_back(workspace, closing, set_aside):
                break
            is_recalled = True
    sift(workspace, closing, is_final=True)
    _past_the_hooks(workspace, closing)
    return [finding for finding in faults if finding.path not in closing.held_back]


def save(workspace: Workspace, closing: ClosingState, subject: str, trailers: Mapping[str, str]) -> str:
    """Commit the run's edits, and put the owner's back on top. No hook and no locked index can stop it."""
    trees = workspace.trees
    checkpoint = closing.checkpoint
    saved = replace(closing, is_saved=True).as_json()
    while True:  # again, if someone committed meanwhile
        head = workspace.head
        tree = trees.on_disk(head, runs_edits(workspace, closing))
        made = workspace.commit(tree, [head], subject, trailers)
        owners = carried(workspace, checkpoint.base, checkpoint.work, made).tree
        staged = carried(workspace, checkpoint.base, checkpoint.staged, made).tree
        disk = trees.edited(tree, trees.pick(owners, closing.lifted))
        if make_move(workspace, Move(closing.baseline.home, head, made, tree, disk, staged, subject, then=saved)):
            closing.is_saved = True
            return made


def _past_the_hooks(workspace: Workspace, closing: ClosingState) -> None:
    """The project's hooks have no say in our own files, but are heard on the memory."""
    layout, paths = workspace.layout_at(workspace.head), runs_edits(workspace, closing)
    memory = [path for path in paths if layout.role_of(path)]
    code = [path for path in paths if not layout.is_guarded(path) or layout.root.inner(path).startswith(f"{SKILLS}/")]
    answer = ask_hooks(workspace, code, memory)
    closing.made_by_hooks += answer.made
    hold_back(workspace, closing, dict.fromkeys(answer.refused, REFUSED))


def _judged(store: Store, paths: Sequence[str]) -> tuple[dict[str, str], list[Finding]]:
    """The files that break a protected rule, each with why; and the other findings."""
    layout = store.layout_of(store.head)
    judged = [path for path in paths if layout.is_guarded(path) or path.lower().endswith(".md")]
    draft = Draft({path: store.work_tree.read(path) for path in judged}, store.head)
    if unreadable := {path: why for path, why in faults_of_reading(store, draft).items() if path in judged}:
        return unreadable, []
    found = [finding for finding in judge(changes.pending_by_agent(store, draft)) if finding.path in judged]
    offences = {finding.path: f"{finding.message} [{finding.rule}]" for finding in found if is_breach(store, finding)}
    return offences, [finding for finding in found if finding.path not in offences]


def _set_aside(store: Store, run: str, path: str, why: str) -> str:
    """The offending version goes to the quarantine, and the committed one comes back."""
    place, good = store.repository.top / path, store.head.read(path)
    kept = ""
    if place.is_file() and not place.is_symlink():
        target = free_place(store, f"{run}/{path}")
        write_whole(target, place.read_bytes(), 0o644)
        kept = f" Its version is in {target.relative_to(store.repository.top)}."
    elif os.path.lexists(place):
        target = free_place(store, f"{run}/{path}")
        target.parent.mkdir(parents=True, exist_ok=True)
        place.rename(target)
    if good is None:
        place.unlink(missing_ok=True)
    else:
        write_whole(place, good)
    return f"{path} was put back as it was: {why}.{kept}"
