"""Earlier entries that may be where a belief began, though too little of it is in them to be sure."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from heapq import nlargest
from typing import TYPE_CHECKING

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Moment
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Birth, Lineage
from gitmemory.core.history.promotions import heading_of, near_notes
from gitmemory.core.history.source import Source
from gitmemory.core.matching import thresholds
from gitmemory.core.matching.promotion import share_in, weights
from gitmemory.core.matching.reading import read

if TYPE_CHECKING:
    from gitmemory.core.history.notes import NoteSource

_COMPARED, _OFFERED = 12, 3


@dataclass(frozen=True)
class PossibleOrigin:
    """`share` is how much of the belief's first wording it holds, from 0 to 1."""

    id: str
    path: str
    text: str
    date: str
    share: float
    label: str = ""


@retry_on_cache_error
def possible_origins(
    memory: Source, notes: NoteSource | None, birth: Birth, first_seen: Moment, known: set[str]
) -> list[PossibleOrigin]:
    """The nearest first. `known` are the beliefs that are part of its life already."""
    with memory.open_lineage() as lineage:
        found = _offered(lineage, _near_entries(lineage, birth))
    if notes:
        with notes.open_lineage() as note_lineage:
            found += _offered(note_lineage, near_notes(note_lineage, birth))
    best: dict[str, PossibleOrigin] = {}
    for each in sorted(found, key=lambda each: -each.share):
        if each.id not in known and datetime.fromisoformat(each.date) <= datetime.fromisoformat(first_seen.date):
            best.setdefault(each.id, each)
    return [*best.values()][:_OFFERED]


def _near_entries(lineage: Lineage, birth: Birth) -> dict[Version, float]:
    belief, step = read(birth.text), lineage.step_of(birth.commit) or lineage.step
    earlier = {version.text: version for version in reversed(lineage.history()) if version.step < step}
    shared = {version: belief.words.intersection(version.words.split()) for version in earlier.values()}
    weighed = weights(belief, Counter(word for words in shared.values() for word in words), len(shared))
    nearest = nlargest(_COMPARED, shared, key=lambda version: sum(weighed[word] for word in sorted(shared[version])))
    return {version: share_in(belief, weighed, version.text, heading_of(version.section)) for version in nearest}


def _offered(lineage: Lineage, shares: dict[Version, float]) -> list[PossibleOrigin]:
    offered = []
    for version, share in shares.items():
        if share >= thresholds.POSSIBLE:
            day = lineage.moment(version.step).date
            offered.append(
                PossibleOrigin(version.belief, version.file, version.text, day, round(share, 2), version.label)
            )
    return offered
