"""What the headings and the caption above an entry say that it is about."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from gitmemory.markdown.document import Document, Heading
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.kinds import is_caption, only_sorts


class Context(NamedTuple):
    """Empty under a heading such as "Facts" or a date. Two headings with one title are two contexts."""

    titles: tuple[str, ...] = ()  # outermost first
    line: int = 0  # of the last of them


@lru_cache(maxsize=16)
def contexts_in(document: Document) -> Mapping[Entry, Context]:
    """A caption is a few words in bold, or before a colon, that stand above a list or a table."""
    found: dict[Entry, Context] = {}
    by_section: dict[tuple[str, ...], Context] = {}
    of_heading = of_list = Context()
    if document.grouping:  # as JSON has: no headings, but keys
        return {entry: Context(entry.section) for entry in document.entries}
    parts: list[Heading | Entry] = [*document.outline.headings, *document.entries]
    for part in sorted(parts, key=lambda each: each.line):
        if isinstance(part, Heading):
            outer = by_section.get(part.section[:-1], Context())
            of_heading = of_list = by_section[part.section] = _within(outer, part.section[-1], part.line)
        elif part.shape != "paragraph":
            found[part] = of_list
        elif is_caption(part.text):
            found[part], of_list = of_heading, _within(of_heading, part.text.strip("*_:： "), part.line)
        else:
            found[part] = of_list
    return found


def has_caption(document: Document, entry: Entry) -> bool:
    line = contexts_in(document)[entry].line
    return any(other.line == line for other in document.entries)


def _within(outer: Context, title: str, line: int) -> Context:
    return outer if only_sorts(title) else Context((*outer.titles, title), line)
