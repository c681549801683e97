"""Mending git's own files: locks, the index, HEAD, the settings and the hooks."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base import clock
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.locks import locks_in
from gitmemory.core.git.writing import rebuild_damaged_index
from gitmemory.core.install.framework import LEGACY
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.workspace import Workspace, short

_OWN_HOOKS = (
    "pre-commit",
    "commit-msg",
    "prepare-commit-msg",
    "pre-push",
    "reference-transaction",
)  # those that a run passes through
_PLACING = ("core.bare", "core.worktree", "core.hookspath", "includeif.", "url.")  # they say where things are, or go


def copy_git_files(workspace: Workspace) -> None:
    for name, place in _git_files(workspace).items():
        if place.is_file():
            (workspace.state.run_folder / "git").mkdir(parents=True, exist_ok=True)
            shutil.copy(place, workspace.state.run_folder / "git" / name)


def put_back_git_files(workspace: Workspace, closing: ClosingState, ended: float | None) -> None:
    """The agent's version of each stays beside it. One that was changed after the run `ended` is the owner's."""
    repository, copies = workspace.repository, workspace.state.run_folder / "git"
    home = closing.baseline.home
    head = repository.git_dir / "HEAD"
    if not (head.is_file() and re.fullmatch(rb"(?:ref: refs/\S+|[0-9a-f]{40,64})\s*", head.read_bytes())):
        write_whole(head, os.fsencode(f"ref: {home}\n" if home else f"{closing.checkpoint.base}\n"))
        workspace.rescued("Git's HEAD file was damaged, and was written again.")
    for name, place in _git_files(workspace).items() if copies.exists() else ():
        copy, is_there = copies / name, os.path.lexists(place)
        if _looks(copy) == _looks(place) or (ended and is_there and clock.changed(place.lstat()) > ended):
            continue
        if (name.endswith(LEGACY) or name == "pre-commit") and not copy.exists():  # the agent may set up the project's
            continue
        if name == "config" and is_there and not _misleads(workspace, home, copy, place):
            continue
        aside = place.with_name(f"{name}.{workspace.context.run}")
        if is_there:
            place.replace(aside)
        if copy.exists():
            write_whole(place, copy.read_bytes(), copy.stat().st_mode)
        what = "Git's config" if name == "config" else f"The {name} hook"
        kept = f" The run's version is beside it, as {aside.name}." if is_there else ""
        workspace.rescued(f"{what} was put back as it was before the run.{kept}")


def clear_the_way(workspace: Workspace) -> None:
    """Remove what would keep git from working, or a record from being written."""
    repository = workspace.repository
    for lock in locks_in(repository):
        if not lock.holder:
            lock.place.unlink(missing_ok=True)
            workspace.rescued(f"A stale {lock.place.name} was removed.")
        else:
            workspace.tell(
                EventKind.TROUBLE, f"Process {lock.holder} holds git's {lock.place.name}, so that was left alone."
            )
    if rebuild_damaged_index(repository):
        workspace.rescued("Git's index was damaged, and was rebuilt.")
    for place in (repository.top / workspace.root.runs, repository.top / workspace.root.quarantine):
        if os.path.lexists(place) and not (place.is_dir() and place.resolve().is_relative_to(repository.top)):
            place.rename(place.with_name(f"{place.name}.{workspace.context.run}"))
            workspace.rescued(
                f"{place.name} was no folder of this repository, and is now {place.name}.{workspace.context.run}."
            )


def _git_files(workspace: Workspace) -> dict[str, Path]:
    """Hooks that are kept in the work tree are files like any other."""
    repository = workspace.repository
    is_tracked = repository.hooks_dir.is_relative_to(repository.top) and not repository.hooks_dir.is_relative_to(
        repository.common_dir
    )
    names = [name + ending for name in _OWN_HOOKS for ending in ("", LEGACY)]
    hooks = {} if is_tracked else {name: repository.hooks_dir / name for name in names}
    return {"config": repository.common_dir / "config", **hooks}


def _looks(place: Path) -> tuple[bytes, bool] | None:
    return (place.read_bytes(), os.access(place, os.X_OK)) if place.is_file() else None


def _misleads(workspace: Workspace, home: str, copy: Path, config: Path) -> bool:
    """Whether git cannot read its config, or it now sends files or pushes elsewhere. A new remote or branch is fine."""
    listings = [workspace.repository.maybe("config", "--list", "-z", "--file", str(place)) for place in (copy, config)]
    if listings[0] is None or listings[1] is None:
        return True
    was, now = ({tuple(row.partition("\n")[::2]) for row in each.split("\0")} for each in (listings[0], listings[1]))
    sections = {
        key.rpartition(".")[0] + "." for key, _ in was if key.startswith(("remote.", "hook.", f"branch.{short(home)}."))
    }
    return any(key.startswith((*_PLACING, *sections)) for key, _ in was ^ now)
