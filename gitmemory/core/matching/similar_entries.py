"""Find the entries that share the most rare words with a given entry. This says nothing about whether they agree."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from gitmemory.core.markdown.kinds import kind_named_by_key
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import without_citations
from gitmemory.core.text.words import content_words

_MAX_NEAREST = 3
_MIN_SIMILARITY = 0.145  # below this, two entries mostly share a word by chance
_MAX_ENTRY_CHARS = 3000
# Of the entries that contain a word, only this many on either side are counted, so that the running time stays linear.
_MAX_ENTRIES_PER_SIDE = 150

# "2026-03-01" or "2026-03-01 09:30"
_TIMESTAMP = regex(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*)?")


@lru_cache(maxsize=8192)
def comparable_words(text: str) -> frozenset[str]:
    """Return an entry's words and figures, without its dates, its sources and a prefix such as "Lesson:"."""
    claim = without_citations(text[:_MAX_ENTRY_CHARS])
    claim = _TIMESTAMP.sub(" ", claim)
    prefix, colon, rest = claim.partition(":")
    if colon and kind_named_by_key(prefix.strip(" *_")) not in ("", "state"):
        return content_words(rest)
    return content_words(claim)


class SimilarEntries:
    """A search for similar entries in a list of texts. Each entry is identified by its index in that list.

    The similarity of two entries is the cosine of their word vectors, from 0 to 1. Rare words weigh more.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._words_by_entry = [comparable_words(text) for text in texts]
        self._entries_by_word: dict[str, list[int]] = defaultdict(list)
        for index, words in enumerate(self._words_by_entry):
            for word in words:
                self._entries_by_word[word].append(index)

        self._word_weight = cache(self._compute_word_weight)
        self._vector_length = cache(self._compute_vector_length)

    def nearest(self, index: int) -> list[int]:
        """Return the few entries that are most similar to this one, best first."""
        return self.rank_similar(index, _MIN_SIMILARITY)[:_MAX_NEAREST]

    def rank_similar(self, index: int, min_similarity: float = 0) -> list[int]:
        """Return all other entries that are at least this similar, best first. On a tie the closer index wins."""
        shared_weights: dict[int, float] = defaultdict(float)
        for word in sorted(self._words_by_entry[index]):  # a sum of floats depends on its order
            entries = self._entries_by_word[word]
            weight = self._word_weight(word)
            position = bisect_left(entries, index)
            start = max(0, position - _MAX_ENTRIES_PER_SIDE)
            for other_index in entries[start : position + _MAX_ENTRIES_PER_SIDE]:
                shared_weights[other_index] += weight
        shared_weights.pop(index, None)

        length = self._vector_length(index)
        ranked = []
        for other_index, shared_weight in shared_weights.items():
            similarity = shared_weight / length / self._vector_length(other_index)
            if similarity >= min_similarity:
                ranked.append((-similarity, abs(other_index - index), other_index))
        return [other_index for _, _, other_index in sorted(ranked)]

    def _compute_word_weight(self, word: str) -> float:
        entry_count = max(2, len(self._entries_by_word[word]))  # a word that is shared is in at least two
        return math.log(1 + len(self._words_by_entry) / entry_count)

    def _compute_vector_length(self, index: int) -> float:
        weights = [self._word_weight(word) for word in self._words_by_entry[index]]
        return math.sqrt(math.fsum(weights))
