"""What the writers were given during a run. It is kept apart from git, where no reset or stash can reach it."""

from __future__ import annotations

import json
import time
from dataclasses import asdict, dataclass

from gitmemory.git.disk import write_whole
from gitmemory.runlog.state import State, read_fields
from gitmemory.store.store import Store


@dataclass(frozen=True)
class Offer:
    """A write, with the file before and after it; or the words of one that was refused."""

    path: str
    before: str = ""
    after: str = ""
    words: str = ""
    refusal: str = ""


def note_offer(store: Store, path: str, **fields: str) -> None:
    """Outside the open run of this work tree, this does nothing."""
    state = State(store.repository)
    if store.context.is_in_run and (opened := state.open_run()) and opened.run == store.context.run:
        offer = Offer(path, **fields)
        write_whole(state.run_folder / "offers" / f"{time.time_ns()}.json", json.dumps(asdict(offer)).encode())


def offers_in(state: State) -> list[Offer]:
    """Oldest first."""
    return [read_fields(Offer, place) for place in sorted(state.run_folder.glob("offers/*.json"))]


def forget_offers(state: State) -> None:
    """Those that were written. The refused ones stay."""
    for place in state.run_folder.glob("offers/*.json"):
        if not read_fields(Offer, place).refusal:
            place.unlink()
