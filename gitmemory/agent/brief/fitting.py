"""Fitting sections into a number of characters, and saying what was left out."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from gitmemory.core.text.invisible import without_hidden
from gitmemory.core.text.prompts import utf16_length, utf16_start, without_mentions
from gitmemory.core.text.secrets.masking import printable
from gitmemory.core.text.words import counted, shorten

_ROOM_TO_ITEMISE = 1500  # characters; in fewer, naming each cut section would crowd out the rest
_VITAL_SHARE = 0.1  # a section with this share gets its first line, however long that is


class BriefLine(NamedTuple):
    """What is kept or cut as one."""

    text: str
    heading: str = ""  # that it must stand under
    place: int = 0  # among the lines that are kept


class Section(NamedTuple):
    title: str
    lines: Sequence[BriefLine]  # the most needed first
    rank: int  # the lowest is cut last
    share: float  # of the budget, held for it before a lower rank takes more than its own
    more: str = ""  # how to get the rest
    is_whole: bool = False  # it is never cut, and the budget is for the others

    def written(self, count: int) -> str:
        lines, heading = [f"## {self.title}"], ""
        for line in sorted(self.lines[:count], key=attrgetter("place")):
            if line.heading != heading:
                lines.append(f"### {line.heading or 'Other'}")
            lines.append(line.text)
            heading = line.heading
        return "\n".join(lines)


def fit(opening: str, sections: Sequence[Section], closing: str, budget: int) -> tuple[str, dict[str, int]]:
    """The text, and how many lines each section lost."""
    room = budget - len(opening) - len(closing)
    whole = (section for section in sections if section.is_whole and section.lines)
    most = budget + sum(utf16_length(section.written(len(section.lines))) + 2 for section in whole)
    while True:
        counts = _counts(sections, room)
        lost = [
            (section, len(section.lines) - count)
            for section, count in zip(sections, counts, strict=True)
            if count < len(section.lines)
        ]
        parts = [section.written(count) for section, count in zip(sections, counts, strict=True) if count]
        notes = [f"{count} of {section.title.partition(' (')[0]} ({section.more})" for section, count in lost]
        if budget < _ROOM_TO_ITEMISE:
            notes = [f"{counted(sum(count for _, count in lost), 'line')} (raise --max-chars)"]
        text = "\n\n".join([opening, *parts, *([f"Left out: {'; '.join(notes)}."] if lost else []), closing]) + "\n"
        if (size := utf16_length(text)) <= most or room <= 0:
            return utf16_start(text, most), {section.title.partition(" (")[0]: count for section, count in lost}
        room -= size - most


def _counts(sections: Sequence[Section], room: int) -> list[int]:
    counts, left = [len(section.lines) * section.is_whole for section in sections], room
    headings: set[tuple[int, str]] = set()
    for is_shared_out in (True, False):
        for at, section in sorted(enumerate(sections), key=lambda each: each[1].rank):
            allowed = section.share * room if is_shared_out else left
            for line in section.lines[counts[at] :]:
                cost = utf16_length(line.text) + 1 + (0 if counts[at] else len(section.title) + 5)
                cost += len(line.heading) + 5 if line.heading and (at, line.heading) not in headings else 0
                is_owed = is_shared_out and not counts[at] and section.share >= _VITAL_SHARE
                if cost > left or (cost > allowed and not is_owed):
                    break
                counts[at], left, allowed = counts[at] + 1, left - cost, allowed - cost
                headings.add((at, line.heading))
    return counts


def as_text(words: str, limit: int) -> str:
    """On one line, with no secret, and with nothing that a terminal or a client would act on."""
    return without_mentions(without_hidden(printable(shorten(words, limit))))
