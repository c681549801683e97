"""The entries around a change. They say which words are rare, and which entries have look-alikes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

from gitmemory.core.matching.reading import EntryIdentity

# Whole numbers, so that a sum is the same in whatever order a set yields its words.
_RARITY = 0.3  # a word that ten entries hold weighs half as much as one that is unique
_WEIGHTS = {holders: round(100 / max(1, holders) ** _RARITY) for holders in range(200)}
_LEAST_WEIGHT = min(_WEIGHTS.values())
_FIGURE_WEIGHT = 60  # less than a word, as small figures meet by chance
_CHANGED_FIGURE_WEIGHT = 15  # little, as a changed figure is what a revision looks like
_NO_HOLDERS: frozenset[int] = frozenset()


class Likeness(NamedTuple):
    """Shares of wording, from 0 to 1, with rare words counting for more."""

    overall: float
    kept: float  # of the old entry, in the new
    known: float  # of the new entry, in the old
    shared: int  # words and figures in both


class WordIndex:
    """An index from each word to the numbers of the entries that hold it."""

    def __init__(self, members: Iterable[Iterable[str]] = ()) -> None:
        self._holders: dict[str, set[int]] = defaultdict(set)
        self._weighed: dict[frozenset[str], int] = {}  # since the members last changed
        for number, words in enumerate(members):
            self.add(number, words)

    def add(self, number: int, words: Iterable[str]) -> None:
        self._weighed.clear()
        holders = self._holders
        for word in words:
            holders[word].add(number)

    def remove(self, number: int, words: Iterable[str]) -> None:
        self._weighed.clear()
        holders = self._holders
        for word in words:
            holders[word].discard(number)

    def weigh(self, words: Iterable[str]) -> int:
        holders = self._holders
        return sum([_WEIGHTS.get(len(holders.get(word, _NO_HOLDERS)), _LEAST_WEIGHT) for word in words])

    def is_rare(self, word: str) -> bool:
        """Whether no two members hold it."""
        return len(self._holders.get(word, _NO_HOLDERS)) < 2

    def nearest(self, words: Collection[str], count: int, at_least: int = 1, common: int = 60) -> list[int]:
        """The members that share most of these words. A word with over `common` holders leads nowhere."""
        leads = [each for each in map(self._holders.get, words) if each and len(each) <= common]
        if len(leads) < at_least:
            return []
        shared = Counter(chain.from_iterable(leads))
        ranked = sorted([(hits, number) for number, hits in shared.items() if hits >= at_least], reverse=True)
        return [number for _, number in ranked[:count]]

    def compare(self, old: EntryIdentity, new: EntryIdentity) -> Likeness:
        words, figures = old.words & new.words, len(old.figures & new.figures)
        if not words and not figures:
            return Likeness(0, 0, 0, 0)
        both = self.weigh(words) + figures * _FIGURE_WEIGHT
        before, after = self._weigh_whole(old, figures), self._weigh_whole(new, figures)
        return Likeness(2 * both / (before + after), both / before, both / after, len(words) + figures)

    def _weigh_whole(self, reading: EntryIdentity, kept_figures: int) -> int:
        if reading.words not in self._weighed:
            self._weighed[reading.words] = self.weigh(reading.words)
        changed = len(reading.figures) - kept_figures
        return self._weighed[reading.words] + kept_figures * _FIGURE_WEIGHT + changed * _CHANGED_FIGURE_WEIGHT
