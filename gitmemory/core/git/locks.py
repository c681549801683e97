"""Find git's lock files, and the processes that hold them.

A lock file does not record who created it, so its holder has to be searched for among the running processes.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitmemory.core.base import clock
from gitmemory.core.git.repository import Repository
from gitmemory.core.text.patterns import regex

if TYPE_CHECKING:
    from psutil import Process

# Nearly every git releases its lock within this time, including a git whose process we cannot see.
_LOCK_TIMEOUT_SECONDS = 1.0
_POLL_SECONDS = 0.05
_START_TIME_TOLERANCE_SECONDS = 2.0  # the reported start time of a process can be off by this much

_COMMANDS_THAT_NEVER_LOCK = ("cat-file", "log", "show", "blame", "grep", "fsmonitor--daemon", "daemon", "memory")

# Matches "git", "git.exe" and "git-upload-pack".
_GIT_PROCESS_NAME = regex(r"(?i)git(?:-.*|\.exe)?")


class Lock(NamedTuple):
    file: Path
    holder_pid: int | None  # the id of a running process that may have created the lock


def find_locks(repository: Repository) -> list[Lock]:
    """Return the repository's lock files. Wait briefly first, so that a lock that is about to go is not reported."""
    lock_mtimes = _wait_for_recent_locks(_possible_lock_files(repository))
    locks = [Lock(file, _find_holder(repository, file, mtime)) for file, mtime in sorted(lock_mtimes.items())]

    # Leave out a lock that was released, or taken again, during the search for its holder.
    current_mtimes = _mtimes(lock_mtimes)
    return [lock for lock in locks if current_mtimes.get(lock.file) == lock_mtimes[lock.file]]


def _possible_lock_files(repository: Repository) -> set[Path]:
    files = set(repository.git_dir.glob("*.lock"))
    for name in ("packed-refs.lock", "config.lock", "shallow.lock"):
        files.add(repository.common_dir / name)
    for folder in ("refs", "reftable"):
        files.update((repository.common_dir / folder).rglob("*.lock"))
    return files


def _wait_for_recent_locks(files: set[Path]) -> dict[Path, float]:
    """Give recently created locks a moment to disappear. Return the modification time of each lock that remains."""
    deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
    while True:
        mtimes = _mtimes(files)
        has_recent_lock = any(_is_recent(mtime) for mtime in mtimes.values())
        if not has_recent_lock or time.monotonic() >= deadline:
            return mtimes
        time.sleep(_POLL_SECONDS)


def _is_recent(mtime: float) -> bool:
    age = clock.seconds() - clock.apply_offset(mtime)
    return age < _LOCK_TIMEOUT_SECONDS


def _mtimes(files: Iterable[Path]) -> dict[Path, float]:
    """Return the modification time of each of these files that exists."""
    mtimes = {}
    for file in files:
        with suppress(FileNotFoundError):
            mtimes[file] = file.stat().st_mtime
    return mtimes


def _find_holder(repository: Repository, lock_file: Path, lock_mtime: float) -> int | None:
    """Return the id of a process that may hold a lock, or None."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.status() == psutil.STATUS_ZOMBIE:
                continue
            if process.create_time() > lock_mtime + _START_TIME_TOLERANCE_SECONDS:
                continue

            # Git closes its lock file while it waits, for example for an editor. So any git here may be the holder.
            if _is_git_that_may_lock(process, repository):
                return process.pid
            if any(Path(open_file.path) == lock_file for open_file in process.open_files()):
                return process.pid
    return None


def _is_git_that_may_lock(process: Process, repository: Repository) -> bool:
    if not _GIT_PROCESS_NAME.fullmatch(process.name()) or process.pid == os.getpid():
        return False

    command_line = process.cmdline()
    if not command_line:
        return False
    subcommand = command_line[1] if len(command_line) > 1 else ""
    if subcommand in _COMMANDS_THAT_NEVER_LOCK:
        return False
    return _uses_repository(repository, Path(process.cwd()), command_line)


def _uses_repository(repository: Repository, working_folder: Path, command_line: list[str]) -> bool:
    """Return whether a process runs in the repository, or names it in an argument.

    All work trees of the repository count, because they share its refs.
    """
    worktree_list = repository.git_or_none("worktree", "list", "--porcelain") or ""
    worktrees = [Path(path) for path in re.findall(r"(?m)^worktree (.*)$", worktree_list)]

    for folder in (repository.top, repository.common_dir, *worktrees):
        if working_folder.is_relative_to(folder) or any(str(folder) in argument for argument in command_line):
            return True
    return False
