"""Compare what two entries are about, regardless of what they say about it.

- The topic of an entry is its nearest heading.
- Its subject is its key ("Sales" in "Sales: 6"), its link or its number.
- Its occasion is the numbered run, issue or step that it reports on, such as "Run 31".
- A label is a line that introduces a list. It counts as one more heading in an entry's section.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from gitmemory.core.markdown.labels import labels_in, without_labels
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.entries import LocatedEntry, Section, day_in_headings, day_of, have_same_key_or_link
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import STOP_WORDS, stem

_MAX_LEAD_CHARS = 60  # a number further into the text is only mentioned, and is not what the entry is about
_OPENING_WORD_COUNT = 2
_CHINESE_ORDINAL_PREFIX = "第"

# "Run 31" in "Run 31: all checks passed"
_LEAD = regex(r"[^\w#]*((?:[^:：|(（—;；,，.。\n]|\.(?! ))*)")
_DIGIT = regex(r"\d")
# "Stock 40 notebooks", where the number is a quantity and does not name anything
_QUANTITY = regex(r"[^\W\d_]+ \d+ (?!(?:to|à) \d)[^\W\d_]")
# "P0", a priority that passes from one task to the next
_PRIORITY = regex(r"\w\d")
# "Run 31", "Fixed PR #4" or "Sessions 25-35"
_OCCASION = regex(
    r"""(?x)
    (?: (?:^|[(,—–]\ ?) \W{0,4} (?P<opener>[^\W\d_]{2,12}[ -]?|[^\W\d_](?=\d\d))  # Run 31 or S12, but not P0
      | (?: \b(?P<noun>[^\W\d_]{1,12})\ ? )? (?:\#|\bn°\ ?)  # Fixed PR #4
      | 第\ ? )
    (?P<first>\d{1,6})
    (?: \ ?(?:[-–~→]|\.\.|to|à|至|到)\ ?(?:[^\W\d_]{1,12}[ -]?)?\#? (?P<last>\d{1,6}) )?  # the end of a range
    (?![a-zA-Z\d%]|[.,/]\d)"""
)


class Occasion(NamedTuple):
    """A numbered thing such as "Run 31", or a range of them such as "Sessions #25-35"."""

    noun: str
    first: int
    last: int  # equal to `first` for a single one

    def has_same_noun(self, other: Occasion) -> bool:
        """Return whether both number the same kind of thing. Either noun may be abbreviated or empty."""
        return self.noun.startswith(other.noun) or other.noun.startswith(self.noun)

    def contains(self, other: Occasion) -> bool:
        return self.has_same_noun(other) and self.first <= other.first and other.last <= self.last

    def overlaps(self, other: Occasion) -> bool:
        return self.first <= other.last and other.first <= self.last


@lru_cache(maxsize=8192)
def lead_of(text: str) -> str:
    """Return the start of an entry, up to the first punctuation mark or table cell, and without dates."""
    match = _LEAD.match(analyze(text).claim)
    if not match:
        return ""
    return " ".join(match[1].split())[:_MAX_LEAD_CHARS]


@lru_cache(maxsize=8192)
def occasions_of(text: str) -> tuple[Occasion, ...]:
    """Return the occasions that are named at the start of an entry."""
    lead = lead_of(text)
    if _QUANTITY.match(lead):
        return ()
    return _parse_occasions(lead)


@lru_cache(maxsize=1024)
def _occasions_in_headings(section: Section) -> tuple[Occasion, ...]:
    """Return the occasions in the innermost heading that names any."""
    for heading in reversed(section):
        occasions = _parse_occasions(" ".join(analyze(heading).claim.split()))
        if occasions:
            return occasions
    return ()


def _parse_occasions(text: str) -> tuple[Occasion, ...]:
    if not _DIGIT.search(text):
        return ()
    occasions = []
    for match in _OCCASION.finditer(text):
        word = (match["opener"] or match["noun"] or "").strip(" -").lower()
        noun = "" if _CHINESE_ORDINAL_PREFIX in word else stem(word)
        first = int(match["first"])
        last = max(first, int(match["last"] or 0))
        occasions.append(Occasion(noun, first, last))
    return tuple(occasions)


def contains_any_occasion(ranges: tuple[Occasion, ...], occasions: tuple[Occasion, ...]) -> bool:
    """Return whether any of the ranges contains any of the occasions."""
    for occasion_range in ranges:
        for occasion in occasions:
            if occasion_range.contains(occasion):
                return True
    return False


def innermost_headings(section: Section) -> Section:
    """Return the innermost heading, followed by the labels under it."""
    return without_labels(section)[-1:] + labels_in(section)


def is_report_section(section: Section) -> bool:
    """Return whether the innermost heading or label names a day or a run."""
    innermost = section[-1:]
    return bool(day_in_headings(innermost) or _occasions_in_headings(innermost))


def share_a_topic(first: LocatedEntry, second: LocatedEntry) -> bool:
    """Return whether the entries are in one file and under the same heading.

    One heading may have extra words, so "Hypotheses" and "Open hypotheses" are the same topic.
    """
    if first.path != second.path:
        return False
    first_words = _topic_words(first.section)
    second_words = _topic_words(second.section)
    if not first_words or not second_words:
        return first_words == second_words
    return first_words <= second_words or second_words <= first_words


def share_a_subject(old: LocatedEntry, new: LocatedEntry) -> bool:
    """Return whether the entries have the same number, key or link."""
    if contains_any_occasion(occasions_of(new.text), occasions_of(old.text)):
        return True
    after = analyze(new.text)
    return have_same_key_or_link(analyze(old.text), after) and not _PRIORITY.fullmatch(after.key)


def have_same_opening(old: LocatedEntry, new: LocatedEntry) -> bool:
    """Return whether the entries start with the same words. Most entries name their subject there, even with no key."""
    opening = _opening_words(old.text)
    return bool(opening) and opening == _opening_words(new.text)


def names_heading_of(summary: LocatedEntry, entry: LocatedEntry) -> bool:
    """Return whether `summary` starts by naming the heading that `entry` is under.

    For example, "Bank: opened in May" names the heading "## Bank".
    """
    if not entry.section or summary.section == entry.section:
        return False

    heading_occasions = _occasions_in_headings(entry.section)
    if heading_occasions:
        return contains_any_occasion(occasions_of(summary.text), heading_occasions)

    heading = analyze(entry.section[-1])
    if not heading.words:
        return bool(heading.day) and heading.day == analyze(summary.text).day

    lead_words = analyze(lead_of(summary.text)).words
    return heading.words <= lead_words and len(heading.words) >= len(lead_words) / 2


def have_different_occasions(old: LocatedEntry, new: LocatedEntry) -> bool:
    """Return whether the entries report on different runs or issues, going by the numbers in them or their headings."""
    old_occasions = occasions_of(old.text)
    new_occasions = occasions_of(new.text)
    if _are_disjoint(old_occasions, new_occasions):
        return True
    if old.section == new.section:
        return False
    old_occasions += _occasions_in_headings(old.section)
    new_occasions += _occasions_in_headings(new.section)
    return _are_disjoint(old_occasions, new_occasions)


def are_in_different_reports(old: LocatedEntry, new: LocatedEntry) -> bool:
    """Return whether the headings of the two entries name different runs or days."""
    if _are_disjoint(_occasions_in_headings(old.section), _occasions_in_headings(new.section)):
        return True
    old_day = day_in_headings(old.section)
    new_day = day_in_headings(new.section)
    return bool(old_day and new_day) and old_day != new_day


def are_about_different_things(old: LocatedEntry, new: LocatedEntry) -> bool:
    """Return whether the entries' days, links, keys or occasions show that they are unrelated."""
    if _is_diary_entry(old) and _is_diary_entry(new) and day_of(old) != day_of(new):
        return True
    old_link = analyze(old.text).link
    new_link = analyze(new.text).link
    if old_link and new_link and old_link != new_link:
        return True
    return have_unrelated_keys(old, new) or have_different_occasions(old, new)


def have_unrelated_keys(old: LocatedEntry, new: LocatedEntry) -> bool:
    """Return whether both entries have a key, and neither entry mentions any part of the other's key."""
    before = analyze(old.text)
    after = analyze(new.text)
    if not before.key or not after.key:
        return False
    return analyze(before.key).terms.isdisjoint(after.terms) and analyze(after.key).terms.isdisjoint(before.terms)


def _are_disjoint(old_occasions: tuple[Occasion, ...], new_occasions: tuple[Occasion, ...]) -> bool:
    """Return whether both sides number the same kind of thing, and have no number of that kind in common."""
    are_comparable = False
    for old in old_occasions:
        for new in new_occasions:
            if old.has_same_noun(new):
                if old.overlaps(new):
                    return False
                are_comparable = True
    return are_comparable


@lru_cache(maxsize=1024)
def _topic_words(section: Section) -> frozenset[str]:
    """Return the words of the innermost heading that is more than a date. A label, like "Results:", does not count."""
    for heading in reversed(without_labels(section)):
        words = analyze(heading).words
        if words:
            return words
    return frozenset()


def _opening_words(text: str) -> tuple[str, ...]:
    words = (stem(word) for word in analyze(text).tokens if word not in STOP_WORDS and not word[0].isdigit())
    return tuple(islice(words, _OPENING_WORD_COUNT))


def _is_diary_entry(entry: LocatedEntry) -> bool:
    """Return whether the entry has a date that says which day it reports on.

    A date in mid-sentence does not count, since it may only say when a value was read.
    """
    if not analyze(entry.text).day:
        return bool(day_in_headings(entry.section))
    is_table_row = entry.text.startswith("| ")
    return is_table_row or bool(dates.find_leading_date(entry.text))
