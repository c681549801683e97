"""The pairs of live entries that give one label two values, or have the same words. For all else there is `near.py`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.context import Context, contexts_in
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import label_kind
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.reading import THOUSANDS, read
from gitmemory.core.text import dates
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import one_line, shorten, tokens

Kind = Literal["conflict", "duplicate"]

_COMPARED = 8  # of the entries with one's label or words, so that time grows no faster than the file
_VALUE_WORDS = 5  # after a label; with more, the label may be a sort of remark, as "Tip" is
_VALUE_CHARS = 200  # a longer one is not worth cutting into words
_TELLING_WORDS = 6  # so many are a copy under any heading
_LONGEST_QUOTE = 60  # characters
_OPENING = 60  # characters that hold any leading date; to read every date of every entry would slow `blame`
_IGNORED_WORDS = frozenset(("the", "a", "an", "is"))  # a terse entry leaves them out


class Filed(NamedTuple):
    """An entry with its file, and with what it is filed under."""

    path: str
    entry: Entry
    context: Context

    @property
    def scope(self) -> Hashable:
        """Equal for entries under one heading, and for those under headings that name no subject, in any file."""
        if self.context.titles:
            return self.path, self.context
        return self.context


class Clash(NamedTuple):
    kind: Kind
    why: str = ""  # of a conflict, such as: "$9" against "$12"


def filed(memory: Mapping[str, Document]) -> list[Filed]:
    """Return the entries that state something."""
    return [
        Filed(path, entry, context)
        for path, document in memory.items()
        for entry, context in contexts_in(document).items()
        if not entry.marks.is_filler
    ]


def clashes(entries: Sequence[Filed], asked: Iterable[int]) -> dict[tuple[Filed, Filed], Clash]:
    """Return the pairs that the entries with these numbers are in. Each is in the order of `entries`."""
    asked = set(asked)
    found = {}
    for group in _groups(entries):
        for position, number in enumerate(group):
            if number not in asked:
                continue
            for other, clash in _clashes_of(entries, number, _nearest_in(group, position)).items():
                found[min(number, other), max(number, other)] = clash
    return {(entries[first], entries[second]): clash for (first, second), clash in sorted(found.items())}


def clash_between(one: Filed, other: Filed) -> Clash | None:
    """Return how two entries clash, if they do."""
    if _is_withdrawn(one.entry) or _is_withdrawn(other.entry):
        return None
    if _is_copy(one, other):
        return Clash("duplicate")
    if not _gives_two_values(one, other):
        return None
    texts = one.entry.text, other.entry.text
    if any(redact(text) != text for text in texts):  # a secret that is quoted without its label would not be masked
        return Clash("conflict", "they differ on one thing")
    first, second = (shorten(_value(text), _LONGEST_QUOTE) for text in texts)
    return Clash("conflict", f'"{first}" against "{second}"')


def _groups(entries: Sequence[Filed]) -> list[list[int]]:
    """Return the numbers of the entries that share their words, and of those that share a label and a scope."""
    by_words = defaultdict(list)
    by_label = defaultdict(list)
    for number, one in enumerate(entries):
        by_words[_words(one.entry.text)].append(number)
        if label := _label(one.entry.text):
            by_label[label, one.scope].append(number)
    groups = [group for group in by_words.values() if len(group) > 1]
    for group in by_label.values():
        if len(group) > 1:
            groups.append([number for number in group if not _is_of_log(entries[number].entry)])
    return groups


def _nearest_in(group: Sequence[int], position: int) -> list[int]:
    """Return the members of a group that stand around the one at this position."""
    start = max(0, min(position - _COMPARED // 2, len(group) - _COMPARED - 1))
    return [number for number in group[start : start + _COMPARED + 1] if number != group[position]]


def _clashes_of(entries: Sequence[Filed], number: int, others: Iterable[int]) -> dict[int, Clash]:
    """Return one entry's clashes with some others, by their numbers."""
    one = entries[number]
    conflicts, copies = {}, {}
    for other in others:
        clash = clash_between(entries[min(number, other)], entries[max(number, other)])
        if clash and clash.kind == "conflict":
            conflicts[other] = clash
        elif clash:
            copies[other] = clash
    if len(conflicts) > 1 and not _figures(_claim(one.entry.text)):
        conflicts = {}  # a label with three values in words is a list, as of customers
    if len({entries[other].scope for other in copies} - {one.scope}) > 1:
        copies = {}  # a line under three headings is part of a form
    return conflicts | copies


def _is_copy(one: Filed, other: Filed) -> bool:
    words = _words(one.entry.text)
    if words != _words(other.entry.text):
        return False
    if _is_event(one.entry) and _is_event(other.entry) and one.entry.marks.moment != other.entry.marks.moment:
        return False  # the same thing can happen on two days
    ours, theirs = read(one.entry.text), read(other.entry.text)
    if not ours.words or ours.signs != theirs.signs:
        return False
    return one.scope == other.scope or len(ours.words) >= _TELLING_WORDS


def _gives_two_values(one: Filed, other: Filed) -> bool:
    label = _label(one.entry.text)
    if not label or label != _label(other.entry.text) or one.scope != other.scope:
        return False
    if _is_of_log(one.entry) or _is_of_log(other.entry):
        return False  # its readings are a series
    return _is_another_value(_value(one.entry.text), _value(other.entry.text))


def _is_another_value(ours: str, theirs: str) -> bool:
    """Return whether two values differ. They do not if one only says more, or a remark may tell them apart."""
    if _without_figures(ours) == _without_figures(theirs):
        return _figures(ours) != _figures(theirs)
    if "(" in ours and "(" in theirs:
        return False
    first, second = (read(value).terms.union(_figures(value)) for value in (ours, theirs))
    return not (first <= second or second <= first)


def _is_withdrawn(entry: Entry) -> bool:
    return entry.marks.is_killed or "~~" in entry.text


def _is_of_log(entry: Entry) -> bool:
    return entry.marks.standing == "log"


def _is_event(entry: Entry) -> bool:
    """Return whether it is a line of a log, and no lesson or decision."""
    return _is_of_log(entry) and entry.marks.kind in ("", "log")


@lru_cache(maxsize=8192)
def _claim(text: str) -> str:
    """Return an entry's text without the day on which it was written, and without its sources."""
    claim = marks_of(text).claim
    return dates.without_leading(claim[:_OPENING]) + claim[_OPENING:]


@lru_cache(maxsize=8192)
def _words(text: str) -> tuple[str, ...]:
    """Return an entry's words and figures, in order."""
    words = [word for word in tokens(_claim(text)) if word not in _IGNORED_WORDS]
    return tuple([word if word.isalnum() else THOUSANDS.sub("", word) for word in words])


@lru_cache(maxsize=8192)
def _label(text: str) -> tuple[str, ...]:
    """Return the words of an entry's label, if a short value follows it. A kind, such as "Lesson", is no label."""
    value = _value(text)
    if len(value) > _VALUE_CHARS or not 0 < len(tokens(value)) <= _VALUE_WORDS:
        return ()
    label = marks_of(text).key
    if not label and "：" in _claim(text):  # a key is never followed at once by a figure, but here no space is written
        label = _claim(text).partition("：")[0]
    return tuple(tokens(label)) if label_kind(label) in ("", "state") else ()


def _value(text: str) -> str:
    """Return what follows an entry's colon, or the second of a row's two cells; or ""."""
    if text.startswith("| "):
        row = cells(marks_of(text).claim)
        return row[1] if len(row) == 2 and dates.without_leading(row[0]) else ""
    _, *rest = re.split("[:：]", _claim(text), maxsplit=1)
    return one_line(rest[0]).strip("*_ .") if rest else ""


def _figures(text: str) -> list[str]:
    """Return the figures and then the dates in a value or an entry's claim, each in one spelling."""
    reading = read(text)
    numbers = [THOUSANDS.sub("", word) for word in reading.tokens if word[0].isdigit()]
    return numbers + [str(day.value or day.text) for day in reading.dates]


def _without_figures(value: str) -> list[str]:
    return ["#" if word[0].isdigit() else word for word in read(value).tokens]
