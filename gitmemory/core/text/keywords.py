"""Find the few lines of a long text that need a closer look, without visiting every line in Python."""

from __future__ import annotations

from collections.abc import Iterable


def find_line_spans(keywords: Iterable[str], text: str) -> list[tuple[int, int]]:
    """Return the start and end of each line that contains any of the keywords, in order."""
    spans = set()
    for keyword in keywords:
        line_end = 0
        while (position := text.find(keyword, line_end)) != -1:
            line_start = text.rfind("\n", 0, position) + 1
            line_end = text.find("\n", position)
            if line_end == -1:
                line_end = len(text)
            spans.add((line_start, line_end))
    return sorted(spans)


def find_lines_with(keywords: Iterable[str], text: str) -> list[int]:
    """Return the index of each line that contains any of the keywords, in order."""
    indexes = []
    index = 0
    previous_start = 0
    for start, _end in find_line_spans(keywords, text):
        index += text.count("\n", previous_start, start)
        previous_start = start
        indexes.append(index)
    return indexes
