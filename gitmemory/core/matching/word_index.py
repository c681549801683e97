"""An index of the words in a set of entries. It weighs words by how rare they are, and finds similar entries."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

from gitmemory.core.matching.analysis import AnalyzedText

# Weights are whole numbers, so that a sum is the same in whatever order a set yields its words.
_UNIQUE_WORD_WEIGHT = 100
_RARITY_EXPONENT = 0.3  # a word that is in ten entries weighs half as much as a unique one
_WEIGHT_BY_ENTRY_COUNT = {count: round(_UNIQUE_WORD_WEIGHT / max(1, count) ** _RARITY_EXPONENT) for count in range(200)}
_MIN_WEIGHT = min(_WEIGHT_BY_ENTRY_COUNT.values())
_FIGURE_WEIGHT = 60  # less than a word, since small figures are shared by chance
_CHANGED_FIGURE_WEIGHT = 15  # low, since a changed figure is typical of a revised entry
_NO_ENTRIES: frozenset[int] = frozenset()


class Similarity(NamedTuple):
    """How much wording two entries share. Each share is from 0 to 1, and rare words count for more."""

    overall: float
    share_of_old: float  # how much of the old entry is in the new one
    share_of_new: float  # how much of the new entry is in the old one
    shared_terms: int  # the number of words and figures that are in both


class _WordWeights(dict[str, int]):
    """The weight of each word, computed on first use."""

    def __init__(self, entries_by_word: dict[str, set[int]]) -> None:
        self._entries_by_word = entries_by_word

    def __missing__(self, word: str) -> int:
        entry_count = len(self._entries_by_word.get(word, _NO_ENTRIES))
        self[word] = _WEIGHT_BY_ENTRY_COUNT.get(entry_count, _MIN_WEIGHT)
        return self[word]


class WordIndex:
    """A map from each word to the numbers of the entries that contain it."""

    def __init__(self, words_of_entries: Iterable[Iterable[str]] = ()) -> None:
        self._entries_by_word: dict[str, set[int]] = defaultdict(set)
        self._weights = _WordWeights(self._entries_by_word)
        for number, words in enumerate(words_of_entries):
            self.add(number, words)

    def add(self, number: int, words: Iterable[str]) -> None:
        self._weights.clear()
        entries_by_word = self._entries_by_word
        for word in words:
            entries_by_word[word].add(number)

    def remove(self, number: int, words: Iterable[str]) -> None:
        self._weights.clear()
        entries_by_word = self._entries_by_word
        for word in words:
            entries_by_word[word].discard(number)

    def weigh(self, words: Iterable[str]) -> int:
        """Return the total weight of the words. The fewer entries contain a word, the more it weighs."""
        return sum(map(self._weights.__getitem__, words))

    def is_rare(self, word: str) -> bool:
        """Return whether at most one entry contains the word."""
        return len(self._entries_by_word.get(word, _NO_ENTRIES)) <= 1

    def nearest(
        self, words: Collection[str], count: int, min_shared: int = 1, max_entries_per_word: int = 60
    ) -> list[int]:
        """Return the numbers of up to `count` entries that contain the most of these words, best first.

        A word that is in more than `max_entries_per_word` entries is too common to count.
        """
        entry_sets = [
            entries
            for entries in map(self._entries_by_word.get, words)
            if entries and len(entries) <= max_entries_per_word
        ]
        if len(entry_sets) < min_shared:
            return []

        shared_counts = Counter(chain.from_iterable(entry_sets))
        if len(shared_counts) > count:  # sorting only the counts is fast, and rules out most entries
            min_shared = max(min_shared, sorted(shared_counts.values())[-count])
        ranked = [(shared, number) for number, shared in shared_counts.items() if shared >= min_shared]
        ranked.sort(reverse=True)
        return [number for _, number in ranked[:count]]

    def compare(self, old: AnalyzedText, new: AnalyzedText) -> Similarity:
        shared_words = old.words & new.words
        shared_figure_count = len(old.figures & new.figures)
        if not shared_words and not shared_figure_count:
            return Similarity(0, 0, 0, 0)

        shared_weight = self.weigh(shared_words) + shared_figure_count * _FIGURE_WEIGHT
        old_weight = self._weigh_entry(old, shared_figure_count)
        new_weight = self._weigh_entry(new, shared_figure_count)
        return Similarity(
            overall=2 * shared_weight / (old_weight + new_weight),
            share_of_old=shared_weight / old_weight,
            share_of_new=shared_weight / new_weight,
            shared_terms=len(shared_words) + shared_figure_count,
        )

    def _weigh_entry(self, entry: AnalyzedText, shared_figure_count: int) -> int:
        changed_figure_count = len(entry.figures) - shared_figure_count
        figures_weight = shared_figure_count * _FIGURE_WEIGHT + changed_figure_count * _CHANGED_FIGURE_WEIGHT
        return self.weigh(entry.words) + figures_weight
