"""Suggest earlier entries in which a belief may have begun, when none is similar enough to be linked to it."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from heapq import nlargest
from typing import TYPE_CHECKING

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Moment
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import FirstWording, Lineage
from gitmemory.core.history.promotions import find_similar_notes, last_heading_of
from gitmemory.core.history.source import LineageSource
from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.promotion import share_of_belief_in, weigh_terms

if TYPE_CHECKING:
    from gitmemory.core.history.notes import NoteSource

_MAX_CANDIDATES = 12
_MAX_SUGGESTIONS = 3


@dataclass(frozen=True)
class PossibleOrigin:
    """An earlier entry that a belief may have come from.

    `share` says how much of the belief's first wording this entry contains, from 0 to 1.
    """

    id: str
    path: str
    text: str
    date: str
    share: float
    label: str = ""


@retry_on_cache_error
def find_earlier_entries(
    memory: LineageSource, notes: NoteSource | None, beliefs: Collection[FirstWording]
) -> dict[FirstWording, list[PossibleOrigin]]:
    """Return, for each belief, the earlier entries in the memory or in the notes that share much of its wording."""
    with memory.open_lineage() as lineage:
        search = _EntrySearch(lineage, beliefs)
        candidates = {belief: _to_possible_origins(lineage, search.find_similar(belief)) for belief in beliefs}
    if notes:
        with notes.open_lineage() as note_lineage:
            for belief, shares in find_similar_notes(note_lineage, beliefs).items():
                candidates[belief] += _to_possible_origins(note_lineage, shares)
    return candidates


def pick_possible_origins(
    candidates: list[PossibleOrigin], first_seen: Moment, excluded_ids: set[str]
) -> list[PossibleOrigin]:
    """Return the few candidates that are most like a belief, best first."""
    first_seen_date = datetime.fromisoformat(first_seen.date)
    best_by_id: dict[str, PossibleOrigin] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.share):
        if candidate.id not in excluded_ids and datetime.fromisoformat(candidate.date) <= first_seen_date:
            best_by_id.setdefault(candidate.id, candidate)
    return list(best_by_id.values())[:_MAX_SUGGESTIONS]


class _EntrySearch:
    """Searches every text that the memory has had for the wording of some beliefs."""

    def __init__(self, lineage: Lineage, beliefs: Collection[FirstWording]) -> None:
        self._lineage = lineage
        self._beliefs = beliefs

    def find_similar(self, belief: FirstWording) -> dict[Version, float]:
        """Return the earlier versions that contain enough of the belief, each with the share that it contains."""
        pairs = self._lineage.answer_once(belief.commit, ("similar", belief), lambda: self._search(belief))
        return {self._lineage.version(number): share for number, share in pairs}

    @cached_property
    def _versions(self) -> list[Version]:
        """The first version with each text, oldest first."""
        oldest_by_text: dict[str, Version] = {}
        for version in self._lineage.history():
            oldest_by_text.setdefault(version.text, version)
        return list(oldest_by_text.values())

    @cached_property
    def _indexes_by_word(self) -> dict[str, list[int]]:
        wanted_words = {word for belief in self._beliefs for word in analyze(belief.text).words}
        indexes = defaultdict(list)
        for index, version in enumerate(self._versions):
            for word in wanted_words.intersection(version.words.split()):
                indexes[word].append(index)
        return indexes

    def _search(self, belief: FirstWording) -> list[tuple[int, float]]:
        analysis = analyze(belief.text)
        belief_step = self._lineage.step_of(belief.commit) or self._lineage.step
        earlier_count = bisect_left(self._versions, belief_step, key=lambda version: version.step)
        entry_counts = {word: bisect_left(self._indexes_by_word[word], earlier_count) for word in analysis.words}
        weights = weigh_terms(analysis, entry_counts, total_entries=earlier_count)

        shared_weights: dict[int, float] = defaultdict(float)
        for word in sorted(analysis.words):
            for index in self._indexes_by_word[word][: entry_counts[word]]:
                shared_weights[index] += weights[word]

        newest_first = sorted(shared_weights, reverse=True)
        best_indexes = nlargest(_MAX_CANDIDATES, newest_first, key=shared_weights.__getitem__)
        best = [self._versions[index] for index in best_indexes]
        shares = {
            version.number: share_of_belief_in(analysis, weights, version.text, last_heading_of(version.section))
            for version in best
        }
        return [(number, share) for number, share in shares.items() if share >= thresholds.MIN_POSSIBLE_ORIGIN_SHARE]


def _to_possible_origins(lineage: Lineage, shares: dict[Version, float]) -> list[PossibleOrigin]:
    """Return a PossibleOrigin for each version."""
    origins = []
    for version, share in shares.items():
        origin = PossibleOrigin(
            id=version.belief_id,
            path=version.file,
            text=version.text,
            date=lineage.moment(version.step).date,
            share=round(share, 2),
            label=version.label,
        )
        origins.append(origin)
    return origins
