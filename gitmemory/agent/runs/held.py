"""Remember which files the last run in this clone held back.

A run holds a file back by leaving it uncommitted, for example because it seems to contain a secret. The file counts as
that run's work until someone else changes it.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gitmemory.agent.runs.state import LocalState, format_timestamp
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.repository import Repository

# The reasons for holding back what git cannot commit at all. Run records contain these words.
NESTED_REPOSITORY = "is a nested git repository"
UNREADABLE_FILE = "cannot be read"


class HeldFile(NamedTuple):
    path: str
    why: str  # the reason, worded to follow the path in a sentence


class HeldFiles(NamedTuple):
    """The files that the last run in this clone held back."""

    run: str = ""  # the id of that run
    since: str = ""  # when the first of the files was held back
    files: Sequence[HeldFile] = ()  # only the files that have not changed since the run
    all_paths: Sequence[str] = ()  # the paths of all the files, changed or not


def save_held_files(repository: Repository, run: str, files: Sequence[HeldFile], now: datetime) -> None:
    """Save the list of files that a run held back, replacing the previous run's list."""
    _, since, previous_rows = _read_state(repository)
    previous_paths = {path for path, *_ in previous_rows}
    is_any_still_held = any(file.path in previous_paths for file in files)
    if not is_any_still_held:
        since = format_timestamp(now)

    rows = [(file.path, file.why, _compute_fingerprint(repository.top / file.path)) for file in files]
    write_atomically(_get_state_path(repository), json.dumps([run, since, rows]).encode())


def load_held_files(repository: Repository) -> HeldFiles:
    """Load the list of files that the last run in this clone held back."""
    run, since, rows = _read_state(repository)
    saved_paths = []
    unchanged_files = []
    for path, reason, fingerprint in rows:
        saved_paths.append(path)
        if fingerprint == _compute_fingerprint(repository.top / path):
            unchanged_files.append(HeldFile(path, reason))
    return HeldFiles(run, since, unchanged_files, saved_paths)


def _read_state(repository: Repository) -> tuple[str, str, list[list[str]]]:
    """Return the saved run id, the time, and a [path, reason, fingerprint] row for each file."""
    try:
        run, since, rows = json.loads(_get_state_path(repository).read_bytes())
    except (OSError, ValueError):
        return "", "", []
    return run, since, rows


def _compute_fingerprint(file: Path) -> str:
    """Return a string that changes whenever the file does."""
    if file.is_dir():  # a submodule or a nested repository
        return "folder"
    if not file.exists():
        return "gone"
    stat = file.stat()
    return f"{stat.st_size} {stat.st_mtime_ns}"


def _get_state_path(repository: Repository) -> Path:
    return LocalState(repository).folder / "held.json"
