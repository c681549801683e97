"""Suggest earlier entries in which a belief may have begun, when none is similar enough to be linked to it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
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
def find_possible_origins(
    memory: LineageSource, notes: NoteSource | None, belief: FirstWording, first_seen: Moment, excluded_ids: set[str]
) -> list[PossibleOrigin]:
    """Return the few earlier entries, in the memory or in the notes, that are most like the belief, best first."""
    with memory.open_lineage() as lineage:
        candidates = _to_possible_origins(lineage, _find_similar_entries(lineage, belief))
    if notes:
        with notes.open_lineage() as note_lineage:
            candidates += _to_possible_origins(note_lineage, find_similar_notes(note_lineage, belief))

    first_seen_date = datetime.fromisoformat(first_seen.date)
    best_by_id: dict[str, PossibleOrigin] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.share):
        if candidate.id not in excluded_ids and datetime.fromisoformat(candidate.date) <= first_seen_date:
            best_by_id.setdefault(candidate.id, candidate)
    return list(best_by_id.values())[:_MAX_SUGGESTIONS]


def _find_similar_entries(lineage: Lineage, belief: FirstWording) -> dict[Version, float]:
    """Return the earlier versions that are most like the belief, each with the share of it that they contain."""
    analysis = analyze(belief.text)
    belief_step = lineage.step_of(belief.commit) or lineage.step

    oldest_by_text = {}
    for version in reversed(lineage.history()):  # an older version overwrites a newer one
        if version.step < belief_step:
            oldest_by_text[version.text] = version

    shared_words = {version: analysis.words.intersection(version.words.split()) for version in oldest_by_text.values()}
    entry_counts = Counter(word for words in shared_words.values() for word in words)
    weights = weigh_terms(analysis, entry_counts, total_entries=len(shared_words))

    def shared_weight(version: Version) -> float:
        return sum(weights[word] for word in sorted(shared_words[version]))

    return {
        version: share_of_belief_in(analysis, weights, version.text, last_heading_of(version.section))
        for version in nlargest(_MAX_CANDIDATES, shared_words, key=shared_weight)
    }


def _to_possible_origins(lineage: Lineage, shares: dict[Version, float]) -> list[PossibleOrigin]:
    """Return a PossibleOrigin for each version that has a large enough share."""
    origins = []
    for version, share in shares.items():
        if share < thresholds.MIN_POSSIBLE_ORIGIN_SHARE:
            continue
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
