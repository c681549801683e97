"""How much of what a belief says an earlier entry already said. Pure."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from math import log, log2

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.reading import THOUSANDS, EntryIdentity, read
from gitmemory.core.matching.substance import contradicts
from gitmemory.core.text.words import content_words

_FIGURE_SHARE = 0.6  # of the rarest word's weight, as small figures meet by chance


def weights(belief: EntryIdentity, holders: Mapping[str, int], entries: int) -> dict[str, float]:
    """The weight of each word, by how rare it was among so many `entries`."""
    rarest = log(entries + thresholds.UNSEEN_NOTES)
    words = {word: rarest - log(max(1, holders.get(word, 0))) for word in sorted(belief.words)}
    return words | dict.fromkeys(sorted(belief.figures), _FIGURE_SHARE * rarest)


def share_in(belief: EntryIdentity, weighed: Mapping[str, float], text: str, heading: str) -> float:
    """How much of the belief a text holds, beyond what its length explains; 0 if it is too little to judge by.

    The text is read in full only if it is so like the belief that one word could turn it into another statement.
    """
    own = _terms(text)
    terms = own.union(word for word in _terms(heading) if not word[0].isdigit())
    shared = [weighed[term] for term in sorted(weighed.keys() & terms)]
    share = sum(shared) / sum(weighed.values()) if shared else 0
    if len(belief.words - own) <= thresholds.TWIN_WORDS and share >= thresholds.POSSIBLE:
        said = read(text)
        if said.fingerprint == belief.fingerprint and len(belief.terms) > 1:
            return 1
        if len(said.words ^ belief.words) <= thresholds.TWIN_WORDS and contradicts(said, belief):
            return 0
    if len(shared) < thresholds.PROMOTED_WORDS - (share > thresholds.MOST_OF_IT):
        return 0
    return share - thresholds.PER_DOUBLING * log2(max(1, len(terms) / len(weighed)))


@lru_cache(maxsize=8192)
def _terms(text: str) -> frozenset[str]:
    return frozenset(THOUSANDS.sub("", word) if word[0].isdigit() else word for word in content_words(text))
