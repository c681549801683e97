"""Putting the home branch, the index and the files where they should be, in one move that survives a kill."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.names import OVERLAP_VARIABLE
from gitmemory.core.git.content import outside_checkout
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.refs import forget_operation, move_ref, point_head
from gitmemory.core.git.trees import ABSENT, Blob
from gitmemory.core.git.writing import set_index
from gitmemory.core.text.words import named
from gitmemory.runner.workspace import Workspace


@dataclass(frozen=True)
class Move:
    home: str  # "" on a detached HEAD
    old: str  # the home's commit, before and after
    new: str
    disk_was: str  # trees
    disk: str
    staged: str
    why: str
    winds_up: bool = False  # whether HEAD may be elsewhere, with a merge or the like open
    then: str = ""  # the ClosingState that holds afterwards, as JSON


class Carried(NamedTuple):
    tree: str
    conflicts: list[str]  # these stay as the owner had them


def make_move(workspace: Workspace, move: Move) -> bool:
    """False, with nothing changed, if someone has moved the home branch meanwhile."""
    write_whole(
        _journal(workspace), json.dumps([asdict(move), workspace.repository.branch() or workspace.head]).encode()
    )
    return finish_move(workspace)


def finish_move(workspace: Workspace) -> bool:
    """Finish the move that was begun, if one was. Each part may be done twice."""
    repository = workspace.repository
    if not _journal(workspace).exists():
        return True
    fields, head_was = json.loads(_journal(workspace).read_bytes())
    move, head_is = Move(**fields), repository.branch() or workspace.head
    is_made = head_is in (head_was, move.home or move.new) and _move_home(workspace, move)
    if is_made:
        if move.winds_up:
            forget_operation(repository)
        _stage(workspace, move.staged)
        left = workspace.trees.lay(move.disk_was, move.disk, but=_left_off_the_disk(workspace, move))
        workspace.laid |= workspace.trees.changes(move.disk_was, move.disk).keys() - {*left}
        if left:
            kept = workspace.keep_files(move.disk, move.new)
            workspace.rescued(
                f"Something else is in the way of {named(left)}, and was left there. What was due is in {kept}."
            )
        if move.then:
            write_whole(workspace.state.baseline, move.then.encode())
    _journal(workspace).unlink()
    return is_made


def advance(workspace: Workspace, old: str, new: str, why: str) -> bool:
    """Move the branch that is checked out. What is uncommitted or staged stays so, on top of the new commit."""
    trees = workspace.trees
    disk_was = trees.on_disk(old, trees.changes(old, new).keys() - outside_checkout(workspace.repository))
    disk, staged = carried(workspace, old, disk_was, new), carried(workspace, old, staged_tree(workspace), new)
    is_made = make_move(
        workspace, Move(workspace.repository.branch() or "", old, new, disk_was, disk.tree, staged.tree, why)
    )
    if is_made and disk.conflicts:
        text = f"The uncommitted edits to {named(disk.conflicts)} do not fit what was committed meanwhile"
        workspace.tell(EventKind.TROUBLE, f"{text}, so the disk still has the old text with them. See `git diff`.")
    return is_made


def carried(workspace: Workspace, old: str, mine: str, new: str) -> Carried:
    """The tree `new`, with the edits that `mine` has over `old`."""
    trees = workspace.trees
    edits = trees.edits(old, mine)
    both = [path for path, edit in edits.items() if trees.blob(new, path) not in edit]
    files, conflicts = {path: edit.after for path, edit in edits.items()}, []
    if both:
        base, ours, theirs = (trees.edited("", trees.pick(each, both)) for each in (old, mine, new))
        merged = trees.merged([base], ours, theirs, {OVERLAP_VARIABLE: "merge"})
        conflicts = [path for path in both if path in merged.conflicts]
        files |= trees.pick(merged.tree, {*both} - {*conflicts})
    return Carried(trees.edited(new, files), conflicts)


def staged_tree(workspace: Workspace) -> str:
    """The index, as it would be if no live lock had kept it behind."""
    head = workspace.head
    files = {
        path: Blob(*entry) if int(entry[0]) else ABSENT for path, entry in workspace.repository.staged(head).items()
    }
    if _debt(workspace).exists():
        owed_at, tree, paths = json.loads(_debt(workspace).read_bytes())
        files |= workspace.trees.pick(tree, paths) if owed_at == head else {}
    return workspace.trees.edited(head, files)


def catch_up_index(workspace: Workspace) -> None:
    if _debt(workspace).exists():
        _stage(workspace, staged_tree(workspace))


def _left_off_the_disk(workspace: Workspace, move: Move) -> set[str]:
    """What a sparse checkout does not have. A new file of ours, such as a record, is needed all the same."""
    layout = workspace.layout_at(move.new)
    outside = outside_checkout(workspace.repository)
    return {path for path in outside if workspace.trees.blob(move.disk_was, path) or not layout.is_guarded(path)}


def _move_home(workspace: Workspace, move: Move) -> bool:
    repository = workspace.repository
    is_there = not move.home or (repository.find(move.home) or "") == move.new
    if not is_there and not move_ref(repository, move.home, move.new, move.old, move.why):
        return False
    if (repository.branch() or "") != move.home or workspace.head != move.new:
        point_head(repository, move.home, move.new)
    return True


def _stage(workspace: Workspace, tree: str) -> None:
    paths = sorted({*workspace.repository.staged(tree), *workspace.repository.unmerged()})
    if set_index(workspace.repository, tree, paths):
        _debt(workspace).unlink(missing_ok=True)
    else:
        write_whole(_debt(workspace), json.dumps([workspace.head, tree, paths]).encode())


def _journal(workspace: Workspace) -> Path:
    return workspace.state.folder / "move.json"


def _debt(workspace: Workspace) -> Path:
    return workspace.state.folder / "index.json"
