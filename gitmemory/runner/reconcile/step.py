"""The one step that reconciles git: at the end of a run, and at the start of the next if that one died."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.disk import write_lock
from gitmemory.runner.reconcile.baseline import Checkpoint, newest_entries
from gitmemory.runner.reconcile.closing_state import ClosingState, GitUse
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


def reconcile(workspace: Workspace, closing: ClosingState, will_write: Collection[str]) -> None:
    """Bring git to where the run can be saved, and take a new checkpoint there.

    HEAD ends on the home branch with nothing open. The disk holds the run's work and the owner's uncommitted edits,
    in separate files. `will_write` names the files that the closing may yet change.
    """
    with write_lock(workspace.repository):
        while not _settle(workspace, closing, will_write):  # someone committed meanwhile
            continue


def _settle(workspace: Workspace, closing: ClosingState, will_write: Collection[str]) -> bool:
    """Try once. Return False, with the home branch and `closing` as they were, if someone has moved that branch."""
    repository = workspace.repository
    ref_moves, withheld = ref_moves_since(workspace, closing), Withheld(workspace, closing)
    found = survey(workspace, closing, ref_moves)
    stashes = runs_stashes(workspace, closing, ref_moves, found.operation)
    new_base = new_base_of(workspace, closing, ref_moves, found.tip, withheld)
    hidden = _hidden_records(workspace, closing, ref_moves, stashes, withheld) if ref_moves.visited or stashes else []

    work = rejoined(workspace, new_base.bases, new_base.commit, home_work(workspace, closing, found))
    elsewhere = edits_elsewhere(workspace, closing, ref_moves, found, withheld)
    written = {*will_write, *(path for path, _, _ in (*hidden, *elsewhere))}
    parted = part_work(workspace, closing, withheld, found, new_base.commit, work, written)
    keep_loose_work(workspace, closing, ref_moves, stashes, new_base.commit)

    staged = carried(workspace, closing.checkpoint.base, closing.checkpoint.staged, new_base.commit).tree
    is_untidy = found.is_away or bool(found.operation) or new_base.commit != found.tip or parted.is_withheld
    checkpoint = Checkpoint(
        base=new_base.commit,
        work=parted.owners,
        staged=staged,
        published="".join(ref_moves.published[-1:]),
        marks=newest_entries(workspace, closing.checkpoint.marks),
    )
    earlier = closing.git_use  # not empty if a runner died while it was closing this run
    git_use = GitUse(
        visited=sorted({*earlier.visited, *(logged.commit for logged in ref_moves.visited)}),
        stashed=[*earlier.stashed, *(commit.id for commit in stashes)],
        superseded=[*earlier.superseded, *ref_moves.superseded, found.tip],
        hidden=[*hidden, *earlier.hidden],
        elsewhere=earlier.elsewhere or elsewhere,
        is_disturbed=earlier.is_disturbed or is_untidy or ref_moves.has_reset,
    )
    after = replace(closing, checkpoint=checkpoint, git_use=git_use, lifted=parted.lifted)
    old = (repository.find(closing.baseline.home) or "") if closing.baseline.home else found.head
    move = Move(closing.baseline.home, old, new_base.commit, found.disk, parted.disk, staged, "reconcile")
    if not make_move(workspace, replace(move, winds_up=is_untidy, then=after.as_json())):
        return False
    closing.checkpoint = checkpoint
    closing.git_use = git_use
    closing.lifted = parted.lifted
    put_back_stashes_and_branches(workspace, closing)
    return True


def _hidden_records(
    workspace: Workspace, closing: ClosingState, ref_moves: RefMoves, stashes: Sequence[Commit], withheld: Withheld
) -> list[list[str]]:
    """Each time that a directive or a row was added on the home branch, or stashed there; the newest first."""
    home = short(closing.baseline.home) if closing.baseline.home else "(no branch)"
    on_home = [commit for commit in stashes if re.match(rf"(?:WIP on|On) {re.escape(home)}:", commit.message)]
    made = commits_between(
        workspace, [logged.commit for logged in ref_moves.on_home], [closing.checkpoint.base, *ref_moves.published]
    )
    order = {logged.commit: at for at, logged in enumerate(ref_moves.on_home)}
    made = sorted(
        (commit for commit in made if commit.id in order and len(commit.parents) == 1),
        key=lambda commit: -order[commit.id],
    )
    paths = [
        home.path for home in workspace.layout_at(closing.checkpoint.base).homes if isinstance(home.role, AppendOnly)
    ]
    return [
        [path, commit.parents[0], commit.id]
        for commit in (*on_home, *made)
        for path in paths
        if (blob := workspace.trees.blob(commit.id, path)) != workspace.trees.blob(commit.parents[0], path)
        and not withheld.objection(path, blob)
    ]
