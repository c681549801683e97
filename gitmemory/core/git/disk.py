"""Writing to the work tree: one writer at a time, and never half a file."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gitmemory.core.base.errors import FileError
from gitmemory.core.git.repository import Repository

PARTIAL_SUFFIX = ".gitmemory-partial"
_NAME_BYTES = 200  # most file systems take 255, and we add to names
_PATIENCE = 600  # seconds; compaction may be waiting on a summarizer
_REPLACE_DELAYS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds


@contextmanager
def write_lock(repository: Repository) -> Iterator[None]:
    from filelock import FileLock, Timeout

    repository.state_dir.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(repository.state_dir / "write.lock").acquire(timeout=_PATIENCE, poll_interval=0.01):
            yield
    except Timeout:
        raise FileError(f"another writer has held the memory for {_PATIENCE} seconds; try again") from None


def write_whole(place: Path, data: bytes, mode: int | None = None) -> None:
    """A full disk or a kill leaves the old file as it was."""
    partial = place.with_name(f".{shortened(place.name)}{PARTIAL_SUFFIX}")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            partial.chmod(mode)
        elif place.exists():
            shutil.copymode(place, partial)
        _replace(place, partial)
    except OSError as error:
        if partial.is_file():
            partial.unlink()
        raise FileError(f"cannot write {place.name}: {error.strerror}; it is unchanged") from None


def shortened(name: str) -> str:
    """A file's name, with room for a suffix."""
    if len(os.fsencode(name)) > _NAME_BYTES:
        return os.fsencode(name)[:_NAME_BYTES].decode(errors="ignore")
    return name


def remove_with_folders(root: Path, path: str) -> None:
    """Delete a file, and the folders that this leaves empty."""
    (root / path).unlink(missing_ok=True)
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            (root / folder).rmdir()


def move_into(root: Path, path: str, source: Path) -> bool:
    """Put a finished file in its place. False if a folder with files, a file or a link stands in the way."""
    place = root / path
    if os.path.realpath(place.parent) != str(place.parent):
        return False
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        if place.is_dir() and not place.is_symlink():
            place.rmdir()
    except OSError:
        return False
    partial = place.with_name(f".{shortened(place.name)}{PARTIAL_SUFFIX}")
    shutil.move(source, partial)  # the git folder may be on another disk
    _replace(place, partial)
    return True


def _replace(place: Path, source: Path) -> None:
    """Rename `source` to `place`. Windows denies that while a reader has the file open, so try for a while."""
    for delay in _REPLACE_DELAYS:
        try:
            source.replace(place)
            return
        except PermissionError:
            time.sleep(delay)
    source.replace(place)
