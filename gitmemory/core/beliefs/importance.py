"""Rank the memory's entries by how much a reader needs them.

The brief (the summary that an agent reads at the start of a session) keeps entries in this order when it is short of
room. `gitmemory compact` drops entries from the end of this order.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from gitmemory.core.markdown.entry import Entry
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.similar_entries import SimilarEntries, comparable_words

if TYPE_CHECKING:
    from gitmemory.core.beliefs.live import LiveBelief

_MIN_CORRECTION_SIMILARITY = 0.17  # a later entry that is this similar is shown beside an earlier one
_MIN_SIMILAR_FOR_ROUTINE = 3  # a log entry that resembles this many others is routine
_MAX_ENTRIES_WITH_RARE_WORD = 2
_MIN_RARE_WORDS_FOR_ONE_OFF = 4  # an entry with this many rare words says something of its own
_MAX_COMPARED_PER_SIDE = 150  # newer and older entries, so that the running time stays linear


class Importance(IntEnum):
    """How much a reader needs an entry. A higher value is more important."""

    ROUTINE = 0  # a line of the log that follows the same pattern as several others
    ONE_OFF = 1  # any other line of the log
    DECISION = 2
    LESSON = 3
    KEPT = 4  # state, facts, rules, killed ideas and pinned entries


class RankedBelief(NamedTuple):
    belief: LiveBelief
    importance: Importance
    corrections: list[LiveBelief]  # similar entries that were written later and so may correct it, oldest first


IMPORTANCE_BY_KIND = {"lesson": Importance.LESSON, "works": Importance.LESSON, "decision": Importance.DECISION}


def rank_beliefs(beliefs: Sequence[LiveBelief]) -> list[RankedBelief]:
    """Return the beliefs with their importance and their possible corrections, the most important first."""
    newest_first = sorted(beliefs, key=lambda belief: belief.recency, reverse=True)
    return list(_rank_cached(tuple(newest_first)))


@lru_cache(maxsize=1)  # a brief needs the ranking twice: for its doubts, and for its memory section
def _rank_cached(beliefs: Sequence[LiveBelief]) -> list[RankedBelief]:
    """Rank beliefs that are sorted newest first, so that a lower index is a newer belief."""
    entries = [belief.entry for belief in beliefs]
    neighbours = SimilarEntries(entry.text for entry in entries)

    @cache
    def direct_corrections(index: int) -> set[int]:
        """Return the most similar and the newest of the entries that may correct this one."""
        entry = entries[index]
        if _importance_from_marks(entry) is Importance.ONE_OFF or entry.marks.is_killed:
            return set()
        similar = neighbours.rank_similar(index, _MIN_CORRECTION_SIMILARITY)
        candidates = [candidate for candidate in similar if _may_correct(beliefs[candidate], beliefs[index])]
        if not candidates:
            return set()
        most_similar = candidates[0]
        newest = min(candidates)
        return {most_similar, newest}

    def all_corrections(index: int) -> list[LiveBelief]:
        """Return the entry's corrections, their corrections and so on, oldest first."""
        visited = set()
        pending = list(direct_corrections(index))
        while pending:
            correction = pending.pop()
            if correction not in visited:
                visited.add(correction)
                pending += direct_corrections(correction)
        return [beliefs[correction] for correction in sorted(visited, reverse=True)]

    return [
        RankedBelief(beliefs[index], importance, all_corrections(index))
        for index, importance in rank_entries(entries).items()
    ]


def rank_entries(entries: Sequence[Entry]) -> dict[int, Importance]:
    """Return the importance of each entry by its index, the most important first. `entries` must be newest first.

    Of equally important entries the newer comes first. Among routine lines, the newest of each pattern comes first.
    """
    importances = [_importance_from_marks(entry) for entry in entries]
    log_entries = {index: entry for index, entry in enumerate(entries) if importances[index] is Importance.ONE_OFF}
    newer_counts = _find_routine_entries(log_entries)
    for index in newer_counts:
        importances[index] = Importance.ROUTINE

    def sort_key(index: int) -> tuple[int, int, int]:
        return -importances[index], newer_counts.get(index, 0), index

    return {index: importances[index] for index in sorted(range(len(entries)), key=sort_key)}


def newest_log_entries(beliefs: Sequence[LiveBelief], count: int) -> list[LiveBelief]:
    """Return the newest `count` lines of the log, newest first."""
    log_beliefs = [belief for belief in beliefs if belief.recency.is_in_log]
    return sorted(log_beliefs, key=lambda belief: belief.recency, reverse=True)[:count]


def _importance_from_marks(entry: Entry) -> Importance:
    """Return the importance that follows from the entry's section and kind, without comparing it with others."""
    marks = entry.marks
    if marks.broad_kind != "log" or marks.is_pinned:
        return Importance.KEPT
    return IMPORTANCE_BY_KIND.get(marks.kind, Importance.ONE_OFF)


def _find_routine_entries(log_entries: dict[int, Entry]) -> dict[int, int]:
    """Find the entries that share half of their words with several others. `log_entries` is newest first.

    Return the index of each such entry, with how many of those others are newer.
    """
    word_sets = [_alphabetic_words(entry) for entry in log_entries.values()]
    entry_counts = Counter(word for words in word_sets for word in words)

    newer_counts = {}
    for position, (index, words) in enumerate(zip(log_entries, word_sets, strict=True)):
        rare_words = [word for word in words if entry_counts[word] <= _MAX_ENTRIES_WITH_RARE_WORD]
        if len(rare_words) >= _MIN_RARE_WORDS_FOR_ONE_OFF:
            continue
        newer = word_sets[max(0, position - _MAX_COMPARED_PER_SIDE) : position]
        older = word_sets[position + 1 : position + _MAX_COMPARED_PER_SIDE]
        newer_count = _count_sharing_half(words, newer)
        if newer_count + _count_sharing_half(words, older) >= _MIN_SIMILAR_FOR_ROUTINE:
            newer_counts[index] = newer_count
    return newer_counts


def _alphabetic_words(entry: Entry) -> frozenset[str]:
    return frozenset(word for word in comparable_words(entry.text) if word.isalpha())


def _count_sharing_half(words: frozenset[str], word_sets: Sequence[frozenset[str]]) -> int:
    """Count the sets that contain at least half of the words."""
    half = len(words) / 2
    return len([word_set for word_set in word_sets if len(words & word_set) >= half])


def _may_correct(later: LiveBelief, belief: LiveBelief) -> bool:
    """Return whether `later`, a similar entry, may be a correction of `belief`."""
    if later.recency <= belief.recency or later.entry.marks.is_retraction:
        return False
    if later.recency.day < belief.confirmed:
        return False  # the belief was checked again afterwards

    # Within one commit, the order of the lines shows which came first only among dated entries of one section.
    differs_only_in_position = later.recency._replace(position=0) == belief.recency._replace(position=0)
    if differs_only_in_position and not (belief.entry.marks.day() and belief.entry.section == later.entry.section):
        return False

    # The same key under another heading, such as the "Status" of another project, is about something else.
    have_different_headings = belief.context.titles and later.context.titles and belief.context != later.context
    if not have_different_headings:
        return True
    key = analyze(belief.entry.text).key
    return not key or key != analyze(later.entry.text).key
