"""A statement that is written once more. It is as old as its first copy, unlike a routine line in each day's report."""

from __future__ import annotations

import math

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.matcher import Side, Surroundings
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.since import is_revised
from gitmemory.core.text.words import is_unspaced


def words_in_a_repeat(text: str) -> int:
    """Return how many of its words an earlier copy must have, or 0 if it is too short to be told from routine."""
    words = read(text).words
    unspaced = sum(is_unspaced(word[0]) for word in words)  # pairs of characters, which overlap
    if len(words) - unspaced / 2 < thresholds.STATEMENT_WORDS:
        return 0
    return math.ceil(thresholds.UNMISTAKABLE * len(words))


def repeats(old: Side, new: Side, around: Surroundings) -> bool:
    """Return whether `new` says what `old` says, in nearly the same words. One with another date is another event."""
    was, now = read(old.text), read(new.text)
    if old.path != new.path or (was.day, was.link) != (now.day, now.link):
        return False
    if old.text == new.text:
        return True
    if around.word_index.compare(was, now).overall < thresholds.UNMISTAKABLE:
        return False
    return not is_revised([old], new)


def is_cut_from(host: Side, new: Side) -> bool:
    """Return whether `host` is so much longer that it may only have quoted `new`."""
    return len(read(host.text).terms) >= thresholds.QUOTING_TIMES * len(read(new.text).terms)
