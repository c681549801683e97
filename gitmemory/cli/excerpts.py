"""Show the part of a text that has the words of a query."""

from __future__ import annotations

import re

from gitmemory.cli.terminal import cut, display_width, join, paint
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import STOP_WORDS, one_line, split_into_words

_OPENING_SHARE = 0.25  # of the width: the start of a text often says what it is about
_LEAD_IN_SHARE = 0.15  # of the width: what is shown before the first match
_GAP = " … "

# Matches the ending of an English word of some length: "ies" in "priorities", "ing" in "trailing".
_WORD_ENDING = re.compile(r"(?<=[a-z]{4})(?:ies|ing|ed|es|[sey])$")


def excerpt(text: str, query: str, width: int) -> str:
    """Return the text on one line of at most `width` columns, with the query's words in bold.

    If those words lie too far in, the result is the start of the text, and then the part that has most of them.
    """
    line = one_line(make_printable(text))  # before cutting, because half of a secret would not be recognised later
    pattern = _compile_query(query)
    if display_width(line) > width:
        line = _skip_to_matches(line, pattern, width)

    parts = pattern.split(cut(line, width))  # every second part is a match
    return join(paint(part, "bold" if index % 2 else "") for index, part in enumerate(parts))


def _compile_query(query: str) -> re.Pattern[str]:
    """Return a pattern for the query's words in any form. This only approximates the index, so it may miss some."""
    stems = {_WORD_ENDING.sub("", word) for word in split_into_words(query) if word not in STOP_WORDS}
    longest_first = sorted(stems, key=lambda stem: (-len(stem), stem))
    alternatives = "|".join(map(re.escape, longest_first)) or "(?!)"
    return re.compile(rf"((?:(?<![a-z])|(?=[^a-z]))(?i:{alternatives})[a-z]*)")


def _skip_to_matches(line: str, pattern: re.Pattern[str], width: int) -> str:
    """Leave out what lies between the start of the line and its best matches, unless those would be visible anyway."""
    matches = list(pattern.finditer(line))
    visible_chars = len(cut(line, width))
    window_chars = int(visible_chars * (1 - _OPENING_SHARE - _LEAD_IN_SHARE))

    def count_words(start: int, end: int) -> int:
        return len({match[0].lower() for match in matches if start <= match.start() and match.end() < end})

    starts = [match.start() for match in matches]
    best_start = max(starts, key=lambda start: count_words(start, start + window_chars), default=0)
    if count_words(best_start, best_start + window_chars) <= count_words(0, visible_chars):
        return line

    lead_in = line[max(0, best_start - int(visible_chars * _LEAD_IN_SHARE)) : best_start]
    _, _, whole_words = lead_in.partition(" ")
    opening = cut(line, int(width * _OPENING_SHARE)).removesuffix("…")
    opening = opening.rpartition(" ")[0] or opening  # without the word that was cut
    return opening + _GAP + whole_words + line[best_start:]
