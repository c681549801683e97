"""Tell an entry that was only shortened from one that makes a new claim.

A shortened entry may need a few new words to join what is left. So what matters is where the new words are: in the
place of old words, or together in a clause of their own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from gitmemory.core.matching.analysis import AnalyzedText
from gitmemory.core.matching.entries import LocatedEntry
from gitmemory.core.matching.subjects import innermost_headings
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import STOP_WORDS, UNSPACED_SCRIPTS, split_into_words, stem

_CHARS_PER_UNSPACED_WORD = 2  # roughly, in a script without spaces such as Chinese
_MIN_LOST_WORDS = 3
_MIN_LOST_PER_GAINED_WORD = 2
_MAX_GAINED_SHARE = 0.25  # of the words in the shortened entry
_MIN_ABBREVIATION_LETTERS = 3

# ", " or ". ", a bracket, a line break, "|" or " - "
_CLAUSE_END = regex(r"[;.!?,:]\s|[;；。，、：\n()（）\[\]|]|\s[·—–→-]\s")
_UNSPACED_LETTER = regex(f"[{UNSPACED_SCRIPTS}]")

Clause = tuple[str, ...]  # its words, in order


def is_only_shortened(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether many words were removed, and the few new words do not replace any of them."""
    if len(after.tokens) >= len(before.tokens):
        return False
    old_clauses = _split_clauses(before.claim)
    new_clauses = _split_clauses(after.claim)
    old_words = _words_in(old_clauses)
    new_words = _words_in(new_clauses)
    lost = old_words - new_words
    gained = _find_new_words(new_words, old_words)

    min_lost = max(_MIN_LOST_WORDS, _MIN_LOST_PER_GAINED_WORD * _count_words(gained))
    if _count_words(lost) < min_lost or len(gained) > _MAX_GAINED_SHARE * len(new_words):
        return False

    old_days = {mention.value for mention in before.dates}
    new_days = {mention.value for mention in after.dates}
    if new_days - old_days:
        return False

    for clause in new_clauses[1:]:
        gained_here = gained.intersection(clause)
        if _count_words(gained_here) > 1 and len(gained_here) >= len(set(clause)) / 2:
            return False  # this clause was rewritten, not cut

    lost_positions = set(_find_positions(old_clauses, lost))
    return lost_positions.isdisjoint(_find_positions(new_clauses, gained))


def has_new_clause(before: AnalyzedText, after: AnalyzedText, olds: Sequence[LocatedEntry], min_words: int) -> bool:
    """Return whether `after` has a clause of at least `min_words` words, all of which are new.

    A word is new if it is neither in `before` nor in the headings of `olds`. The first clause does not count, since
    it may only name the subject.
    """
    if after.words <= before.words:
        return False
    old_texts = {before.text}
    for old in olds:
        old_texts.update(innermost_headings(old.section))
    old_words = set()
    for text in old_texts:
        old_words |= _words_in(_split_clauses(text))

    for clause in _split_clauses(after.claim)[1:]:
        words = set(clause)
        if _count_words(words) >= min_words and _find_new_words(words, old_words) == words:
            return True
    return False


@lru_cache(maxsize=256)
def _split_clauses(text: str) -> tuple[Clause, ...]:
    """Return the word stems of each clause, without stop words. In a script without spaces, each letter is a word."""
    clauses = []
    for clause_text in _CLAUSE_END.split(text):
        spaced_text = _UNSPACED_LETTER.sub(r" \g<0> ", clause_text)
        words = [stem(word) for word in split_into_words(spaced_text) if word not in STOP_WORDS and word[0].isalpha()]
        if words:
            clauses.append(tuple(words))
    return tuple(clauses)


def _words_in(clauses: Sequence[Clause]) -> set[str]:
    return {word for clause in clauses for word in clause}


def _count_words(words: set[str]) -> float:
    """Return the number of words, counting a letter of a script without spaces as a fraction of a word."""
    return sum(1 / _CHARS_PER_UNSPACED_WORD if _UNSPACED_LETTER.match(word) else 1 for word in words)


def _find_new_words(words: set[str], old_words: set[str]) -> set[str]:
    """Return the words that are neither old words nor abbreviations of them, like "config" for "configuration"."""
    new_words = set()
    for word in words - old_words:
        is_abbreviation = len(word) >= _MIN_ABBREVIATION_LETTERS and any(old.startswith(word) for old in old_words)
        if not is_abbreviation:
            new_words.add(word)
    return new_words


def _find_positions(clauses: Sequence[Clause], words: set[str]) -> Iterator[tuple[str, str]]:
    """Yield the word before and the word after each run of the given words. At the edge of a clause that is ""."""
    for clause in clauses:
        word_before = ""
        is_in_run = False
        for word in (*clause, ""):
            if word in words:
                is_in_run = True
                continue
            if is_in_run and (word_before or word):
                yield word_before, word
            word_before = word
            is_in_run = False
