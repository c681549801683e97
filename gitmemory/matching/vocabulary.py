"""Which entries have each word. It is quick to make, so that only the few entries that matter need be parsed."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from gitmemory.text.statements.cues import SYNONYMS
from gitmemory.text.words import content_words

_RARE = 8  # entries that may have a word
_HELD = 0.75  # of some words' weight, with which an entry says them too
_UNSEEN = 20  # entries; a short file says little of which words are rare, so there all weigh about the same
_OTHERWISE_SPELLED = content_words(" ".join(SYNONYMS.values()))
_bag = lru_cache(maxsize=8192)(content_words)


class Vocabulary:
    """An entry is known by its number among `texts`."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._bags = [*map(_bag, texts)]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for at, bag in enumerate(self._bags):
            for word in bag:
                self._holders[word].append(at)
        size, holders = len(self._bags) + _UNSEEN, self._holders
        self._weight_of = cache(lambda word: math.log(1 + size / max(2, len(holders[word]))))

    def akin_to(self, at: int) -> set[int]:
        """The other entries that share a rare word with this one, and one more."""
        bag = self._bags[at]
        return {other for other in self._with_a_rare_one(bag) - {at} if len(bag & self._bags[other]) > 1}

    def holding(self, words: frozenset[str], at: int) -> list[int]:
        """The entries that may have all of these words, which are from entry `at`."""
        words = _respelled(words) & self._bags[at] - _OTHERWISE_SPELLED
        fewest = min((self._holders[word] for word in words), key=len, default=range(len(self._bags)))
        return [each for each in fewest if words <= self._bags[each]]

    def weight(self, words: Iterable[str]) -> float:
        return math.fsum(map(self._weight_of, words))

    def count_saying(self, words: frozenset[str]) -> int:
        """How many entries have most of these words. If none of them is rare, any may."""
        words = frozenset(word for word in _respelled(words) if self._holders[word])
        enough, holders = _HELD * self.weight(words), self._with_a_rare_one(words)
        if holders:
            return sum(self.weight(words & self._bags[at]) >= enough for at in holders)
        return len(self._bags)

    def _with_a_rare_one(self, words: frozenset[str]) -> set[int]:
        return {at for word in words if len(self._holders[word]) <= _RARE for at in self._holders[word]}


@lru_cache(maxsize=8192)
def _respelled(words: frozenset[str]) -> frozenset[str]:
    """A statement's words, and the same as an entry's bag would have them."""
    return words | content_words(" ".join(words))
