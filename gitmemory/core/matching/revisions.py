"""Decide whether a rewrite changed what a belief says. If it did, the belief's `since` date moves to that commit.

This builds on `substance.py`, which the rules use and which reports only clear changes. Here a doubtful change counts
too, such as one word that is replaced by another.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from gitmemory.core.matching.analysis import AnalyzedText, analyze
from gitmemory.core.matching.damage import repair_encoding
from gitmemory.core.matching.entries import LocatedEntry
from gitmemory.core.matching.lookalikes import split_unspaced_words
from gitmemory.core.matching.shortening import has_new_clause, is_only_shortened
from gitmemory.core.matching.subjects import names_heading_of
from gitmemory.core.matching.substance import has_changed_meaning, is_summary
from gitmemory.core.text import dates
from gitmemory.core.text.caveats import flips_polarity
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import STOP_WORDS, stem, strip_formatting

_MIN_LETTERS_FOR_VARIANT = 6  # shorter words that are spelled almost alike are often different words
_MIN_NEW_CLAUSE_WORDS_IN_SUMMARY = 3  # fewer may just be the summary's own choice of words
_MAX_DATE_FIELD_CHARS = 80
_MEANINGFUL_STOP_WORDS = frozenset(
    "after all and before from more most or out over some to until up was were will".split()
)

# A short key that has no value once its date is taken out: "**Last updated:** " or "Checked:  UTC"
_EMPTY_FIELD = regex(r"[\W_]*[^\W\d_]+(?:[ _][^\W\d_]+){0,2}[*_]*[:：][\W_]*(?:[A-Z]{3,4}[\W_]*)?")
# "17:05"
_TIME_OF_DAY = regex(r"\d\d?:\d\d")


def is_revised(olds: Sequence[LocatedEntry], new: LocatedEntry) -> bool:
    """Return whether `new` may say something that the entries it was written from did not. In doubt, return True."""
    old_text = _combine_sources(olds, new)
    before = analyze(repair_encoding(old_text))
    after = analyze(repair_encoding(new.text))

    was_garbled = (before.text, after.text) != (old_text, new.text)
    if was_garbled and strip_formatting(before.text) == strip_formatting(after.text):
        return False  # a repair cannot bring back every space

    if is_summary(before, after):
        if has_changed_meaning(before, after) and (
            _has_replaced_a_figure(before, after) or after.figures <= before.figures
        ):
            return True
        return has_new_clause(before, after, olds, min_words=_MIN_NEW_CLAUSE_WORDS_IN_SUMMARY)

    if has_changed_meaning(before, after) or _is_updated_date_field(before, after):
        return True
    if len(olds) > 1 and _is_digest(before, after):
        return False  # a digest chooses its own words
    if _has_replaced_a_word(before, after) and not is_only_shortened(before, after):
        return True
    return has_new_clause(before, after, olds, min_words=1)


def undoes_addition(original: LocatedEntry, extended: LocatedEntry, new: LocatedEntry) -> bool:
    """Return whether `extended` only added something to `original`, and `new` drops all of that again."""
    first = analyze(original.text)
    second = analyze(extended.text)
    third = analyze(new.text)

    added_terms = second.terms - first.terms
    if not added_terms or not added_terms.isdisjoint(third.terms):
        return False
    if not (first.signs == second.signs == third.signs):
        return False
    kept_terms = first.terms & third.terms
    if not kept_terms <= second.terms:  # some were missing in between
        return False
    return not flips_polarity(second.claim, third.claim) and not is_revised([original], new)


def _combine_sources(olds: Sequence[LocatedEntry], new: LocatedEntry) -> str:
    """Return the old entries as one text, followed by those of their headings that `new` has taken words from."""
    headings: list[str] = []
    for old in olds:
        if _includes_heading_of(new, old) and old.section[-1] not in headings:
            headings.append(old.section[-1])
    texts = [old.text for old in olds]
    return "; ".join(texts + headings)


def _includes_heading_of(new: LocatedEntry, old: LocatedEntry) -> bool:
    """Return whether `new` has moved away from the heading of `old`, and names it or takes a new key from it."""
    if not old.section or old.section == new.section:
        return False
    if names_heading_of(new, old):
        return True
    key = analyze(new.text).key
    new_key_words = analyze(key).words - analyze(old.text).words
    return bool(new_key_words) and new_key_words <= analyze(old.section[-1]).words


def _is_digest(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether the new text is at most half as long, and most of its words are old ones."""
    new_words = after.words - before.words
    return len(after.words) <= len(before.words) / 2 and len(new_words) < len(after.words) / 2


def _is_updated_date_field(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether the entry is a field such as "Last run: 2026-03-01", and its date or time changed."""
    if not after.dates or len(after.claim) > _MAX_DATE_FIELD_CHARS or not _EMPTY_FIELD.fullmatch(after.claim):
        return False
    return bool(_days_and_times(after) - _days_and_times(before))


def _days_and_times(entry: AnalyzedText) -> set[str]:
    """Return the days in the entry, each in one spelling, and its times of day."""
    days_and_times = set()
    for mention in entry.dates:
        days_and_times.add(str(mention.value or mention.text))
        days_and_times.update(_TIME_OF_DAY.findall(mention.text))
    return days_and_times


def _has_replaced_a_figure(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether a new figure is next to the same word as an old one was, like "4 sales" and "6 sales".

    A summary does its own counting and rounding, so a new figure anywhere else says nothing new.
    """
    old_figures_by_neighbour = _group_figures_by_neighbour(before)
    for neighbour, new_figures in _group_figures_by_neighbour(after).items():
        old_figures = old_figures_by_neighbour[neighbour]
        if len(old_figures) == 1 and old_figures.isdisjoint(new_figures):
            return True
    return False


def _group_figures_by_neighbour(entry: AnalyzedText) -> dict[tuple[str, str], set[str]]:
    """Return the figures that are next to each word. A key is ("before", word) or ("after", word)."""
    figures = defaultdict(set)
    for left, right in pairwise(entry.tokens):
        is_left_figure = left[0].isdigit()
        is_right_figure = right[0].isdigit()
        if is_left_figure and not is_right_figure:
            figures["before", right].add(left)
        elif is_right_figure and not is_left_figure:
            figures["after", left].add(right)
    return figures


def _has_replaced_a_word(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Return whether a word or a date was replaced by another.

    A synonym counts too, since telling it from an opposite would be a guess.
    """
    old_words = _words_and_mentioned_days(before)
    new_words = _words_and_mentioned_days(after)
    lost = old_words - new_words
    gained = new_words - old_words
    if _has_word_without_variant(lost, gained) and _has_word_without_variant(gained, lost):
        return True
    return len(before.tokens) == len(after.tokens) and _has_replaced_a_word_in_place(before, after)


def _has_replaced_a_word_in_place(before: AnalyzedText, after: AnalyzedText) -> bool:
    """Compare two texts of the same length word by word, to find changes that their sets of words do not show."""
    changes = {}
    for position, (old_token, new_token) in enumerate(zip(before.tokens, after.tokens, strict=True)):
        if old_token != new_token:
            changes[position] = {old_token, new_token}

    if len(changes) == 2:  # two words may have traded places, as in "Ann owes Raj" and "Raj owes Ann"
        first, second = changes
        are_adjacent = second == first + 1
        return not are_adjacent and changes[first] == changes[second]
    if len(changes) != 1:
        return False

    (changed_words,) = changes.values()
    if changed_words & STOP_WORDS:
        return changed_words <= _MEANINGFUL_STOP_WORDS
    # The sets of words miss this change if either word also occurs elsewhere in the entry.
    first_stem, second_stem = (stem(word) for word in changed_words)
    are_words = first_stem.isalpha() and second_stem.isalpha()
    return are_words and first_stem != second_stem and not _are_variants(first_stem, second_stem)


def _has_word_without_variant(words: set[str], candidates: set[str]) -> bool:
    """Return whether any of the words has no spelling variant among the candidates."""
    for word in words:
        has_variant = any(_are_variants(word, candidate) for candidate in candidates)
        if not has_variant:
            return True
    return False


def _are_variants(first: str, second: str) -> bool:
    """Return whether two words differ only by an ending ("deploy", "deployment"), or by a dropped or swapped letter."""
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) < _MIN_LETTERS_FOR_VARIANT or not longer.isalpha() or shorter[0] != longer[0]:
        return False
    has_dropped_letter = any(longer[:index] + longer[index + 1 :] == shorter for index in range(len(longer)))
    has_swapped_letters = sorted(shorter) == sorted(longer)
    return longer.startswith(shorter) or has_dropped_letter or has_swapped_letters


def _words_and_mentioned_days(entry: AnalyzedText) -> set[str]:
    """Return the entry's words and the days that it mentions, except the day on which it was written."""
    written_on = dates.find_leading_date(entry.marks.claim)
    if not written_on and entry.day[:4].isdigit():  # its own date starts with a year
        written_on = entry.marks.written_date()

    words_and_days = split_unspaced_words(entry.words)
    for mention in entry.dates:
        if not written_on or mention.text != written_on.text:
            words_and_days.add(str(mention.value or mention.text))
    return words_and_days
