"""The one step that reconciles git: at the end of a run, and at the start of the next if that one died."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.disk import write_lock
from gitmemory.runner.reconcile.baseline import Baseline, newest_entries
from gitmemory.runner.reconcile.feature_branches import edits_elsewhere
from gitmemory.runner.reconcile.files import home_work, part_work, survey
from gitmemory.runner.reconcile.git_folder import clear_the_way
from gitmemory.runner.reconcile.moves import Move, carried, catch_up_index, finish_move, make_move
from gitmemory.runner.reconcile.new_base import new_base_of, rejoined
from gitmemory.runner.reconcile.reflogs import RefMoves, ref_moves_since
from gitmemory.runner.reconcile.stashes_and_branches import keep_loose_work, put_back_stashes_and_branches, runs_stashes
from gitmemory.runner.reconcile.withheld import Withheld
from gitmemory.runner.workspace import Workspace, commits_between, short


def make_usable(workspace: Workspace) -> None:
    """The part that needs no baseline, and so serves any start: stale locks go, and a move that was cut off ends."""
    clear_the_way(workspace)
    finish_move(workspace)
    catch_up_index(workspace)


def reconcile(workspace: Workspace, baseline: Baseline, will_write: Collection[str]) -> Baseline:
    """Bring git to where the run can be saved, and return the baseline that then holds.

    HEAD ends on the home branch with nothing open. The disk holds the run's work and the owner's uncommitted edits,
    in separate files. `will_write` names the files that the closing may yet change.
    """
    with write_lock(workspace.repository):
        while not (settled := _settle(workspace, baseline, will_write)):  # someone committed meanwhile
            pass
    return settled


def _settle(workspace: Workspace, baseline: Baseline, will_write: Collection[str]) -> Baseline | None:
    repository = workspace.repository
    ref_moves, withheld = ref_moves_since(workspace, baseline), Withheld(workspace, baseline)
    found = survey(workspace, baseline, ref_moves)
    stashes = runs_stashes(workspace, baseline, ref_moves, found.operation)
    new_base = new_base_of(workspace, baseline, ref_moves, found.tip, withheld)
    hidden = _hidden_records(workspace, baseline, ref_moves, stashes, withheld) if ref_moves.visited or stashes else []

    work = rejoined(workspace, new_base.bases, new_base.commit, home_work(workspace, baseline, found))
    elsewhere = edits_elsewhere(workspace, baseline, ref_moves, found, withheld)
    written = {*will_write, *(path for path, _, _ in (*hidden, *elsewhere))}
    parted = part_work(workspace, baseline, withheld, found, new_base.commit, work, written)
    keep_loose_work(workspace, baseline, ref_moves, stashes, new_base.commit)

    staged = carried(workspace, baseline.base, baseline.staged, new_base.commit).tree
    is_untidy = found.is_away or bool(found.operation) or new_base.commit != found.tip or parted.is_withheld
    settled = replace(
        baseline,
        base=new_base.commit,
        work=parted.owners,
        staged=staged,
        published="".join(ref_moves.published[-1:]),
        marks=newest_entries(workspace, baseline.marks),
        lifted=parted.lifted,
        hidden=[*hidden, *baseline.hidden],
        visited=sorted({*baseline.visited, *(logged.commit for logged in ref_moves.visited)}),
        stashed=[*baseline.stashed, *(commit.id for commit in stashes)],
        superseded=[*baseline.superseded, *ref_moves.superseded, found.tip],
        elsewhere=baseline.elsewhere or elsewhere,
        is_disturbed=baseline.is_disturbed or is_untidy or ref_moves.has_reset,
    )
    old = (repository.find(baseline.home) or "") if baseline.home else found.head
    move = Move(baseline.home, old, new_base.commit, found.disk, parted.disk, staged, "reconcile")
    if not make_move(workspace, replace(move, winds_up=is_untidy, then=settled.as_json().decode())):
        return None
    put_back_stashes_and_branches(workspace, settled)
    return settled


def _hidden_records(
    workspace: Workspace, baseline: Baseline, ref_moves: RefMoves, stashes: Sequence[Commit], withheld: Withheld
) -> list[list[str]]:
    """Each time that a directive or a row was added on the home branch, or stashed there; the newest first."""
    home = short(baseline.home) if baseline.home else "(no branch)"
    on_home = [commit for commit in stashes if re.match(rf"(?:WIP on|On) {re.escape(home)}:", commit.message)]
    made = commits_between(
        workspace, [logged.commit for logged in ref_moves.on_home], [baseline.base, *ref_moves.published]
    )
    order = {logged.commit: at for at, logged in enumerate(ref_moves.on_home)}
    made = sorted(
        (commit for commit in made if commit.id in order and len(commit.parents) == 1),
        key=lambda commit: -order[commit.id],
    )
    paths = [home.path for home in workspace.layout_at(baseline.base).homes if isinstance(home.role, AppendOnly)]
    return [
        [path, commit.parents[0], commit.id]
        for commit in (*on_home, *made)
        for path in paths
        if (blob := workspace.trees.blob(commit.id, path)) != workspace.trees.blob(commit.parents[0], path)
        and not withheld.objection(path, blob)
    ]
