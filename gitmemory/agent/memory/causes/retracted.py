"""List the live entries that rest on something that `retract` or `undo` took back."""

from __future__ import annotations

from dataclasses import dataclass

from gitmemory.agent.memory.causes.graph import CauseGraph, load_graph
from gitmemory.agent.memory.causes.links import Linked
from gitmemory.core.markdown.kinds import RETRACTED
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import read_retractions


@dataclass(frozen=True)
class RestsOnRetracted:
    """A live entry, and the nearest retracted belief that it rests on."""

    entry: Linked
    retracted_id: str
    retracted_text: str


def find_resting_on_retracted(store: Store, graph: CauseGraph | None = None) -> list[RestsOnRetracted]:
    """Return the entries that are in doubt, nearest first. Reconfirming, replacing or removing one ends that."""
    graph = graph or load_graph(store)
    if not read_retractions(store.current_snapshot) and not graph.texts_with(RETRACTED):
        return []
    return [RestsOnRetracted(entry, retracted.claim.id, retracted.text) for entry, retracted in graph.find_in_doubt()]
