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

from gitmemory.base.config import Command
from gitmemory.base.names import SYNC_VARIABLE, VERIFIED
from gitmemory.git.disk import write_whole
from gitmemory.git.hooks import hook_command
from gitmemory.git.shell import agents_path, run_command
from gitmemory.runlog.state import Happening
from gitmemory.runner.workspace import Site
from gitmemory.text.words import named

REFUSED = "was refused by the project's pre-commit hook"
_SECONDS = 300  # for all the tries together
_MOST_TRIES = 24  # each halves a group of files, so this finds a few bad ones among thousands
_LARGEST_COPIED = 50_000_000  # bytes


@dataclass
class Answer:
    refused: list[str] = field(default_factory=list)
    made: list[str] = field(default_factory=list)  # the files that the hooks themselves left


def has_project_hooks(site: Site) -> bool:
    return bool(hook_command(site.repository, "pre-commit"))


def verified_trees(site: Site) -> set[str]:
    """Of the commits that the agent made with the hooks on."""
    place = site.state.run_folder / VERIFIED
    return {*place.read_text("ascii").split()} if place.exists() else set()


def ask_hooks(site: Site, paths: Sequence[str], memory: Sequence[str] = ()) -> Answer:
    """Which of the `paths` they refuse. The `memory` goes out whatever they say, but the run tells if they object."""
    if not (paths or memory) or not has_project_hooks(site):
        return Answer()
    before = _copy_unsaved(site)
    trial, answer = _Trial(site, before), Answer()
    if not trial.passes([*paths, *memory]):
        if memory and not (paths and trial.passes(memory)):
            told = f"The project's pre-commit hook refused {named(memory)}, and the run went past that hook"
            site.tell(Happening.TROUBLE, f"{told}: the memory is saved by its own rules.")
        answer.refused = trial.refused_among(paths)
    answer.made = sorted({*site.repository.unsaved()} - before)
    shutil.rmtree(_copies(site), ignore_errors=True)
    return answer


def undo_hooks_edits(site: Site, ended: float | None = None) -> None:
    """Also for a run that died while a hook had its files. What changed after it `ended` is the owner's."""
    copies = _copies(site)
    for copy in filter(Path.is_file, copies.rglob("*")):
        place = site.repository.root / copy.relative_to(copies)
        is_there = place.is_file()
        if is_there and (filecmp.cmp(copy, place, shallow=False) or (ended and place.stat().st_ctime > ended)):
            continue
        write_whole(place, copy.read_bytes())
        shutil.copystat(copy, place)
        site.laid.add(copy.relative_to(copies).as_posix())
    filecmp.clear_cache()


class _Trial:
    def __init__(self, site: Site, unsaved: set[str]) -> None:
        self._site, self._unsaved = site, unsaved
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
        site, trees, seconds = self._site, self._site.trees, self._deadline - time.monotonic()
        self._tries += 1
        if seconds <= 0 or self._tries > _MOST_TRIES:
            return False
        index, head = site.state.run_folder / "index", site.head
        trees.write_index(trees.on_disk(head, paths), index)
        command = Command(shlex.join(hook_command(site.repository, "pre-commit")), seconds)
        variables = {"GIT_INDEX_FILE": str(index), "PATH": agents_path(), SYNC_VARIABLE: "1"}
        failure = run_command(command, site.repository.root, env=variables).failure  # which may quote a secret
        undo_hooks_edits(site)
        edited = [path for path in site.repository.unsaved() if path not in self._unsaved and trees.blob(head, path)]
        trees.lay(trees.on_disk(head, edited), head)
        return not failure


def _copy_unsaved(site: Site) -> set[str]:
    """Returns all the paths that differ from HEAD. A copy is only in place once it is whole."""
    unsaved, copies = {*site.repository.unsaved()}, _copies(site)
    for path in unsaved:
        place = site.repository.root / path
        if place.is_file() and not place.is_symlink() and place.stat().st_size <= _LARGEST_COPIED:
            (copies / path).parent.mkdir(parents=True, exist_ok=True)
            try:
                Path(shutil.copy2(place, copies.with_name("copying"))).replace(copies / path)
            except PermissionError:  # then no hook can read it either
                continue
    return unsaved


def _copies(site: Site) -> Path:
    return site.state.run_folder / "before-hooks"
