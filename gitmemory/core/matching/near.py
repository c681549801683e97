"""The entries that are nearest to one, by the rare words that they share. That claims nothing about their meaning."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from gitmemory.core.markdown.kinds import label_kind
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import without_citations
from gitmemory.core.text.words import content_words

_MOST_NEAR = 3
_NEAR = 0.145  # the likeness below which two entries mostly share a word by chance
_MOST_READ = 3000  # characters of an entry
_REACH = 150  # of a word's holders, on either side of an entry; so time grows no faster than the file
_STAMP = regex(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*)?")


@lru_cache(maxsize=8192)
def words_of(text: str) -> frozenset[str]:
    """An entry's words and figures, without its dates, its sources and a label such as "Lesson"."""
    words = _STAMP.sub(" ", without_citations(text[:_MOST_READ]))
    label, colon, rest = words.partition(":")
    return content_words(rest if colon and label_kind(label.strip(" *_")) not in ("", "state") else words)


class Neighbours:
    """An entry is known by its number among `texts`. Likeness is the cosine of two entries' words, from 0 to 1."""

    def __init__(self, texts: Iterable[str]) -> None:
        bags = self._bags = [*map(words_of, texts)]
        holders: dict[str, list[int]] = defaultdict(list)
        for at, bag in enumerate(bags):
            for word in bag:
                holders[word].append(at)
        self._holders = holders
        weight = self._weight = cache(lambda word: math.log(1 + len(bags) / max(2, len(holders[word]))))
        self._length = cache(lambda at: math.sqrt(math.fsum(map(weight, bags[at]))))

    def nearest(self, at: int) -> list[int]:
        return self.ranked(at, _NEAR)[:_MOST_NEAR]

    def ranked(self, at: int, least: float = 0) -> list[int]:
        """The other entries that have this likeness or more, the nearest first."""
        shared: dict[int, float] = defaultdict(float)
        for word in sorted(self._bags[at]):  # a sum of floats depends on its order
            holders, weight = self._holders[word], self._weight(word)
            middle = bisect_left(holders, at)
            for other in holders[max(0, middle - _REACH) : middle + _REACH]:
                shared[other] += weight
        shared.pop(at, None)
        length, own = self._length, self._length(at)
        near = (other for other, weight in shared.items() if weight / own / length(other) >= least)
        return sorted(near, key=lambda other: (-shared[other] / own / length(other), abs(other - at), other))
