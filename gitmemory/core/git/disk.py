"""Write to the work tree safely: one writer at a time, and never half a file."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gitmemory.core.base.errors import FileError
from gitmemory.core.git.repository import Repository

PARTIAL_SUFFIX = ".gitmemory-partial"  # marks a temporary file that is still being written

_MAX_NAME_BYTES = 200  # most file systems allow 255, and we need room for a suffix
_LOCK_TIMEOUT_SECONDS = 600  # long, because compaction may hold the lock while it waits for a summarizer
_LOCK_POLL_SECONDS = 0.01
_RENAME_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)


@contextmanager
def write_lock(repository: Repository) -> Iterator[None]:
    """Hold the lock that lets only one process at a time write to the memory."""
    from filelock import FileLock, Timeout

    repository.state_dir.mkdir(parents=True, exist_ok=True)
    lock = FileLock(repository.state_dir / "write.lock")
    try:
        with lock.acquire(timeout=_LOCK_TIMEOUT_SECONDS, poll_interval=_LOCK_POLL_SECONDS):
            yield
    except Timeout:
        message = f"another process has kept the memory locked for {_LOCK_TIMEOUT_SECONDS} seconds; try again"
        raise FileError(message) from None


def write_atomically(target: Path, data: bytes, mode: int | None = None) -> None:
    """Write a file atomically, so that a full disk or a crash leaves the old file unchanged.

    Without `mode`, an existing file keeps its permissions.
    """
    temporary_file = _temporary_path_for(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary_file.unlink(missing_ok=True)
        with temporary_file.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

        if mode is not None:
            temporary_file.chmod(mode)
        elif target.exists():
            shutil.copymode(target, temporary_file)
        _rename_with_retries(temporary_file, target)
    except OSError as error:
        if temporary_file.is_file():
            temporary_file.unlink()
        raise FileError(f"cannot write {target.name}: {error.strerror}; the file is unchanged") from None


def truncate_file_name(name: str) -> str:
    """Truncate a long file name, so that a suffix can be added without exceeding the file system's limit."""
    encoded_name = os.fsencode(name)
    if len(encoded_name) <= _MAX_NAME_BYTES:
        return name
    return encoded_name[:_MAX_NAME_BYTES].decode(errors="ignore")


def remove_file_and_empty_folders(top: Path, path: str) -> None:
    """Delete the file `top / path`, and then any of its parent folders below `top` that are empty."""
    (top / path).unlink(missing_ok=True)
    with suppress(OSError):  # stop at the first folder that is not empty
        for folder in Path(path).parents[:-1]:
            (top / folder).rmdir()


def move_into_place(top: Path, path: str, source: Path) -> bool:
    """Move the file `source` to `top / path`, replacing atomically any file that is there.

    Return False if the target is a folder that is not empty, or if one of its parents is a file or a symbolic link.
    """
    target = top / path
    if has_linked_parent(target):
        return False
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.is_dir() and not target.is_symlink():
            target.rmdir()
    except OSError:
        return False

    # The source is in the git folder, which may be on another disk. Only a rename on one disk is atomic.
    temporary_file = _temporary_path_for(target)
    shutil.move(source, temporary_file)
    _rename_with_retries(temporary_file, target)
    return True


def has_linked_parent(file: Path) -> bool:
    """Return whether any folder on the way to a file is a symbolic link."""
    return os.path.realpath(file.parent) != str(file.parent)


def _temporary_path_for(target: Path) -> Path:
    return target.with_name(f".{truncate_file_name(target.name)}{PARTIAL_SUFFIX}")


def _rename_with_retries(source: Path, target: Path) -> None:
    """Rename `source` to `target`. Windows refuses while a reader has the target open, so retry for a while."""
    for delay in _RENAME_RETRY_SECONDS:
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(delay)
    source.replace(target)
