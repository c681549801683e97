"""Decide where in a memory file a new entry goes: in which section, and at which position in that section.

A "topic" identifies a section. It is the tuple of headings above an entry, outermost first, without those that are
dates. A "label" is a line that only introduces a list, such as "Never:". `Document.without_labels`
treats labels as plain text.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date

from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.hidden import uses_entry_dividers
from gitmemory.core.markdown.kinds import section_kind, topic_of
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.order import is_listed_oldest_first
from gitmemory.core.markdown.splice import (
    Splice,
    apply_splices,
    end_of_section,
    splice_to_append,
    splice_to_insert_outside_labels,
)
from gitmemory.core.text import dates

# The kinds of entry that get a section of their own. All other kinds go in the log.
_SECTION_TITLES = {"state": "State", "fact": "Facts", "killed": "Graveyard"}
_DEFAULT_BULLET = "- "
_DIVIDER = "§"


def insert_entry(
    document: Document,
    text: str,
    kind: str,
    today: date,
    topic: tuple[str, ...] | None = None,
    children: Sequence[str] = (),
    original: Document | None = None,
    needs_divider: bool = False,
) -> Document:
    """Return the document with a new entry, placed by date in its section. The entry never goes under a label.

    `topic` overrides the section that `kind` would select. `children` are lines to put below the entry unchanged.
    If an entry was just removed from `document`, pass the earlier document as `original`, since it shows better whether
    the section is sorted oldest or newest first. `needs_divider` is for the tools that want "§" between entries.
    """
    if needs_divider or uses_entry_dividers(document.text):
        return apply_splices(document, _append_after_divider(document, text))

    if topic is not None:
        topic = without_labels(topic)
    if topic is None or not _has_topic(document, topic):
        topic = find_topic_for_kind(document, kind)

    lines = [*_format_entry(text, _choose_bullet(document.without_labels, topic)), *children]
    if topic is None:
        new_heading = f"## {_SECTION_TITLES.get(kind, 'Log')}"
        return apply_splices(document, splice_to_append(document, [new_heading, *lines]))

    day = marks_of(text).day(today) or today
    siblings = _find_sortable_entries(document, topic, today)

    def day_of(entry: Entry) -> date:
        return entry.marks.day(today) or date.min

    splice = None
    if siblings and is_listed_oldest_first((original or document).without_labels, topic):
        next_entry = next((entry for entry in siblings if day_of(entry) > day), None)
        splice = _insert_at_end_of_day(document, siblings, next_entry, day, lines)
    else:
        next_entry = next((entry for entry in siblings if day_of(entry) <= day), None)
    if not splice:
        splice = _insert_among_siblings(document, topic, siblings, next_entry, day, lines)
    return apply_splices(document, splice)


def find_topic_for_kind(document: Document, kind: str) -> tuple[str, ...] | None:
    """Return the section where entries of this kind belong, or None if a new section is needed."""
    headings = document.without_labels.outline.headings
    has_title = len(headings) > 1 and headings[0].level == 1
    section_headings = headings[1:] if has_title else headings

    acceptable_kinds = [kind] if kind in _SECTION_TITLES else [kind or "log", "log"]
    for acceptable_kind in acceptable_kinds:
        for heading in section_headings:
            if section_kind(heading.section) == acceptable_kind:
                return topic_of(heading.section)
    if kind in _SECTION_TITLES or len(headings) > 1:
        return None

    # A file that is just one list, with at most a title above it, serves as the log.
    title = headings[0].section if headings else ()
    if section_kind(title) or all(entry.marks.is_filler for entry in document.entries):
        return None
    return title


def _has_topic(document: Document, topic: tuple[str, ...]) -> bool:
    return not topic or any(topic_of(heading.section) == topic for heading in document.outline.headings)


def _choose_bullet(document: Document, topic: tuple[str, ...] | None) -> str:
    """Return the bullet that this section uses, or else the one that the file uses. A number is never copied."""
    items = [entry for entry in document.entries if entry.shape == "item"]
    if not items:
        return _DEFAULT_BULLET

    example = next((item for item in items if topic_of(item.section) == topic), items[0])
    match = BULLET.match(document.lines[example.line - 1])
    if not match:
        return _DEFAULT_BULLET

    bullet = match[0]
    if re.search(r"\d", bullet) or not bullet.endswith((" ", "\t")):
        return _DEFAULT_BULLET
    return bullet


def _format_entry(text: str, bullet: str) -> list[str]:
    """Return the lines of a list item, with continuation lines indented to fit the bullet. A table row is unchanged."""
    if _is_table_row(text):
        return [text]
    indented = text.replace("\n  ", "\n" + " " * len(bullet))
    return (bullet + indented).split("\n")


def _is_table_row(text: str) -> bool:
    return text.startswith("| ")


def _find_sortable_entries(document: Document, topic: tuple[str, ...], today: date) -> list[Entry]:
    """Return the section's entries that a new entry may go between. A bullet label with its items counts as one."""
    paragraph_label_lines = {label.line for label in document.labels if not label.is_bullet}
    entries = []
    for entry in document.without_labels.entries:
        if entry.line in paragraph_label_lines or topic_of(entry.section) != topic:
            continue
        if entry.marks.is_filler or entry.marks.is_pinned:
            continue
        if entry.shape == "item" or entry.marks.day(today):
            entries.append(entry)
    return entries


def _append_after_divider(document: Document, text: str) -> Splice:
    """Append the entry after a divider. Without one, the file's own tool would read it as a part of the last entry."""
    last_line = max((number for number, line in enumerate(document.lines, 1) if line.strip()), default=0)
    if last_line and not uses_entry_dividers(document.lines[last_line - 1]):
        return Splice(last_line + 1, height=0, lines=[_DIVIDER, text])
    return Splice(last_line + 1, height=0, lines=[text])


def _insert_at_end_of_day(
    document: Document, siblings: Sequence[Entry], next_entry: Entry | None, day: date, lines: list[str]
) -> Splice | None:
    """Insert the lines into a section that has a heading for each day, oldest first. Add a heading if the day is new.

    Return None if the section has no such headings, or if the lines belong in the middle of a day.
    """
    earlier = [entry for entry in siblings if not next_entry or entry.line < next_entry.line]
    if not earlier:
        return None

    heading = _heading_above(document, earlier[-1])
    heading_day = _day_of_heading(heading)
    if not heading or not heading_day:
        return None
    if next_entry and _heading_above(document, next_entry) == heading:
        return None

    line = end_of_section(document, heading.line)
    if heading_day == day:
        return splice_to_insert_outside_labels(document, line, lines)
    return Splice(line, height=0, lines=["", f"{'#' * heading.level} {day}", *lines])


def _insert_among_siblings(
    document: Document,
    topic: tuple[str, ...],
    siblings: Sequence[Entry],
    next_entry: Entry | None,
    day: date,
    lines: list[str],
) -> Splice:
    """Insert the lines above `next_entry` or, if that is None, after the last sibling."""
    is_row = _is_table_row(lines[0])
    if next_entry:
        heading = _heading_above(document, next_entry)
        heading_day = _day_of_heading(heading)
        if heading and heading_day and heading_day < day:  # the section has a heading for each day, newest first
            return Splice(heading.line, height=0, lines=[f"{'#' * heading.level} {day}", *lines, ""])
        neighbour = next_entry
        line = neighbour.line
    elif siblings and (siblings[-1].shape == "row") == is_row:
        neighbour = siblings[-1]
        line = neighbour.end_line + 1
    else:
        return _insert_at_end_of_section(document, topic, lines)

    if neighbour.shape == "row":
        if is_row:
            return Splice(line, height=0, lines=lines)
        # A list item cannot go between two rows, so it goes above the whole table.
        line = max((table.line - 1 for table in document.outline.tables if table.line < line), default=line)
    return splice_to_insert_outside_labels(document, line, lines)


def _insert_at_end_of_section(document: Document, topic: tuple[str, ...], lines: list[str]) -> Splice:
    headings = [heading for heading in document.without_labels.outline.headings if topic_of(heading.section) == topic]
    heading_line = headings[-1].line if headings else 0
    return splice_to_insert_outside_labels(document, end_of_section(document, heading_line), lines)


def _heading_above(document: Document, entry: Entry) -> Heading | None:
    headings = document.without_labels.outline.headings
    return next((heading for heading in reversed(headings) if heading.line < entry.line), None)


def _day_of_heading(heading: Heading | None) -> date | None:
    """Return the date in a heading such as "### 2026-03-02", or None if it has none."""
    if not heading:
        return None
    stamp = dates.find_written_date(heading.section[-1])
    return stamp.value if stamp else None
