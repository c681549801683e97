"""Cut a text into passages without parsing it. A passage is roughly one entry.

This is many times as fast as the parser, and good enough to count words and to say which files are worth parsing.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from gitmemory.core.markdown.hidden import blank_hidden_parts
from gitmemory.core.text.patterns import regex

# The line break before a list item, a table row, a heading, a bold label, a dated line or a new paragraph
_BOUNDARY = regex(r"\n(?=[-*+•] |[|#§]|\d{1,9}[.)] |\*\*[^*\n]{1,80}(?:[:：]\*\*|\*\*[:：])|\[?\d{4}-|(?<=\n\n)\S)")
_LIST_MARKER = regex(r"(?:[-*+•]|\d{1,9}[.)]) ")
_HEADING = regex(r"#{1,6}[ \t]+(.*)")
_LIKELY_LABEL = regex(r"(?:.{1,80}[:：][*_]*|\*\*[^*\n]{1,30}\*\*)\s*")  # "Reasons:" or "**Reasons**"
_LETTER_OR_DIGIT = regex(r"[^\W_]")
_NO_LETTERS = regex(r"[\W\d_]+")


class Passage(NamedTuple):
    text: str
    heading: str  # the nearest heading above it, or the line that introduces its list


def cut_into_chunks(text: str) -> list[str]:
    """Cut a file where a block is likely to start. Leave out its front matter, comments and code blocks."""
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    visible_text, _ = blank_hidden_parts(text)
    return _BOUNDARY.split(visible_text)


def find_new_passages(chunks: Sequence[str], known_chunks: set[str]) -> Iterator[Passage]:
    """Yield the passages in those of a file's chunks that are not known yet, and add those chunks to the set."""
    heading = ""
    label = ""
    index = 0
    for chunk in filterfalse(known_chunks.__contains__, chunks):
        start = index
        index = chunks.index(chunk, start) + 1
        for skipped in chunks[start : index - 1]:
            if not skipped.startswith(("- ", "|")):  # these are the most common, and change neither
                heading, label, _ = _read_chunk(skipped, heading, label)

        heading, label, text = _read_chunk(chunk, heading, label)
        is_label = text is label
        if is_label and index < len(chunks) and _LIST_MARKER.match(chunks[index]):
            continue  # it stays unknown, since it becomes a passage if a later version drops the list
        known_chunks.add(chunk)
        if _LETTER_OR_DIGIT.search(text):
            yield Passage(text, heading if is_label else label or heading)


def _read_chunk(chunk: str, heading: str, label: str) -> tuple[str, str, str]:
    """Return the heading and the label that apply after a chunk, and the chunk's text without its marker."""
    if marker := _LIST_MARKER.match(chunk):
        return heading, label, chunk[marker.end() :].strip()
    if title := _HEADING.match(chunk):
        heading = title[1]
        chunk = chunk[title.end() :]
    text = chunk.strip()
    return heading, text if _LIKELY_LABEL.fullmatch(text) else "", text


def letters_of(text: str) -> str:
    """Return only the text's letters. The parser changes spaces and markers, so only these are the same in an entry."""
    return _NO_LETTERS.sub("", unicodedata.normalize("NFC", text))
