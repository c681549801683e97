"""Which entries a reader needs most. A short brief keeps them in this order, and `compact` drops from its end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from gitmemory.core.beliefs.live import LiveBelief
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.matching.near import Neighbours, words_of
from gitmemory.core.matching.reading import read

_CLOSE = 0.17  # the likeness from which a later entry is shown beside an earlier one
_PATTERN = 3  # other entries of the log that look like one, from which on it is routine
_OWN_WORDS = 4  # that hardly another entry has; with so many, an entry says something of its own
_COMPARED = 150  # entries on either side in time, so that time grows no faster than the file


class Worth(IntEnum):
    ROUTINE = 0  # it repeats a pattern
    ONE_OFF = 1
    DECISION = 2
    LESSON = 3
    KEPT = 4  # state, facts, rules, the graveyard and what is pinned


class Rated(NamedTuple):
    belief: LiveBelief
    worth: Worth
    later: list[LiveBelief]  # the close entries that came after it, and so may correct it; the oldest first


_BY_KIND = {"lesson": Worth.LESSON, "works": Worth.LESSON, "decision": Worth.DECISION}


def rated(beliefs: Sequence[LiveBelief]) -> list[Rated]:
    """The most needed first. Of equals that is the newer; of routine lines, the newest of each pattern."""
    return list(_rated(tuple(sorted(beliefs, key=lambda belief: belief.recency, reverse=True))))


@lru_cache(maxsize=1)  # a brief asks for its doubts, and again for its memory
def _rated(beliefs: Sequence[LiveBelief]) -> list[Rated]:
    entries = [belief.entry for belief in beliefs]
    declared = [*map(_declared_worth, entries)]
    neighbours = Neighbours(belief.entry.text for belief in beliefs)

    @cache
    def corrections(at: int) -> set[int]:
        """The closest and the newest of those that may be one."""
        if declared[at] is Worth.ONE_OFF or beliefs[at].entry.marks.is_killed:
            return set()
        close = [other for other in neighbours.ranked(at, _CLOSE) if _may_correct(beliefs[other], beliefs[at])]
        return {close[0], min(close)} if close else set()

    def with_theirs(at: int) -> list[LiveBelief]:
        found, fresh = set[int](), corrections(at)
        while fresh:
            found |= fresh
            fresh = {other for each in fresh for other in corrections(each)} - found
        return [beliefs[other] for other in sorted(found, reverse=True)]

    return [Rated(beliefs[at], worth, with_theirs(at)) for at, worth in by_worth(entries).items()]


def by_worth(entries: Sequence[Entry]) -> dict[int, Worth]:
    """The number of each of these entries, which come newest first, with its worth. The most needed is first."""
    declared = [*map(_declared_worth, entries)]
    routine = _routine({at: entry for at, entry in enumerate(entries) if declared[at] is Worth.ONE_OFF})
    worths = [Worth.ROUTINE if at in routine else worth for at, worth in enumerate(declared)]
    return {at: worths[at] for at in sorted(range(len(entries)), key=lambda at: (-worths[at], routine.get(at, 0), at))}


def newest_of_log(beliefs: Sequence[LiveBelief], count: int) -> list[LiveBelief]:
    log = (belief for belief in beliefs if belief.recency.is_of_log)
    return sorted(log, key=lambda belief: belief.recency, reverse=True)[:count]


def _declared_worth(entry: Entry) -> Worth:
    marks = entry.marks
    if marks.standing != "log" or marks.is_pinned:
        return Worth.KEPT
    return _BY_KIND.get(marks.kind, Worth.ONE_OFF)


def _routine(log: dict[int, Entry]) -> dict[int, int]:
    """For each entry that has half its words in common with several others: how many of those are newer."""
    bags = [frozenset(word for word in words_of(entry.text) if word.isalpha()) for entry in log.values()]
    holders = Counter(word for bag in bags for word in bag)
    found = {}
    for place, (at, bag) in enumerate(zip(log, bags, strict=True)):
        if sum(holders[word] <= 2 for word in bag) < _OWN_WORDS:
            sides = bags[max(0, place - _COMPARED) : place], bags[place + 1 : place + _COMPARED]
            newer, older = (sum([2 * len(bag & other) >= len(bag) for other in side]) for side in sides)
            if newer + older >= _PATTERN:
                found[at] = newer
    return found


def _may_correct(later: LiveBelief, belief: LiveBelief) -> bool:
    """Nothing from before a reconfirmation does. Nor does the same label under another heading."""
    ours, theirs = belief.entry, later.entry
    if later.recency <= belief.recency or later.recency.day < belief.confirmed or theirs.marks.is_retraction:
        return False
    if later.recency[:3] == belief.recency[:3] and not (ours.marks.day() and ours.section == theirs.section):
        return False  # nothing says which of the two came first
    are_apart = belief.context.titles and later.context.titles and belief.context != later.context
    return not (are_apart and read(ours.text).key and read(ours.text).key == read(theirs.text).key)
