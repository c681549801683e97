"""The pairs of live entries that surely contradict or repeat each other. For all else there is `near.py`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.context import Context, contexts_in
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import label_kind
from gitmemory.core.matching.near import Neighbours, words_of
from gitmemory.core.matching.reading import THOUSANDS, read
from gitmemory.core.matching.subjects import numbered
from gitmemory.core.text import dates
from gitmemory.core.text.caveats import is_negated
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import STOP_WORDS, one_line, shorten, stem, tokens

Kind = Literal["conflict", "duplicate"]

_COMPARED = 8  # of an entry's nearest
_LEAST_LIKENESS = 0.1  # two short values with only their label in common have more
_VALUE_WORDS = 5  # after a label; with more, the label may be a sort of remark, as "Tip" is
_COPIED = 0.8  # of the longer entry's words
_STATEMENT_WORDS = 3  # in fewer, a bare number may well be a name, as in "Fixed bug 12"
_TELLING_WORDS = 6  # so many are a copy under any heading
_LONGEST_QUOTE = 60  # characters


class Filed(NamedTuple):
    """An entry with its file, and with what it is filed under."""

    path: str
    entry: Entry
    context: Context

    def shares_context(self, other: Filed) -> bool:
        return self.context == other.context and (self.path == other.path or not self.context.titles)


class Clash(NamedTuple):
    kind: Kind
    why: str = ""  # of a conflict, such as: "$9" against "$12"


class _Claim(NamedTuple):
    """What an entry says, without the day on which it was written and without its sources."""

    text: str
    label: tuple[str, ...]  # empty unless a short value follows it
    value: str
    frame: tuple[str, ...]  # its words, with "#" for each figure
    words: tuple[str, ...]  # those that are no stop words or figures
    figures: tuple[str, ...]  # and dates, in order


def filed(memory: Mapping[str, Document]) -> list[Filed]:
    """The entries that state something."""
    return [
        Filed(path, entry, context)
        for path, document in memory.items()
        for entry, context in contexts_in(document).items()
        if not entry.marks.is_filler
    ]


def clashes(entries: Sequence[Filed], asked: Iterable[int]) -> dict[tuple[Filed, Filed], Clash]:
    """The pairs that the entries with these numbers are in. Each is in the order of `entries`."""
    neighbours, found = Neighbours(each.entry.text for each in entries), {}
    for at in asked:
        others = {other: entries[other] for other in neighbours.ranked(at, _LEAST_LIKENESS)[:_COMPARED]}
        for other in _without_patterns(entries[at], others):
            first, second = sorted((at, other))
            if clash := clash_between(entries[first], entries[second]):
                found[first, second] = clash
    return {(entries[first], entries[second]): found[first, second] for first, second in sorted(found)}


def clash_between(one: Filed, other: Filed) -> Clash | None:
    if not _may_clash(one.entry, other.entry) or not (_is_asserted(one.entry) and _is_asserted(other.entry)):
        return None
    if _is_copy(one, other):
        return Clash("duplicate")
    are_standing = "log" not in (one.entry.marks.standing, other.entry.marks.standing)  # a log's readings are a series
    values = _two_values(one.entry, other.entry) if are_standing and one.shares_context(other) else None
    if not values:
        return None
    if any(redact(each.entry.text) != each.entry.text for each in (one, other)):  # alone, it would not be masked
        return Clash("conflict", "they differ on one thing")
    return Clash("conflict", " against ".join(f'"{shorten(value, _LONGEST_QUOTE)}"' for value in values))


def _without_patterns(one: Filed, others: Mapping[int, Filed]) -> Iterator[int]:
    """What stands three times is a list of things, such as "Customer: Ann", or a form. A labelled figure is neither."""
    found = {at: clash.kind for at, other in others.items() if (clash := clash_between(one, other))}
    claim = _claim(one.entry.text) if found else None
    is_list = [*found.values()].count("conflict") > 1 and not (claim and claim.label and claim.figures)
    is_form = len({others[at].context for at in found if not one.shares_context(others[at])}) > 1
    for at, kind in found.items():
        if not (is_list if kind == "conflict" else is_form):
            yield at


def _may_clash(one: Entry, other: Entry) -> bool:
    """A quick test, which spares most neighbours the reading: they have most words in common, or a label."""
    ours, theirs = ({word for word in words_of(entry.text) if not word[0].isdigit()} for entry in (one, other))
    if len(ours & theirs) >= _COPIED * min(len(ours), len(theirs)):
        return True
    return bool(one.marks.key) and words_of(one.marks.key) == words_of(other.marks.key)


def _is_asserted(entry: Entry) -> bool:
    return not entry.marks.is_killed and "~~" not in entry.text


def _is_copy(one: Filed, other: Filed) -> bool:
    """Whether one is the other with a few words left out. In a log, the same thing can happen on two days."""
    short, long = sorted((_claim(each.entry.text) for each in (one, other)), key=lambda claim: len(claim.words))
    rest = iter(long.words)
    if len(short.words) < _COPIED * len(long.words) or not all(word in rest for word in short.words):
        return False
    if short.figures != long.figures or is_negated(short.text) != is_negated(long.text):
        return False
    ours, theirs = one.entry.marks, other.entry.marks
    is_routine = all(marks.standing == "log" and marks.kind in ("", "log") for marks in (ours, theirs))
    if (is_routine and ours.moment != theirs.moment) or read(short.text).signs != read(long.text).signs:
        return False
    return bool(short.words) and (one.shares_context(other) or len(short.words) >= _TELLING_WORDS)


def _two_values(one: Entry, other: Entry) -> tuple[str, str] | None:
    """What two entries say of one label, or two that differ in nothing but a figure."""
    ours, theirs = _claim(one.text), _claim(other.text)
    if ours.label and ours.label == theirs.label:
        return (ours.value, theirs.value) if _is_another_value(ours, theirs) else None
    if ours.frame != theirs.frame or ours.figures == theirs.figures or "row" in (one.shape, other.shape):
        return None
    names = ours.frame[: max(2, len(ours.frame) - 2)]  # a bare figure before the end names a thing, as "Order 12" does
    is_value = "#" not in names and (len(ours.words) >= _STATEMENT_WORDS or "is" in ours.frame)
    is_of_one_thing = numbered(one.text) == numbered(other.text) and "#" not in ours.text
    if is_of_one_thing and (is_value or (one.marks.figures and other.marks.figures)):
        return ours.text, theirs.text
    return None


def _is_another_value(ours: _Claim, theirs: _Claim) -> bool:
    """Not if one only says more, or if a remark in brackets may tell the two apart."""
    if ours.frame == theirs.frame:
        return ours.figures != theirs.figures
    first, second = (read(claim.value).terms | {*claim.figures} for claim in (ours, theirs))
    return bool(first - second and second - first) and not ("(" in ours.value and "(" in theirs.value)


@lru_cache(maxsize=8192)
def _claim(whole: str) -> _Claim:
    reading = read(whole)
    text = one_line(dates.without_leading(reading.marks.claim))
    label, value = reading.marks.key, re.split("[:：]", text, maxsplit=1)[-1].strip("*_ .")
    if whole.startswith("| "):
        row = cells(reading.marks.claim)
        value = row[1] if len(row) == 2 and dates.without_leading(row[0]) else ""
    is_value = 0 < len(tokens(value)) <= _VALUE_WORDS and label_kind(label) in ("", "state")
    days = [str(day.value or day.text) for day in dates.mentions(text)]
    return _Claim(
        text,
        tuple(tokens(label)) if is_value else (),
        value,
        tuple("#" if word[0].isdigit() else word for word in reading.tokens),
        tuple(stem(word) for word in reading.tokens if word not in STOP_WORDS and not word[0].isdigit()),
        (*(THOUSANDS.sub("", word) for word in reading.tokens if word[0].isdigit()), *days),
    )
