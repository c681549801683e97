"""Say whether a removed entry can be brought back, by rehearsing `restore`, so that nothing refused is promised."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gitmemory.agent.memory.restore import rehearse_restore
from gitmemory.core.base.errors import GitMemoryError, Refused
from gitmemory.core.base.model import only_errors
from gitmemory.core.beliefs.tracing import BeliefHistory, Life
from gitmemory.core.store.store import Store

_MAX_REHEARSALS = 25  # each merges and checks a whole file, and a memory can have thousands of removed entries


class RestoreAdvice(NamedTuple):
    has_command: bool  # whether `gitmemory restore ID` is shown in front of the text
    text: str  # in Markdown


def advise_on_restoring(store: Store, history: BeliefHistory, lives: Iterable[Life]) -> dict[str, RestoreAdvice]:
    """Return advice, by id, for each belief that was removed and not retracted or merged. The first few are tried."""
    removed_ids = [life.id for life in lives if not (life.live or life.retraction or life.merged_into)]
    advice = dict.fromkeys(removed_ids, RestoreAdvice(has_command=True, text="tries to bring it back."))
    for belief_id in removed_ids[:_MAX_REHEARSALS]:
        advice[belief_id] = _rehearse(store, history, belief_id)
    return advice


def _rehearse(store: Store, history: BeliefHistory, belief_id: str) -> RestoreAdvice:
    try:
        rehearse_restore(store, history, belief_id)
    except Refused as refusal:
        reasons = "; ".join(error.message for error in only_errors(refusal.findings))
        return RestoreAdvice(has_command=True, text=f"would be refused for now. With this entry back, {reasons}.")
    except GitMemoryError as error:
        return RestoreAdvice(has_command=False, text=f"`restore` would answer: {error}.")
    return RestoreAdvice(has_command=True, text="brings back only this entry.")
