"""Fitting sections into a number of characters, and saying what was left out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gitmemory.text.prompts import utf16_length, utf16_start
from gitmemory.text.words import counted

_ROOM_TO_ITEMISE = 1500  # characters; in fewer, naming each cut section would crowd out the rest
_VITAL_SHARE = 0.1  # a section with this share gets its first line, however long that is


class Section(NamedTuple):
    title: str
    lines: Sequence[str]  # the most needed first
    rank: int  # the lowest is cut last
    share: float  # of the budget, held for it before a lower rank takes more than its own
    more: str = ""  # how to get the rest


def fit(opening: str, sections: Sequence[Section], closing: str, budget: int) -> tuple[str, dict[str, int]]:
    """The text, and how many lines each section lost."""
    room = budget - len(opening) - len(closing)
    while True:
        counts = _counts(sections, room)
        lost = [
            (section, len(section.lines) - count)
            for section, count in zip(sections, counts, strict=True)
            if count < len(section.lines)
        ]
        parts = [
            f"## {section.title}\n" + "\n".join(section.lines[:count])
            for section, count in zip(sections, counts, strict=True)
            if count
        ]
        notes = [f"{count} of {section.title.partition(' (')[0]} ({section.more})" for section, count in lost]
        if budget < _ROOM_TO_ITEMISE:
            notes = [f"{counted(sum(count for _, count in lost), 'line')} (raise --max-chars)"]
        text = "\n\n".join([opening, *parts, *([f"Left out: {'; '.join(notes)}."] if lost else []), closing]) + "\n"
        if (size := utf16_length(text)) <= budget or room <= 0:
            return utf16_start(text, budget), {section.title.partition(" (")[0]: count for section, count in lost}
        room -= size - budget


def _counts(sections: Sequence[Section], room: int) -> list[int]:
    counts, left = [0] * len(sections), room
    for is_shared_out in (True, False):
        for at, section in sorted(enumerate(sections), key=lambda each: each[1].rank):
            allowed = section.share * room if is_shared_out else left
            while counts[at] < len(section.lines):
                cost = utf16_length(section.lines[counts[at]]) + 1 + (0 if counts[at] else len(section.title) + 5)
                is_owed = is_shared_out and not counts[at] and section.share >= _VITAL_SHARE
                if cost > left or (cost > allowed and not is_owed):
                    break
                counts[at], left, allowed = counts[at] + 1, left - cost, allowed - cost
    return counts
