"""Where a new entry goes: its section, and its place in that section's order."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date

from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.hidden import is_divided
from gitmemory.core.markdown.kinds import section_kind, topic_of
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.order import runs_oldest_first
from gitmemory.core.markdown.splice import (
    Splice,
    appending,
    end_of_section,
    inserting_outside_labels,
    spliced,
)
from gitmemory.core.text import dates

_HOMES = {"state": "State", "fact": "Facts", "killed": "Graveyard"}  # other kinds go in the log


def insert(
    document: Document,
    text: str,
    kind: str,
    today: date,
    topic: tuple[str, ...] | None = None,
    children: Sequence[str] = (),
    whole: Document | None = None,
    is_apart: bool = False,
) -> Document:
    """Put an entry in its section, in that section's own order. `children` are lines to go below it as they are.

    `whole` is the file before an entry was taken out of it, which still shows its order. `is_apart` says that its tool
    wants a divider between entries. The entry never goes under a label.
    """
    if is_apart or is_divided(document.text):
        return spliced(document, _after_a_divider(document, text))
    if topic is not None:
        topic = without_labels(topic)
    if topic is None or not _has_topic(document, topic):
        topic = topic_for(document, kind)
    bullet = _bullet(document.flat, topic)
    lines = [text] if text.startswith("| ") else (bullet + text.replace("\n  ", "\n" + " " * len(bullet))).split("\n")
    lines += children
    if topic is None:
        return spliced(document, appending(document, [f"## {_HOMES.get(kind, 'Log')}", *lines]))
    day = marks_of(text).day(today) or today
    members = [entry for entry in _top_level(document) if topic_of(entry.section) == topic]
    listed = [
        entry for entry in members if not entry.marks.is_pinned and (entry.shape == "item" or entry.marks.day(today))
    ]
    if listed and runs_oldest_first((whole or document).flat, topic):
        below = next((entry for entry in listed if (entry.marks.day(today) or date.min) > day), None)
        if new_day := _new_day(document, listed, below, day, lines):
            return spliced(document, new_day)
    else:
        below = next((entry for entry in listed if (entry.marks.day(today) or date.min) <= day), None)
    return spliced(document, _placement(document, topic, listed, below, day, lines))


def _top_level(document: Document) -> list[Entry]:
    """Return the blocks that a new entry may stand between. A bullet label with its items is one."""
    paragraph_labels = {label.line for label in document.labels if not label.is_bullet}
    entries = document.flat.entries
    return [entry for entry in entries if entry.line not in paragraph_labels and not entry.marks.is_filler]


def _new_day(
    document: Document, listed: Sequence[Entry], below: Entry | None, day: date, lines: list[str]
) -> Splice | None:
    """Where a section is divided into days, oldest first: the end of that day, with a heading if it needs one."""
    above = next((entry for entry in reversed(listed) if not below or entry.line < below.line), None)
    heading = _heading_above(document, above) if above else None
    stamp = dates.stamp(heading.section[-1]) if heading else None
    if not (heading and stamp and stamp.value) or (below and _heading_above(document, below) == heading):
        return None
    line = end_of_section(document, heading.line)
    if stamp.value == day:
        return inserting_outside_labels(document, line, lines)
    return Splice(line, 0, ["", f"{'#' * heading.level} {day}", *lines])


def _after_a_divider(document: Document, text: str) -> Splice:
    """Without one, the tool that keeps this file would read the entry as a part of the last."""
    last = max((number for number, line in enumerate(document.lines, 1) if line.strip()), default=0)
    return Splice(last + 1, 0, ["§", text] if last and not is_divided(document.lines[last - 1]) else [text])


def _placement(
    document: Document,
    topic: tuple[str, ...],
    listed: Sequence[Entry],
    below: Entry | None,
    day: date,
    lines: list[str],
) -> Splice:
    is_row = lines[0].startswith("| ")
    beside = below or (listed[-1] if listed else None)
    if not beside or (not below and (beside.shape == "row") != is_row):
        own = [heading for heading in document.flat.outline.headings if topic_of(heading.section) == topic]
        return inserting_outside_labels(document, end_of_section(document, own[-1].line if own else 0), lines)
    heading = _heading_above(document, beside)
    stamp = dates.stamp(heading.section[-1]) if heading else None
    if below and heading and stamp and stamp.value and stamp.value < day:  # the section is divided into days
        return Splice(heading.line, 0, [f"{'#' * heading.level} {day}", *lines, ""])
    line = beside.line if below else beside.end_line + 1
    if beside.shape == "row" and is_row:
        return Splice(line, 0, lines)
    if beside.shape == "row":  # an item goes above the whole table
        line = max((table.line - 1 for table in document.outline.tables if table.line < line), default=line)
    return inserting_outside_labels(document, line, lines)


def _heading_above(document: Document, entry: Entry) -> Heading | None:
    headings = document.flat.outline.headings
    return next((heading for heading in reversed(headings) if heading.line < entry.line), None)


def _has_topic(document: Document, topic: tuple[str, ...]) -> bool:
    return not topic or any(topic_of(heading.section) == topic for heading in document.outline.headings)


def topic_for(document: Document, kind: str) -> tuple[str, ...] | None:
    """The section for this kind, or None if it has to be started."""
    headings = document.flat.outline.headings
    sections = headings[1:] if len(headings) > 1 and headings[0].level == 1 else headings  # without the title
    for wanted in (kind,) if kind in _HOMES else (kind or "log", "log"):
        for heading in sections:
            if section_kind(heading.section) == wanted:
                return topic_of(heading.section)
    title = headings[0].section if headings else ()
    is_one_list = (
        len(headings) <= 1 and not section_kind(title) and not all(entry.marks.is_filler for entry in document.entries)
    )
    return title if is_one_list and kind not in _HOMES else None


def _bullet(document: Document, topic: tuple[str, ...] | None) -> str:
    items = sorted(
        (entry for entry in document.entries if entry.shape == "item"),
        key=lambda entry: topic_of(entry.section) != topic,
    )
    marker = BULLET.match(document.lines[items[0].line - 1]) if items else None
    if marker and not re.search(r"\d", marker[0]) and marker[0][-1] in " \t":
        return marker[0]
    return "- "
