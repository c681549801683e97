"""Sorting the files that a run left: its work for the home branch, the owner's edits, and what is only kept."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from gitmemory.core.base.names import is_evidence
from gitmemory.core.git.commits import commits
from gitmemory.core.git.refs import Operation, open_operation
from gitmemory.core.git.trees import ABSENT, Blob, BlobEdit, Files
from gitmemory.core.text.words import named
from gitmemory.runner.reconcile.baseline import Checkpoint, unsaved_paths
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.moves import carried
from gitmemory.runner.reconcile.reflogs import RefMoves
from gitmemory.runner.reconcile.withheld import Withheld
from gitmemory.runner.workspace import Workspace, short


class Survey(NamedTuple):
    """What the agent left."""

    head: str
    branch: str
    tip: str  # of the home branch
    operation: Operation | None
    is_away: bool  # HEAD is not on the home branch
    disk: str  # the files, as a tree


class Parted(NamedTuple):
    disk: str  # the tree that the disk is to hold
    owners: str  # the new base, with the owner's uncommitted edits
    lifted: list[str]  # the files that have some of those, and are on the disk without them
    is_withheld: bool  # whether any of the run's files is not going to the home branch


def survey(workspace: Workspace, closing: ClosingState, ref_moves: RefMoves) -> Survey:
    repository, head, branch = workspace.repository, workspace.head, workspace.repository.branch() or ""
    operation = open_operation(repository)
    is_detached_for_it = operation is not None and operation.name in ("rebase", "bisect") and not branch
    is_away = branch != closing.baseline.home or is_detached_for_it
    tip = repository.find(closing.baseline.home) if closing.baseline.home else None if is_away else head
    last = ref_moves.on_home[-1].commit if ref_moves.on_home else closing.checkpoint.base
    paths = [path for path in unsaved_paths(workspace) if not path.endswith("/") and not closing.is_left_alone(path)]
    return Survey(head, branch, tip or last, operation, is_away, workspace.trees.on_disk(head, paths))


def home_work(workspace: Workspace, closing: ClosingState, found: Survey) -> str:
    """The home branch's files as the agent meant them: none from elsewhere, and none of a half-done merge."""
    trees, operation, home = workspace.trees, found.operation, short(closing.baseline.home)
    if found.is_away:
        if operation or not found.branch:
            left = f"a {operation.name} open" if operation else "HEAD detached"
            workspace.rescued(f"The run left {left}, so HEAD was put back on {home}.")
        _keep_away_work(workspace, closing, found)
        return trees.of(found.tip)
    entangled = {*workspace.repository.unmerged()}
    if not operation and not entangled:
        return found.disk
    if operation and operation.name == "am":  # it starts only with nothing staged, and names no commit
        entangled |= workspace.repository.staged(found.head).keys()
    for commit in operation.incoming if operation else ():
        parents = commits(workspace.repository, "-1", commit, "--")[0].parents
        starts = (
            workspace.repository.merge_bases(found.head, commit) if operation and operation.name == "merge" else parents
        )
        entangled |= trees.changes("".join(starts[:1]), commit).keys()
    left = f"{operation.title} open, which was given up" if operation else f"{named(entangled)} in conflict"
    workspace.rescued(f"The run left {left}. The files as they were are in {_keep_disk(workspace, closing, found)}.")
    return trees.edited(found.disk, trees.pick(found.head, entangled))


def part_work(
    workspace: Workspace,
    closing: ClosingState,
    withheld: Withheld,
    found: Survey,
    new_base: str,
    work: str,
    written: Collection[str],
) -> Parted:
    """Take out of `work` all that is not the run's to publish. `written` are files that the closing may yet change."""
    checkpoint = closing.checkpoint
    trees, held = workspace.trees, closing.owners_edits(workspace.trees)
    runs, shared, lifted = trees.pick(new_base, held), dict[str, Blob](), list(closing.lifted)
    grown: dict[str, Blob] = {}
    for path in held:
        edit = BlobEdit(trees.blob(checkpoint.base, path), trees.blob(checkpoint.work, path))
        now = trees.blob(work, path)
        is_runs_too = bool(now) and now not in (*edit, runs[path])
        if (is_runs_too or path in written) and (parted := withheld.without(path, edit, now)):
            runs[path] = parted if is_runs_too else runs[path]
            lifted.append(path)
            grown[path] = withheld.grown(path, edit, now) if is_runs_too else edit.after
        elif is_runs_too:
            shared[path] = _with_both(workspace, checkpoint, path, now, withheld.has_trace_of(path, edit, now))
    _tell_of_owners(workspace, closing, found, shared)
    work = trees.edited(work, runs)
    cleaned = _cleaned(workspace, closing, withheld, found, trees.edits(new_base, work))
    owners = carried(workspace, checkpoint.base, trees.edited(checkpoint.work, shared | grown), new_base).tree
    disk = trees.edited(work, {**cleaned, **trees.pick(owners, {*held} - {*lifted})})
    untouched = filter(closing.is_left_alone, trees.changes(found.disk, disk))
    return Parted(trees.edited(disk, trees.pick(found.disk, untouched)), owners, lifted, bool(cleaned))


def _with_both(workspace: Workspace, checkpoint: Checkpoint, path: str, now: Blob, has_owners_edit: bool) -> Blob:
    """What the disk is to have of a file that both changed. The owner may be at work on it, so it is seldom touched."""
    trees = workspace.trees
    if has_owners_edit or not trees.blob(checkpoint.base, path):
        return now
    merged = carried(workspace, checkpoint.base, trees.edited(checkpoint.base, {path: now}), checkpoint.work)
    return trees.blob(checkpoint.work if merged.conflicts else merged.tree, path)


def _tell_of_owners(workspace: Workspace, closing: ClosingState, found: Survey, shared: Collection[str]) -> None:
    checkpoint = closing.checkpoint
    trees = workspace.trees
    if shared:
        text = f"{named(shared)} had uncommitted edits before the run and changed during it, so it stays uncommitted"
        before = workspace.keep_files(
            trees.edited(checkpoint.base, trees.pick(checkpoint.work, shared)), checkpoint.base
        )
        workspace.rescued(
            f"{text}. It is kept as it was in {before}, and as it became in {_keep_disk(workspace, closing, found)}."
        )
    changed = trees.changes(checkpoint.work, found.disk)
    gone = [
        path for path in closing.owners_edits(trees) if changed.get(path) in (ABSENT, trees.blob(checkpoint.base, path))
    ]
    if gone:
        workspace.rescued(f"The owner's uncommitted edits to {named(gone)} were gone from the disk, and are back.")


def _cleaned(
    workspace: Workspace, closing: ClosingState, withheld: Withheld, found: Survey, edits: Mapping[str, BlobEdit]
) -> Files:
    """The files that cannot be committed as they are, as they can be."""
    reasons = {path: withheld.objection(path, edit.after) for path, edit in edits.items() if path not in closing.late}
    for why in sorted({*reasons.values()} - {""}):
        paths = [path for path in reasons if reasons[path] == why]
        workspace.rescued(
            f"{named(paths)} held {why}, which was not committed. See {_keep_disk(workspace, closing, found)}."
        )
    return {path: withheld.cleaned(path, edits[path].after, edits[path].before) for path, why in reasons.items() if why}


def _runs_disk(workspace: Workspace, closing: ClosingState, found: Survey) -> str:
    """The disk, but for the owner's files that the run did not change."""
    trees = workspace.trees
    unchanged = [
        path
        for path in closing.owners_edits(trees)
        if trees.blob(found.disk, path) == trees.blob(closing.checkpoint.work, path)
    ]
    return trees.edited(found.disk, trees.pick(found.head, unchanged))


def _keep_disk(workspace: Workspace, closing: ClosingState, found: Survey) -> str:
    return workspace.keep_files(_runs_disk(workspace, closing, found), found.head)


def _keep_away_work(workspace: Workspace, closing: ClosingState, found: Survey) -> None:
    """The branch stays as the agent left it. What is uncommitted gets a ref, unless all of it comes home."""
    tree = _runs_disk(workspace, closing, found)
    changed = workspace.trees.changes(found.head, tree)
    if any(
        found.operation or not (blob and is_carried(workspace, closing.checkpoint, path))
        for path, blob in changed.items()
    ):
        kept = workspace.keep_files(tree, found.head)
        workspace.rescued(
            f"What was uncommitted on {short(found.branch)} is in {kept}; `git cherry-pick` there takes it."
        )


def is_carried(workspace: Workspace, checkpoint: Checkpoint, path: str) -> bool:
    """Whether an edit on another branch comes home. One of the charter is for that branch's reviewer."""
    role = workspace.layout_at(checkpoint.base).role_of(path)
    return is_evidence(workspace.root.inner(path)) or bool(role and role.is_merged and not role.is_owners)
