"""Writing to the work tree: one writer at a time, and never half a file."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitmemory.core.errors import FileError
from gitmemory.repo.git import Repository

PARTIAL_SUFFIX = ".gitmemory-partial"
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
    partial = place.with_name(f".{place.name}{PARTIAL_SUFFIX}")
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
