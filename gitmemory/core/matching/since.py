"""Whether a rewrite moves a belief's `since`. The lineage reads more into it than `substance.py` lets the rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from gitmemory.core.matching.matcher import Side
from gitmemory.core.matching.reading import EntryIdentity, read
from gitmemory.core.matching.shortening import has_new_clause, is_only_shortened
from gitmemory.core.matching.subjects import names_heading
from gitmemory.core.matching.substance import is_summary, revision
from gitmemory.core.text import dates
from gitmemory.core.text.caveats import flips_polarity
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import STOP_WORDS, is_unspaced, stem

_SURE_LETTERS = 6
_SUMMARY_CLAUSE = 3  # new words in one clause, which is more than a summary's own choice of words
# A short label with no value, once its date is taken out: "**Last updated:** ", or "Checked:  UTC"
_EMPTY_FIELD = regex(r"[\W_]*[^\W\d_]+(?:[ _][^\W\d_]+){0,2}[*_]*[:：][\W_]*(?:[A-Z]{3,4}[\W_]*)?")
_LONGEST_FIELD = 80  # characters
_CLOCK = regex(r"\d\d?:\d\d")  # "17:05"
_TELLING_STOP_WORDS = frozenset(
    "after all and before from more most or out over some to until up was were will".split()
)


def is_revised(olds: Sequence[Side], new: Side) -> bool:
    """Whether `new` may say something that the entries which it continues did not. In doubt, it does."""
    titles = dict.fromkeys(title for old in olds if _brings_its_heading(new, old) for title in old.section[-1:])
    was, now = read("; ".join([*(old.text for old in olds), *titles])), read(new.text)
    if is_summary(was, now):
        if revision(was, now) and (_has_replaced_a_figure(was, now) or was.figures >= now.figures):
            return True
        return has_new_clause(was, now, olds, _SUMMARY_CLAUSE)
    if revision(was, now) or _has_another_date_as_value(was, now):
        return True
    if len(olds) > 1 and 2 * len(now.words) <= len(was.words) and 2 * len(now.words - was.words) < len(now.words):
        return False  # a digest chooses its own words
    if _has_swapped_a_word(was, now) and not is_only_shortened(was, now):
        return True
    return has_new_clause(was, now, olds, 1)


def takes_back(before: Side, revised: Side, new: Side) -> bool:
    """Return whether `revised` only added to `before`, and `new` has dropped all of that again."""
    was, then, now = read(before.text), read(revised.text), read(new.text)
    added = then.terms - was.terms
    if not added or not added.isdisjoint(now.terms) or not was.signs == then.signs == now.signs:
        return False
    has_stood_throughout = was.terms & now.terms <= then.terms
    is_reversal = flips_polarity(then.claim, now.claim)
    return has_stood_throughout and not is_reversal and not is_revised([before], new)


def _brings_its_heading(new: Side, old: Side) -> bool:
    """Return whether `new` has left the heading of `old`, and names it, or takes a new label from it."""
    if names_heading(new, old):
        return True
    if not old.section or old.section == new.section:
        return False
    label = read(read(new.text).key).words - read(old.text).words
    return bool(label) and label <= read(old.section[-1]).words


def _has_another_date_as_value(was: EntryIdentity, now: EntryIdentity) -> bool:
    """Return whether it is a field such as "Last run: 2026-03-01", whose date is all that it says, and changed."""
    if not now.dates or len(now.claim) > _LONGEST_FIELD or not _EMPTY_FIELD.fullmatch(now.claim):
        return False
    return not _moments(now) <= _moments(was)


def _moments(reading: EntryIdentity) -> set[str]:
    """Return its days, however they are spelled, and its times of day."""
    days = {str(found.value or found.text) for found in reading.dates}
    return days | {clock for found in reading.dates for clock in _CLOCK.findall(found.text)}


def _has_replaced_a_figure(was: EntryIdentity, now: EntryIdentity) -> bool:
    """A summary counts and rounds for itself, so a figure is news only in the place of the one that stood there."""
    before, after = _figures_by_neighbour(was), _figures_by_neighbour(now)
    return any(len(before[place]) == 1 and before[place].isdisjoint(figures) for place, figures in after.items())


def _figures_by_neighbour(reading: EntryIdentity) -> dict[tuple[str, str], set[str]]:
    found = defaultdict(set)
    for one, other in pairwise(reading.tokens):
        if one[0].isdigit() != other[0].isdigit():
            place, figure = (("", other), one) if one[0].isdigit() else ((one, ""), other)
            found[place].add(figure)
    return found


def _has_swapped_a_word(was: EntryIdentity, now: EntryIdentity) -> bool:
    """Whether a word or a day went, and another came. To tell a synonym from an opposite would be a guess."""
    before, after = _content(was), _content(now)
    if _has_one_beyond(before, after) and _has_one_beyond(after, before):
        return True
    if len(was.tokens) != len(now.tokens):
        return False
    changed = {at: {*pair} for at, pair in enumerate(zip(was.tokens, now.tokens, strict=True)) if pair[0] != pair[1]}
    if len(changed) == 2 and max(changed) - min(changed) > 1:  # two that trade places, as in "Ann owes Raj"
        return changed[min(changed)] == changed[max(changed)]
    if len(changed) != 1:
        return False
    pair = changed[min(changed)]
    if pair & STOP_WORDS:
        return pair <= _TELLING_STOP_WORDS
    one, other = map(stem, pair)  # each may also stand elsewhere in the entry
    return one != other and one.isalpha() and other.isalpha() and not _is_one_word(one, other)


def _has_one_beyond(words: set[str], others: set[str]) -> bool:
    fresh = others - words
    return any(not any(_is_one_word(word, other) for other in fresh) for word in words - others)


def _is_one_word(one: str, other: str) -> bool:
    """Whether one only has another ending, as "deployment" has, or two letters that a typist swapped or dropped."""
    short, long = sorted((one, other), key=len)
    if len(short) < _SURE_LETTERS or not long.isalpha() or short[0] != long[0]:
        return False
    is_one_short = any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
    return long.startswith(short) or is_one_short or sorted(short) == sorted(long)


def _content(reading: EntryIdentity) -> set[str]:
    """Its words, and the days that it speaks of as against the one on which it was written."""
    stamp = dates.leading(reading.marks.claim) or (reading.marks.stamp() if reading.day[:4].isdigit() else None)
    days = {str(found.value or found.text) for found in reading.dates if not stamp or found.text != stamp.text}
    return days | {unit for word in reading.words for unit in (word if is_unspaced(word[0]) else (word,))}
