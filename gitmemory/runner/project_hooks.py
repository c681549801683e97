"""Asking the project's own pre-commit hooks about the files that the runner would commit.

A hook judges here, and does not edit: whatever it changes on the disk is put back.
"""

from __future__ import annotations

import filecmp
import shlex
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gitmemory.agent.runs.state import EventKind
from gitmemory.agent.shell import agents_path, run_command
from gitmemory.core.base import clock
from gitmemory.core.base.config import Command
from gitmemory.core.base.names import SYNC_VARIABLE, VERIFIED
from gitmemory.core.check.leaks import LARGEST_FILE
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.hooks import hook_command
from gitmemory.core.text.words import named
from gitmemory.runner.workspace import Workspace

REFUSED = "was refused by the project's pre-commit hook"
_SECONDS = 300  # for all the tries together
_MOST_TRIES = 24  # each halves a group of files, so this finds a few bad ones among thousands


@dataclass
class HooksResult:
    refused: list[str] = field(default_factory=list)
    made: list[str] = field(default_factory=list)  # the files that the hooks themselves left


def has_project_hooks(workspace: Workspace) -> bool:
    return bool(hook_command(workspace.repository, "pre-commit"))


def verified_trees(workspace: Workspace) -> set[str]:
    """The trees of the commits that the agent made with the hooks on."""
    place = workspace.state.run_folder / VERIFIED
    return {*place.read_text("ascii").split()} if place.exists() else set()


def ask_hooks(workspace: Workspace, paths: Sequence[str], memory: Sequence[str] = ()) -> HooksResult:
    """Which of the `paths` they refuse. The `memory` goes out whatever they say, but the run tells if they object."""
    if not (paths or memory) or not has_project_hooks(workspace):
        return HooksResult()
    before = _copy_unsaved(workspace)
    trial, answer = _Trial(workspace, before), HooksResult()
    if not trial.passes([*paths, *memory]):
        if memory and not (paths and trial.passes(memory)):
            told = f"The project's pre-commit hook refused {named(memory)}, and the run went past that hook"
            workspace.tell(EventKind.TROUBLE, f"{told}: the memory is saved by its own rules.")
        answer.refused = trial.refused_among(paths)
    answer.made = sorted({*workspace.repository.unsaved()} - before)
    shutil.rmtree(_copies(workspace), ignore_errors=True)
    return answer


def undo_hooks_edits(workspace: Workspace, ended: float | None = None) -> None:
    """Also for a run that died while a hook had its files. What changed after it `ended` is the owner's."""
    copies = _copies(workspace)
    for copy in filter(Path.is_file, copies.rglob("*")):
        place = workspace.repository.top / copy.relative_to(copies)
        is_there = place.is_file()
        if is_there and (filecmp.cmp(copy, place, shallow=False) or (ended and clock.changed(place.stat()) > ended)):
            continue
        write_whole(place, copy.read_bytes())
        shutil.copystat(copy, place)
        workspace.laid.add(copy.relative_to(copies).as_posix())
    filecmp.clear_cache()


class _Trial:
    def __init__(self, workspace: Workspace, unsaved: set[str]) -> None:
        self._workspace, self._unsaved = workspace, unsaved
        self._deadline, self._tries = time.monotonic() + _SECONDS, 0

    def refused_among(self, paths: Sequence[str], accepted: Sequence[str] = ()) -> list[str]:
        """A hook names no file in a way that we could read, so it is tried on halves. Untried files are refused."""
        if not paths or self.passes([*accepted, *paths]):
            return []
        if len(paths) == 1:
            return [*paths]
        first, second = paths[: len(paths) // 2], paths[len(paths) // 2 :]
        refused = self.refused_among(first, accepted)
        return refused + self.refused_among(second, [*accepted, *(path for path in first if path not in refused)])

    def passes(self, paths: Sequence[str]) -> bool:
        workspace, trees, seconds = self._workspace, self._workspace.trees, self._deadline - time.monotonic()
        self._tries += 1
        if seconds <= 0 or self._tries > _MOST_TRIES:
            return False
        index, head = workspace.state.run_folder / "index", workspace.head
        trees.write_index(trees.on_disk(head, paths), index)
        command = Command(shlex.join(hook_command(workspace.repository, "pre-commit")), seconds)
        variables = {"GIT_INDEX_FILE": str(index), "PATH": agents_path(), SYNC_VARIABLE: "1"}
        failure = run_command(command, workspace.repository.top, env=variables).failure  # which may quote a secret
        undo_hooks_edits(workspace)
        edited = [
            path for path in workspace.repository.unsaved() if path not in self._unsaved and trees.blob(head, path)
        ]
        trees.lay(trees.on_disk(head, edited), head)
        return not failure


def _copy_unsaved(workspace: Workspace) -> set[str]:
    """Returns all the paths that differ from HEAD. A copy is only in place once it is whole."""
    unsaved, copies = {*workspace.repository.unsaved()}, _copies(workspace)
    for path in unsaved:
        place = workspace.repository.top / path
        if place.is_file() and not place.is_symlink() and place.stat().st_size <= LARGEST_FILE:
            (copies / path).parent.mkdir(parents=True, exist_ok=True)
            try:
                Path(shutil.copy2(place, copies.with_name("copying"))).replace(copies / path)
            except PermissionError:  # then no hook can read it either
                continue
    return unsaved


def _copies(workspace: Workspace) -> Path:
    return workspace.state.run_folder / "before-hooks"
