"""Work out what each entry of a file is about, from the headings, labels and caption above it.

"Price: $9" under "Candles" and "Price: $4" under "Soap" have different contexts, so they do not contradict each other.
A label is a line that introduces a list. A caption is a similar short line, in bold or ending in a colon, that
introduces something else, such as a table.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import is_caption, is_generic_title
from gitmemory.core.markdown.labels import labels_in


class Context(NamedTuple):
    """The titles that give an entry its subject. Generic titles, such as "Facts" or a date, are left out."""

    titles: tuple[str, ...] = ()  # outermost first
    line: int = 0  # the line of the last title, so that two headings with the same words are different contexts


@lru_cache(maxsize=16)
def contexts_by_entry(document: Document) -> Mapping[Entry, Context]:
    """Return the context of each entry in the document."""
    if document.grouping:  # for example a JSON file, whose keys take the place of headings
        return {entry: Context(entry.section) for entry in document.entries}

    parts: list[Heading | Entry] = [*document.outline.headings, *document.entries]
    parts.sort(key=lambda part: part.line)

    entry_contexts: dict[Entry, Context] = {}
    section_contexts: dict[tuple[str, ...], Context] = {(): Context()}
    caption: Entry | None = None
    for part in parts:
        if isinstance(part, Heading):
            parent_context = section_contexts[part.section[:-1]]
            section_contexts[part.section] = _add_title(parent_context, part.section[-1], part.line)
            if not part.is_bullet:
                caption = None
            continue

        context = section_contexts[part.section]
        if part.shape == "paragraph" and is_caption(part.text):
            caption = part
        elif caption:
            context = _add_title(context, caption.text.strip("*_:： "), caption.line)
        entry_contexts[part] = context
    return entry_contexts


def has_label_or_caption(document: Document, entry: Entry) -> bool:
    """Return whether a label or a caption introduces the entry."""
    if labels_in(entry.section):
        return True
    # A caption is itself an entry, and a heading is not.
    title_line = contexts_by_entry(document)[entry].line
    return any(candidate.line == title_line for candidate in document.entries)


def _add_title(context: Context, title: str, line: int) -> Context:
    if is_generic_title(title):
        return context
    return Context((*context.titles, title), line)
