"""Writing to the work tree: one writer at a time, and never half a file."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gitmemory.base.errors import FileError
from gitmemory.git.repository import Repository

PARTIAL_SUFFIX = ".gitmemory-partial"
_NAME_BYTES = 200  # most file systems take 255, and we add to names
_PATIENCE = 600  # seconds; compaction may be waiting on a summarizer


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
        partial.replace(place)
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
    partial.replace(place)
    return True
