"""Decide which entries `compact` may drop, and in which order."""

from __future__ import annotations

from collections.abc import Collection
from enum import IntEnum, auto
from typing import NamedTuple

from gitmemory.agent.memory.causes.graph import load_graph
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.importance import Importance, newest_log_entries, rank_entries
from gitmemory.core.beliefs.live import LiveBelief, live_beliefs
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import get_run_id, read_commits
from gitmemory.core.store.store import Store

# This many of the newest log lines go last among the plain ones, because the next run is the most likely to need them.
_NEWEST_LOG_LINES = 10


class Tier(IntEnum):
    """What an entry is worth. All the entries of one tier are dropped before any of a higher one."""

    ROUTINE = auto()
    ONE_OFF = auto()
    NEWEST = auto()  # the last of the plain log lines
    CAUSE = auto()  # a log line that a live entry rests on
    DECISION = auto()
    LESSON = auto()
    RESTORED = auto()  # the owner brought it back once already


class Candidate(NamedTuple):
    """An entry that may be dropped."""

    belief: LiveBelief
    tier: Tier
    is_cause: bool  # whether a live entry rests on it

    @property
    def is_plain(self) -> bool:
        """Whether it is a log line and no more."""
        return self.tier <= Tier.NEWEST


_TIER_BY_IMPORTANCE = {
    Importance.ROUTINE: Tier.ROUTINE,
    Importance.ONE_OFF: Tier.ONE_OFF,
    Importance.DECISION: Tier.DECISION,
    Importance.LESSON: Tier.LESSON,
}


def rank_for_removal(store: Store) -> list[Candidate]:
    """Return the entries of the main memory file that may be dropped, least useful first.

    State, facts, rules, killed ideas, retractions and pinned entries are never among them.
    """
    path = store.require_path(MEMORY)
    beliefs = sorted(live_beliefs(store), key=lambda belief: belief.recency, reverse=True)
    newest_ids = {belief.id for belief in newest_log_entries(beliefs, _NEWEST_LOG_LINES)}
    cause_ids = load_graph(store).causes_of_live_entries()
    restored_ids = _find_restored_by_owner(store, {belief.id for belief in beliefs})

    candidates = []
    importances = rank_entries([belief.entry for belief in beliefs])  # most useful first
    for index, importance in reversed(importances.items()):
        belief = beliefs[index]
        if belief.path != path or importance is Importance.KEPT:
            continue
        tier = _TIER_BY_IMPORTANCE[importance]
        if belief.id in newest_ids:
            tier = max(tier, Tier.NEWEST)
        if belief.id in cause_ids:
            tier = max(tier, Tier.CAUSE)
        if belief.id in restored_ids:
            tier = Tier.RESTORED
        candidates.append(Candidate(belief, tier, is_cause=belief.id in cause_ids))
    return sorted(candidates, key=lambda candidate: (candidate.tier, candidate.is_cause))


@retry_on_cache_error
def _find_restored_by_owner(store: Store, belief_ids: Collection[str]) -> set[str]:
    """Return the ids of the beliefs that were once removed, and came back in a commit that no run made."""
    revivals = []
    with store.lineage_source().open_lineage() as lineage:
        for belief_id in belief_ids:
            versions = lineage.versions_of(belief_id)
            for index, version in enumerate(versions):
                # A routine line that is written again with a new date is revived too, but nobody restored it.
                if version.event == "revived" and any(old.text == version.text for old in versions[:index]):
                    revivals.append((belief_id, lineage.moment(version.step).commit))

    commits = read_commits(store.repository, {commit for _, commit in revivals} - {UNCOMMITTED})
    owner_commits = {commit.id for commit in commits if not get_run_id(commit)}
    return {belief_id for belief_id, commit in revivals if commit in owner_commits}
