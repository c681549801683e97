"""Find the few lines of a long text that need a closer look, without visiting every line in Python."""

from __future__ import annotations

from collections.abc import Iterable


def find_lines_with(keywords: Iterable[str], text: str) -> list[int]:
    """Return the index of each line that contains any of the keywords, in order."""
    positions = []
    for keyword in keywords:
        position = text.find(keyword)
        while position >= 0:
            positions.append(position)
            line_end = text.find("\n", position)
            if line_end < 0:
                break
            position = text.find(keyword, line_end)

    indexes = []
    index = 0
    previous_position = 0
    for position in sorted(positions):
        index += text.count("\n", previous_position, position)
        previous_position = position
        indexes.append(index)
    return list(dict.fromkeys(indexes))
