"""Separate the run's changes from the owner's uncommitted edits, so that only the run's are committed.

Usually the two are in different files. If both changed the same memory file, the owner's entries are "shelved": they
are taken out of the file, and put back after the run's commit. Any other file that both changed stays uncommitted.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gitmemory.core.git.trees import ABSENT, Blob, BlobEdit, BlobsByPath
from gitmemory.core.text.words import format_paths
from gitmemory.runner.reconcile.baseline import Checkpoint
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.end_state import EndState, back_up_disk
from gitmemory.runner.reconcile.moves import reapply_edits
from gitmemory.runner.reconcile.withheld import WithheldContent
from gitmemory.runner.workspace import Workspace


class SeparatedWork(NamedTuple):
    disk_tree: str  # what the work tree should contain
    owner_tree: str  # the home branch's new commit, with the owner's uncommitted edits applied
    shelved_paths: list[str]  # the files that `disk_tree` has without the owner's edits
    has_withheld_content: bool  # whether any of the run's changes had to be taken out


@dataclass
class _OwnerFiles:
    """The files that had uncommitted edits by the owner, grouped by how they are handled."""

    to_commit: dict[str, Blob]  # every such file, without the owner's edits
    shelved: dict[str, Blob] = field(default_factory=dict)  # the owner's version of each file that is shelved
    inseparable: dict[str, Blob] = field(default_factory=dict)  # the files that both changed, as they stay on the disk


def separate_work(
    workspace: Workspace,
    closing: ClosingState,
    withheld: WithheldContent,
    end_state: EndState,
    new_base: str,
    agent_tree: str,
    paths_to_write: Collection[str],
) -> SeparatedWork:
    """Take everything that the run may not publish out of its work.

    `new_base` is the commit that the home branch will point at, and `agent_tree` is a git tree with the agent's files
    on top of that. `paths_to_write` are the files that later steps may still change on the run's behalf.
    """
    trees = workspace.trees
    checkpoint = closing.checkpoint
    owner_files = _split_owner_files(workspace, closing, withheld, new_base, agent_tree, paths_to_write)
    shelved_paths = [*closing.shelved_paths, *owner_files.shelved]
    _report_inseparable_files(workspace, closing, end_state, owner_files.inseparable)
    _report_restored_owner_edits(workspace, closing, end_state)

    run_tree = trees.with_files(agent_tree, owner_files.to_commit)
    cleaned_files = _clean_files(workspace, closing, withheld, end_state, trees.diff(new_base, run_tree))

    owner_tree_on_old_base = trees.with_files(checkpoint.owner_tree, owner_files.inseparable | owner_files.shelved)
    owner_tree = reapply_edits(workspace, checkpoint.base, owner_tree_on_old_base, onto=new_base).tree

    # The disk gets the run's work, and those of the owner's edits that are not shelved.
    unshelved_paths = set(owner_files.to_commit) - set(shelved_paths)
    disk_tree = trees.with_files(run_tree, {**cleaned_files, **trees.blobs_at(owner_tree, unshelved_paths)})
    left_alone_paths = [
        path for path in trees.changed_blobs(end_state.disk_tree, disk_tree) if closing.is_left_alone(path)
    ]
    disk_tree = trees.with_files(disk_tree, trees.blobs_at(end_state.disk_tree, left_alone_paths))
    return SeparatedWork(disk_tree, owner_tree, shelved_paths, has_withheld_content=bool(cleaned_files))


def _split_owner_files(
    workspace: Workspace,
    closing: ClosingState,
    withheld: WithheldContent,
    new_base: str,
    agent_tree: str,
    paths_to_write: Collection[str],
) -> _OwnerFiles:
    trees = workspace.trees
    checkpoint = closing.checkpoint
    paths = closing.owner_edited_paths(trees)
    files = _OwnerFiles(to_commit=trees.blobs_at(new_base, paths))

    for path in paths:
        owner_edit = BlobEdit(trees.blob_at(checkpoint.base, path), trees.blob_at(checkpoint.owner_tree, path))
        current = trees.blob_at(agent_tree, path)
        known_versions = (owner_edit.before, owner_edit.after, files.to_commit[path])
        is_changed_by_run = bool(current) and current not in known_versions

        if is_changed_by_run:
            run_version = withheld.undo_edit(path, owner_edit, current)
            if run_version:
                files.to_commit[path] = run_version
                files.shelved[path] = withheld.owner_version_with_acks(path, owner_edit, current)
            else:
                has_owner_edit = withheld.contains_part_of(path, owner_edit, current)
                files.inseparable[path] = _combine_both_edits(workspace, checkpoint, path, current, has_owner_edit)
        elif path in paths_to_write and withheld.undo_edit(path, owner_edit, current):
            files.shelved[path] = owner_edit.after  # make way for the write
    return files


def _combine_both_edits(
    workspace: Workspace, checkpoint: Checkpoint, path: str, current: Blob, has_owner_edit: bool
) -> Blob:
    """Return the version to leave on the disk of a file that both the run and the owner changed.

    The owner may be working on the file, so it is changed only if the run overwrote the owner's edit.
    """
    trees = workspace.trees
    if has_owner_edit or not trees.blob_at(checkpoint.base, path):
        return current
    run_tree = trees.with_files(checkpoint.base, {path: current})
    merged = reapply_edits(workspace, checkpoint.base, run_tree, onto=checkpoint.owner_tree)
    if merged.conflicts:
        return trees.blob_at(checkpoint.owner_tree, path)
    return trees.blob_at(merged.tree, path)


def _report_inseparable_files(
    workspace: Workspace, closing: ClosingState, end_state: EndState, paths: Collection[str]
) -> None:
    """Back up the files that both the run and the owner changed, in both versions, and report them."""
    if not paths:
        return
    trees = workspace.trees
    checkpoint = closing.checkpoint
    tree_before_run = trees.with_files(checkpoint.base, trees.blobs_at(checkpoint.owner_tree, paths))
    before_ref = workspace.back_up_tree(tree_before_run, checkpoint.base)
    after_ref = back_up_disk(workspace, closing, end_state)
    workspace.report_rescue(
        f"{format_paths(paths)} had uncommitted edits before the run and changed during it, so it stays uncommitted. "
        f"The earlier version is in {before_ref}, and the later one is in {after_ref}."
    )


def _report_restored_owner_edits(workspace: Workspace, closing: ClosingState, end_state: EndState) -> None:
    """Report the owner's uncommitted edits that the run deleted or reverted, and that are about to be put back."""
    trees = workspace.trees
    checkpoint = closing.checkpoint
    run_changes = trees.changed_blobs(checkpoint.owner_tree, end_state.disk_tree)
    lost_paths = []
    for path in closing.owner_edited_paths(trees):
        committed_blob = trees.blob_at(checkpoint.base, path)
        if run_changes.get(path) in (ABSENT, committed_blob):
            lost_paths.append(path)
    if lost_paths:
        workspace.report_rescue(
            f"The owner's uncommitted edits to {format_paths(lost_paths)} were gone from the disk, and were restored."
        )


def _clean_files(
    workspace: Workspace,
    closing: ClosingState,
    withheld: WithheldContent,
    end_state: EndState,
    edits: Mapping[str, BlobEdit],
) -> BlobsByPath:
    """Return a clean version of each edited file that has content which must not be committed, and report those."""
    objections = {}
    for path, edit in edits.items():
        if path not in closing.paths_changed_after_death and (objection := withheld.check_content(path, edit.after)):
            objections[path] = objection

    for objection in sorted(set(objections.values())):
        paths = [path for path in objections if objections[path] == objection]
        ref = back_up_disk(workspace, closing, end_state)
        workspace.report_rescue(
            f"{format_paths(paths)} contained {objection}, which the run did not commit. A copy is in {ref}."
        )

    return {path: withheld.clean_version(path, edits[path].after, fallback=edits[path].before) for path in objections}
