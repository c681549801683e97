"""Entries as the matching code sees them, and simple questions about a pair of them.

An entry is one list item, table row or paragraph. A change removes some entries (the old ones) and adds others (the
new ones). An edited entry counts as one removed and one added.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import AnalyzedText, analyze
from gitmemory.core.matching.word_index import WordIndex

Section = tuple[str, ...]  # the headings above an entry, outermost first


class LocatedEntry(NamedTuple):
    """The text of an entry, and where it is."""

    text: str
    path: str
    section: Section
    anchor: Hashable = None  # identifies the nearest unchanged entry above; equal anchors mean the same position


EntriesByIndex = dict[int, LocatedEntry]  # keyed by the index in a change's list of removed or added entries


class ExistingEntries(NamedTuple):
    """All the entries that existed before a change."""

    word_index: WordIndex
    get_entry: Callable[[int], LocatedEntry | None]  # takes an entry's number in the word index

    def most_similar_to(self, entry: LocatedEntry) -> list[LocatedEntry]:
        """Return the entries that share the most words with `entry`, best first."""
        numbers = self.word_index.nearest(
            analyze(entry.text).words, thresholds.MAX_CANDIDATES, max_entries_per_word=thresholds.MAX_ENTRIES_PER_WORD
        )
        return self._get_entries(numbers)

    def containing(self, words: frozenset[str]) -> list[LocatedEntry]:
        """Return a limited number of the entries that contain all these words."""
        numbers = self.word_index.nearest(
            words,
            thresholds.MAX_GROUP_SIZE,
            min_shared=len(words),
            max_entries_per_word=thresholds.MAX_ENTRIES_PER_WORD,
        )
        return self._get_entries(numbers)

    def _get_entries(self, numbers: list[int]) -> list[LocatedEntry]:
        entries = [self.get_entry(number) for number in numbers]
        return [entry for entry in entries if entry]


def candidate_pairs(olds: Mapping[int, LocatedEntry], news: Mapping[int, LocatedEntry]) -> list[tuple[int, int]]:
    """Return the (old index, new index) pairs that are worth comparing.

    In a small change that is every pair. In a large one it is only the pairs that share rare words, so that the
    running time stays linear.
    """
    if len(olds) <= thresholds.MAX_CANDIDATES or not news:
        return [(old_index, new_index) for new_index in news for old_index in olds]

    word_index = WordIndex()
    for old_index, old in olds.items():
        word_index.add(old_index, _search_terms(old.text, old.anchor))

    pairs = []
    for new_index, new in news.items():
        for old_index in word_index.nearest(_search_terms(new.text, new.anchor), thresholds.MAX_CANDIDATES):
            pairs.append((old_index, new_index))
    return pairs


@lru_cache(maxsize=1024)  # each kind of link looks for its own pairs among the same entries
def _search_terms(text: str, anchor: Hashable) -> tuple[str, ...]:
    """Return an entry's words and figures, and one made-up word each for its key, its date and its position."""
    analysis = analyze(text)
    return (*analysis.terms, f"key {analysis.key}", f"day {analysis.day}", f"anchor {anchor}")


def have_same_key_or_link(first: AnalyzedText, second: AnalyzedText) -> bool:
    """Return whether both start with the same key, like "Sales: 6" and "Sales: 9", or link to the same target."""
    if first.key and first.key == second.key:
        return True
    return bool(first.link) and first.link == second.link


def have_different_identifiers(old: LocatedEntry, new: LocatedEntry) -> bool:
    """Return whether the entries have different dates, serial numbers or links, like two rows of one table."""
    before = analyze(old.text)
    after = analyze(new.text)
    identifiers = (
        (day_of(old), day_of(new)),
        (before.serial, after.serial),
        (before.link, after.link),
    )
    return any(old_value and new_value and old_value != new_value for old_value, new_value in identifiers)


def day_of(entry: LocatedEntry) -> str:
    """Return the date in the entry, or else the date in its headings, or else ""."""
    return analyze(entry.text).day or day_in_headings(entry.section)


@lru_cache(maxsize=1024)
def day_in_headings(section: Section) -> str:
    """Return the date in the innermost heading that has one, or ""."""
    for heading in reversed(section):
        day = analyze(heading).day
        if day:
            return day
    return ""


def is_earlier_day(first: str, second: str) -> bool:
    """Return whether both days are known and the first is before the second."""
    return bool(first) and first < second
