"""What the headings, labels and caption above an entry say that it is about."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import is_caption, only_sorts
from gitmemory.core.markdown.labels import labels_in


class Context(NamedTuple):
    """Empty under a heading such as "Facts" or a date. Two headings with one title are two contexts."""

    titles: tuple[str, ...] = ()  # outermost first
    line: int = 0  # of the last of them


@lru_cache(maxsize=16)
def contexts_in(document: Document) -> Mapping[Entry, Context]:
    """A caption is a few words in bold, or before a colon, that are no label: they stand above a table, for one."""
    if document.grouping:  # as JSON has: no headings, but keys
        return {entry: Context(entry.section) for entry in document.entries}
    found: dict[Entry, Context] = {}
    by_section: dict[tuple[str, ...], Context] = {(): Context()}
    caption: Entry | None = None
    parts: list[Heading | Entry] = [*document.outline.headings, *document.entries]
    for part in sorted(parts, key=lambda each: each.line):
        if isinstance(part, Heading):
            by_section[part.section] = _within(by_section[part.section[:-1]], part.section[-1], part.line)
            if not part.is_bullet:
                caption = None
        elif part.shape == "paragraph" and is_caption(part.text):
            found[part] = by_section[part.section]
            caption = part
        elif caption:
            found[part] = _within(by_section[part.section], caption.text.strip("*_:： "), caption.line)
        else:
            found[part] = by_section[part.section]
    return found


def has_lead_in(document: Document, entry: Entry) -> bool:
    """Return whether a label or a caption introduces the entry."""
    if labels_in(entry.section):
        return True
    line = contexts_in(document)[entry].line
    return any(other.line == line for other in document.entries)


def _within(outer: Context, title: str, line: int) -> Context:
    return outer if only_sorts(title) else Context((*outer.titles, title), line)
