"""Whether a note's entry already said what a belief says. Pure."""

from __future__ import annotations

from collections.abc import Mapping
from math import log, log2

from gitmemory.matching import thresholds
from gitmemory.matching.reading import EntryIdentity, read
from gitmemory.matching.substance import contradicts

_FIGURE_SHARE = 0.6  # of the rarest word's weight, as small figures meet by chance


def weights(belief: EntryIdentity, holders: Mapping[str, int], entries: int) -> dict[str, float]:
    """The weight of each word, by how rare it was among so many `entries` of the notes."""
    rarest = log(entries + thresholds.UNSEEN_NOTES)
    words = {word: rarest - log(max(1, holders.get(word, 0))) for word in sorted(belief.words)}
    return words | dict.fromkeys(sorted(belief.figures), _FIGURE_SHARE * rarest)


def share_in(belief: EntryIdentity, weighed: Mapping[str, float], note: str, heading: str) -> float:
    """How much of the belief the note holds, beyond what its length explains; 0 if it is too little to judge by."""
    said = read(note)
    if said.fingerprint == belief.fingerprint and len(belief.terms) > 1:
        return 1
    terms = said.terms | read(heading).words
    shared = [weight for term, weight in weighed.items() if term in terms]
    share = sum(shared) / sum(weighed.values()) if shared else 0
    is_twin = len(said.words ^ belief.words) <= thresholds.TWIN_WORDS
    if len(shared) < thresholds.PROMOTED_WORDS - (share > thresholds.MOST_OF_IT) or (
        is_twin and contradicts(said, belief)
    ):
        return 0
    return share - thresholds.PER_DOUBLING * log2(max(1, len(terms) / len(weighed)))
