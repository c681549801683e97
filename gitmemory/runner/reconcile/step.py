"""The one step that reconciles git: at the end of a run, and at the start of the next if that one died."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from gitmemory.formats.role import AppendOnly
from gitmemory.git.commits import Commit
from gitmemory.git.disk import write_lock
from gitmemory.runner.reconcile.baseline import Baseline, newest_entries
from gitmemory.runner.reconcile.feature_branches import edits_elsewhere
from gitmemory.runner.reconcile.files import home_work, part_work, survey
from gitmemory.runner.reconcile.git_folder import clear_the_way
from gitmemory.runner.reconcile.moves import Move, carried, catch_up_index, finish_move, make_move
from gitmemory.runner.reconcile.new_base import footing_of, rejoined
from gitmemory.runner.reconcile.reflogs import Trail, trail_since
from gitmemory.runner.reconcile.stashes_and_branches import keep_loose_work, put_back_shelves, runs_stashes
from gitmemory.runner.reconcile.withheld import Withheld
from gitmemory.runner.workspace import Site, commits_between, short


def make_usable(site: Site) -> None:
    """The part that needs no baseline, and so serves any start: stale locks go, and a move that was cut off ends."""
    clear_the_way(site)
    finish_move(site)
    catch_up_index(site)


def reconcile(site: Site, baseline: Baseline, will_write: Collection[str]) -> Baseline:
    """Bring git to where the run can be saved, and return the baseline that then holds.

    HEAD ends on the home branch with nothing open. The disk holds the run's work and the owner's uncommitted edits,
    in separate files. `will_write` names the files that the closing may yet change.
    """
    with write_lock(site.repository):
        while not (settled := _settle(site, baseline, will_write)):  # someone committed meanwhile
            site.reopen()
    return settled


def _settle(site: Site, baseline: Baseline, will_write: Collection[str]) -> Baseline | None:
    repository = site.repository
    trail, withheld = trail_since(site, baseline), Withheld(site, baseline)
    found = survey(site, baseline, trail)
    stashes = runs_stashes(site, baseline, trail, found.operation)
    footing = footing_of(site, baseline, trail, found.tip, withheld)
    hidden = _hidden_records(site, baseline, trail, stashes, withheld) if trail.visited or stashes else []

    work = rejoined(site, footing.bases, footing.commit, home_work(site, baseline, found))
    elsewhere = edits_elsewhere(site, baseline, trail, found, withheld)
    written = {*will_write, *(path for path, _, _ in (*hidden, *elsewhere))}
    parted = part_work(site, baseline, withheld, found, footing.commit, work, written)
    keep_loose_work(site, baseline, trail, stashes, footing.commit)

    staged = carried(site, baseline.base, baseline.staged, footing.commit).tree
    is_untidy = found.is_away or bool(found.operation) or footing.commit != found.tip or parted.is_withheld
    settled = replace(
        baseline,
        base=footing.commit,
        work=parted.owners,
        staged=staged,
        published="".join(trail.published[-1:]),
        marks=newest_entries(site, baseline.marks),
        lifted=parted.lifted,
        hidden=[*hidden, *baseline.hidden],
        visited=sorted({*baseline.visited, *(each.commit for each in trail.visited)}),
        stashed=[*baseline.stashed, *(each.id for each in stashes)],
        superseded=[*baseline.superseded, *trail.superseded, found.tip],
        elsewhere=baseline.elsewhere or elsewhere,
        is_disturbed=baseline.is_disturbed or is_untidy or trail.has_reset,
    )
    old = (repository.find(baseline.home) or "") if baseline.home else found.head
    move = Move(baseline.home, old, footing.commit, found.disk, parted.disk, staged, "reconcile")
    if not make_move(site, replace(move, winds_up=is_untidy, then=settled.as_json().decode())):
        return None
    put_back_shelves(site, settled)
    return settled


def _hidden_records(
    site: Site, baseline: Baseline, trail: Trail, stashes: Sequence[Commit], withheld: Withheld
) -> list[list[str]]:
    """Each time that a directive or a row was added on the home branch, or stashed there; the newest first."""
    home = short(baseline.home) if baseline.home else "(no branch)"
    on_home = [each for each in stashes if re.match(rf"(?:WIP on|On) {re.escape(home)}:", each.message)]
    made = commits_between(site, [each.commit for each in trail.on_home], [baseline.base, *trail.published])
    order = {each.commit: at for at, each in enumerate(trail.on_home)}
    made = sorted(
        (each for each in made if each.id in order and len(each.parents) == 1), key=lambda each: -order[each.id]
    )
    paths = [each.path for each in site.layout_at(baseline.base).homes if isinstance(each.role, AppendOnly)]
    return [
        [path, commit.parents[0], commit.id]
        for commit in (*on_home, *made)
        for path in paths
        if (blob := site.trees.blob(commit.id, path)) != site.trees.blob(commit.parents[0], path)
        and not withheld.objection(path, blob)
    ]
