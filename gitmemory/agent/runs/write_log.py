"""What the writers were given during a run. It is kept apart from git, where no reset or stash can reach it."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from gitmemory.agent.runs.state import LocalState, read_fields
from gitmemory.core.base import clock
from gitmemory.core.git.disk import write_whole
from gitmemory.core.store.store import Store


@dataclass(frozen=True)
class LoggedWrite:
    """A write, with the file before and after it; or the words of one that was refused."""

    path: str
    before: str = ""
    after: str = ""
    words: str = ""
    refusal: str = ""


def log_write(store: Store, path: str, **fields: str) -> None:
    """Outside the open run of this work tree, this does nothing."""
    state = LocalState(store.repository)
    if store.author.is_agent and (opened := state.open_run()) and opened.run == store.author.run:
        write = LoggedWrite(path, **fields)
        write_whole(state.run_folder / "offers" / f"{clock.nanoseconds()}.json", json.dumps(asdict(write)).encode())


def logged_writes(state: LocalState) -> list[LoggedWrite]:
    """Oldest first."""
    return [read_fields(LoggedWrite, place) for place in sorted(state.run_folder.glob("offers/*.json"))]


def forget_writes(state: LocalState) -> None:
    """Forget the writes that were made. The refused ones stay."""
    for place in state.run_folder.glob("offers/*.json"):
        if not read_fields(LoggedWrite, place).refusal:
            place.unlink()
