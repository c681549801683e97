"""What an entry is about, apart from what it says: its topic, its label, and the occasion that it reports on."""

from __future__ import annotations

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from gitmemory.core.markdown.labels import labels_in, without_labels
from gitmemory.core.matching.matcher import Side, day_above, day_of, same_subject
from gitmemory.core.matching.reading import read
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import STOP_WORDS, stem

_LEAD_CHARS = 60  # a number further in is mentioned, and is not what the entry is about
_OPENING_WORDS = 2
_LEAD = regex(r"[^\w#]*((?:[^:：|(（—;；,，.。\n]|\.(?! ))*)")
_DIGIT = regex(r"\d")
_COUNT = regex(r"[^\W\d_]+ \d+ (?!(?:to|à) \d)[^\W\d_]")  # "Stock 40 notebooks" counts them, and names none
_RANK = regex(r"\w\d")  # such as P0, which passes from one task to the next
_NUMBERED = regex(
    r"""(?x)
    (?: (?:^|[(,—–]\ ?) \W{0,4} (?P<opener>[^\W\d_]{2,12}[ -]?|[^\W\d_](?=\d\d))  # Run 31, S12; but P0 is a rank
      | (?: \b(?P<noun>[^\W\d_]{1,12})\ ? )? (?:\#|\bn°\ ?)  # Fixed PR #4
      | 第\ ? )
    (?P<first>\d{1,6})
    (?: \ ?(?:[-–~→]|\.\.|to|à|至|到)\ ?(?:[^\W\d_]{1,12}[ -]?)?\#? (?P<last>\d{1,6}) )?
    (?![a-zA-Z\d%]|[.,/]\d)"""
)


class Numbered(NamedTuple):
    """Such as "Run 31" or "Sessions #25-35"."""

    noun: str
    first: int
    last: int

    def is_like(self, other: Numbered) -> bool:
        """Whether they count the same things. A noun may be cut short, or left out."""
        return self.noun.startswith(other.noun) or other.noun.startswith(self.noun)

    def holds(self, other: Numbered) -> bool:
        return self.is_like(other) and self.first <= other.first and other.last <= self.last


@lru_cache(maxsize=8192)
def lead(text: str) -> str:
    """What stands before the first colon, bracket, cell or stop, dates aside."""
    match = _LEAD.match(read(text).claim)
    return " ".join(match[1].split())[:_LEAD_CHARS] if match else ""


@lru_cache(maxsize=8192)
def numbered(text: str) -> tuple[Numbered, ...]:
    """The numbered things that an entry is about."""
    return () if _COUNT.match(lead(text)) else _numbered_in(lead(text))


@lru_cache(maxsize=1024)
def numbered_above(section: tuple[str, ...]) -> tuple[Numbered, ...]:
    """The numbered things in the nearest heading that has any."""
    return next(filter(None, (_numbered_in(" ".join(read(title).claim.split())) for title in reversed(section))), ())


def innermost(section: tuple[str, ...]) -> tuple[str, ...]:
    """Return the nearest heading, and the labels under it."""
    return without_labels(section)[-1:] + labels_in(section)


def is_a_report(section: tuple[str, ...]) -> bool:
    """Return whether the nearest heading or label names a day or a run."""
    return bool(day_above(section[-1:]) or numbered_above(section[-1:]))


def share_a_topic(one: Side, other: Side) -> bool:
    """A heading may gain or lose words, as "Hypotheses" does to become "Open hypotheses"."""
    words, others = _topic_words(one.section), _topic_words(other.section)
    return one.path == other.path and (
        words == others or (bool(words and others) and (words < others or others < words))
    )


def share_a_subject(old: Side, new: Side) -> bool:
    """Whether they have one label, link or number."""
    has_same_number = any(one.holds(other) for one in numbered(new.text) for other in numbered(old.text))
    return has_same_number or (same_subject(read(old.text), read(new.text)) and not _RANK.fullmatch(read(new.text).key))


def open_alike(old: Side, new: Side) -> bool:
    """Most entries name their subject in their first words, whether or not a colon or a cell sets it off."""
    return _opening(old.text) == _opening(new.text) != ()


def names_heading(entry: Side, under: Side) -> bool:
    """Whether `entry` opens with the subject of the other's heading, as a section's summary or row does."""
    if not under.section or entry.section == under.section:
        return False
    if above := numbered_above(under.section):
        return any(own.holds(each) for own in numbered(entry.text) for each in above)
    title = read(under.section[-1])
    if not title.words:
        return bool(title.day) and title.day == read(entry.text).day
    words = read(lead(entry.text)).words
    return title.words <= words and 2 * len(title.words) >= len(words)


def differ_in_occasion(old: Side, new: Side) -> bool:
    """Whether they report on different runs, issues or the like, by their own numbers or by their headings'."""
    ones, others = numbered(old.text), numbered(new.text)
    if _differ(ones, others):
        return True
    return old.section != new.section and _differ(
        ones + numbered_above(old.section), others + numbered_above(new.section)
    )


def are_under_other_occasions(old: Side, new: Side) -> bool:
    """Return whether their headings name different runs or days."""
    if _differ(numbered_above(old.section), numbered_above(new.section)):
        return True
    before, after = day_above(old.section), day_above(new.section)
    return bool(before and after) and before != after


def are_apart(old: Side, new: Side) -> bool:
    """Whether their days, occasions, links or labels say that they are about different things."""
    was, now = read(old.text), read(new.text)
    return bool(
        (_is_diary(old) and _is_diary(new) and day_of(old) != day_of(new))
        or (was.link and now.link and was.link != now.link)
        or have_other_labels(old, new)
        or differ_in_occasion(old, new)
    )


def have_other_labels(old: Side, new: Side) -> bool:
    """Return whether each has a label, and no term of it is anywhere in the other."""
    was, now = read(old.text), read(new.text)
    if not was.key or not now.key:
        return False
    return read(was.key).terms.isdisjoint(now.terms) and read(now.key).terms.isdisjoint(was.terms)


def _numbered_in(text: str) -> tuple[Numbered, ...]:
    found = []
    if _DIGIT.search(text):
        for match in _NUMBERED.finditer(text):
            noun, first = (match["opener"] or match["noun"] or "").strip(" -").lower(), int(match["first"])
            found.append(Numbered("" if "第" in noun else stem(noun), first, max(first, int(match["last"] or 0))))
    return tuple(found)


def _differ(ones: tuple[Numbered, ...], others: tuple[Numbered, ...]) -> bool:
    alike = [(one, other) for one in ones for other in others if one.is_like(other)]
    return bool(alike) and all(one.last < other.first or other.last < one.first for one, other in alike)


@lru_cache(maxsize=1024)
def _topic_words(section: tuple[str, ...]) -> frozenset[str]:
    """The words of the nearest heading that is more than a date. A label, such as "Results:", names no topic."""
    titles = reversed(without_labels(section))
    return next(filter(None, (read(title).words for title in titles)), frozenset())


def _opening(text: str) -> tuple[str, ...]:
    words = (stem(word) for word in read(text).tokens if word not in STOP_WORDS and not word[0].isdigit())
    return tuple(islice(words, _OPENING_WORDS))


def _is_diary(side: Side) -> bool:
    """Whether its date says which day it reports on. One in mid-sentence may only say when a value was read."""
    if not read(side.text).day:
        return bool(day_of(side))
    return side.text.startswith("| ") or bool(dates.leading(side.text))
