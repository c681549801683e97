"""Git's lock files. Nothing in one says who made it, so its holder is looked for among the processes."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base import clock
from gitmemory.core.git.repository import Repository

_PATIENCE = 1.0  # seconds; nearly every git lets go within it, even one that we cannot see
_CLOCK_SLACK = 2.0  # seconds by which a process's start may be misjudged
_NEVER_LOCKING = frozenset(("cat-file", "log", "show", "blame", "grep", "fsmonitor--daemon", "daemon", "memory"))


class Lock(NamedTuple):
    place: Path
    holder: int | None  # the id of a live process that may have made it


def locks_in(repository: Repository) -> list[Lock]:
    """The locks that stay for more than a moment."""
    own, common = repository.git_dir, repository.common_dir
    places = {*own.glob("*.lock"), *(common / name for name in ("packed-refs.lock", "config.lock", "shallow.lock"))}
    places |= {place for folder in ("refs", "reftable") for place in (common / folder).rglob("*.lock")}
    deadline = time.monotonic() + _PATIENCE
    while (made := _times_of(places)) and _is_recent(max(made.values())) and time.monotonic() < deadline:
        time.sleep(0.05)
    locks = [Lock(place, _holder_of(repository, place, when)) for place, when in sorted(made.items())]
    return [lock for lock in locks if _times_of([lock.place]).get(lock.place) == made[lock.place]]  # not taken anew


def _is_recent(machine_seconds: float) -> bool:
    return clock.seconds() - clock.from_machine(machine_seconds) < _PATIENCE


def _times_of(places: Iterable[Path]) -> dict[Path, float]:
    times = {}
    for place in places:
        with suppress(FileNotFoundError):
            times[place] = place.stat().st_mtime
    return times


def _holder_of(repository: Repository, lock: Path, made: float) -> int | None:
    """A process that has it open, or a git in this repository that is older than it: git closes a lock as it waits."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.status() == psutil.STATUS_ZOMBIE or process.create_time() > made + _CLOCK_SLACK:
                continue
            is_git = re.fullmatch(r"(?i)git(?:-.*|\.exe)?", process.name()) and process.pid != os.getpid()
            words = process.cmdline() if is_git else []
            if words and _NEVER_LOCKING.isdisjoint(words[1:2]) and _works_in(repository, Path(process.cwd()), words):
                return process.pid
            if any(Path(file.path) == lock for file in process.open_files()):
                return process.pid
    return None


def _works_in(repository: Repository, folder: Path, words: list[str]) -> bool:
    """Every work tree of a repository shares its refs."""
    trees = re.findall(r"(?m)^worktree (.*)$", repository.maybe("worktree", "list", "--porcelain") or "")
    places = [repository.top, repository.common_dir, *map(Path, trees)]
    return any(folder.is_relative_to(place) or any(str(place) in word for word in words) for place in places)
