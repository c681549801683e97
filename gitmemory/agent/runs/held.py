"""The files that the last run in this clone held back. They are still its work, until someone else changes them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gitmemory.agent.runs.state import LocalState, timestamp
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.repository import Repository


class HeldFile(NamedTuple):
    path: str
    why: str  # it completes a sentence that starts with the path


class HeldHere(NamedTuple):
    run: str = ""  # the last in this clone
    since: str = ""  # when the first of them was held back
    files: Sequence[HeldFile] = ()  # those that are as that run left them
    paths_then: Sequence[str] = ()  # of all that it held back


def keep_held(repository: Repository, run: str, files: Sequence[HeldFile], now: datetime) -> None:
    _, since, earlier = _stored(repository)
    is_going_on = not {path for path, *_ in earlier}.isdisjoint(file.path for file in files)
    rows = [(*file, _stamp(repository.top / file.path)) for file in files]
    write_whole(_place(repository), json.dumps([run, since if is_going_on else timestamp(now), rows]).encode())


def held_here(repository: Repository) -> HeldHere:
    run, since, rows = _stored(repository)
    files = [HeldFile(path, why) for path, why, stamp in rows if stamp == _stamp(repository.top / path)]
    return HeldHere(run, since, files, [path for path, *_ in rows])


def _stored(repository: Repository) -> tuple[str, str, list[list[str]]]:
    try:
        run, since, rows = json.loads(_place(repository).read_bytes())
    except (OSError, ValueError):
        return "", "", []
    return run, since, rows


def _stamp(place: Path) -> str:
    if place.is_dir():  # a submodule
        return "folder"
    if not place.exists():
        return "gone"
    return f"{place.stat().st_size} {place.stat().st_mtime_ns}"


def _place(repository: Repository) -> Path:
    return LocalState(repository).folder / "held.json"
