"""Where the new words of a rewrite stand. That tells a shortening, which needs a few, from a new claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from gitmemory.core.matching.matcher import Side
from gitmemory.core.matching.reading import EntryIdentity
from gitmemory.core.matching.subjects import innermost
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import STOP_WORDS, UNSPACED, stem, tokens

_CLAUSE_END = regex(r"[;.!?,:]\s|[;；。，、：\n()（）\[\]|]|\s[·—–→-]\s")
_UNSPACED_LETTER = regex(f"[{UNSPACED}]")
_UNSPACED_WORD = 2  # characters, about
_LEAST_LOST = 3  # words
_LOST_FOR_EACH = 2  # words that went for each one that came
_MOST_NEW = 0.25  # of the shorter entry's words
_LEAST_ABBREVIATION = 3  # letters

Clause = tuple[str, ...]


def is_only_shortened(was: EntryIdentity, now: EntryIdentity) -> bool:
    """Return whether many words went, and the few that came took the place of none."""
    if len(now.tokens) >= len(was.tokens):
        return False
    before, after = _clauses(was.claim), _clauses(now.claim)
    old_words = {word for clause in before for word in clause}
    new_words = {word for clause in after for word in clause}
    lost = old_words - new_words
    gained = _unseen(new_words, old_words)
    if _length(lost) < max(_LEAST_LOST, _LOST_FOR_EACH * _length(gained)) or len(gained) > _MOST_NEW * len(new_words):
        return False
    if {found.value for found in now.dates} - {found.value for found in was.dates}:
        return False
    for clause in after[1:]:
        fresh = gained.intersection(clause)
        if _length(fresh) > 1 and 2 * len(fresh) >= len(set(clause)):  # this part was rewritten, not cut
            return False
    return {*_places(before, lost)}.isdisjoint(_places(after, gained))


def has_new_clause(was: EntryIdentity, now: EntryIdentity, olds: Sequence[Side], least: int) -> bool:
    """Return whether a clause has `least` words or more, and none was in `was` or in the headings of `olds`.

    The first clause does not count, as it may be only a label.
    """
    if now.words <= was.words:
        return False
    texts = {was.text, *(title for old in olds for title in innermost(old.section))}
    old_words = {word for text in texts for clause in _clauses(text) for word in clause}
    for clause in _clauses(now.claim)[1:]:
        words = set(clause)
        if _length(words) >= least and _unseen(words, old_words) == words:
            return True
    return False


@lru_cache(maxsize=256)
def _clauses(text: str) -> tuple[Clause, ...]:
    """Return the telling words of each clause, in order. In an unspaced script, each character stands for a word."""
    clauses = (tuple(_words(part)) for part in _CLAUSE_END.split(text))
    return tuple(filter(None, clauses))


def _words(text: str) -> Iterator[str]:
    for word in tokens(_UNSPACED_LETTER.sub(r" \g<0> ", text)):
        if word not in STOP_WORDS and word[0].isalpha():
            yield stem(word)


def _length(words: set[str]) -> float:
    return sum(1 / _UNSPACED_WORD if _UNSPACED_LETTER.match(word) else 1 for word in words)


def _unseen(words: set[str], old_words: set[str]) -> set[str]:
    """Return the words that are neither old ones nor their abbreviations, as "config" is of "configuration"."""
    return {
        word
        for word in words - old_words
        if len(word) < _LEAST_ABBREVIATION or not any(old.startswith(word) for old in old_words)
    }


def _places(clauses: tuple[Clause, ...], words: set[str]) -> Iterator[tuple[str, str]]:
    """Yield the two neighbours of each run of these words. At the edge of a clause, the neighbour is ""."""
    for clause in clauses:
        previous = ""
        is_in_run = False
        for word in (*clause, ""):
            if word in words:
                is_in_run = True
                continue
            if is_in_run and (previous or word):
                yield previous, word
            previous = word
            is_in_run = False
