"""Fit text to the terminal's width, and colour it.

Colours are kept beside the text and not in it, because every escape sequence in a text is made harmless before it is
printed. So `paint` the parts, put them together with `join`, and give the result to `print_result`. An f-string or
`str.join` keeps the text but drops its colours.
"""

from __future__ import annotations

import os
import shutil
import sys
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import is_unspaced

Style = Literal["", "bold", "dim", "red", "green", "yellow", "blue", "cyan"]

_ESCAPE_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}
_EMOJI_SELECTOR = "\ufe0f"  # makes the symbol before it two columns wide
_ELLIPSIS = "…"
_NON_ASCII = regex(r"[^\x00-\x7f]")  # "é" or "中"


class _Span(NamedTuple):
    text: str
    style: Style


class Styled(str):
    """A string whose parts have colours. Used as a string, it is the plain text."""

    spans: list[_Span]


def paint(text: str, style: Style) -> Styled:
    """Return the text in one colour or style."""
    return _from_spans([_Span(text, style)])


def join(parts: Iterable[str], separator: str = "") -> Styled:
    """Join strings as `str.join` does, but keep their colours."""
    spans = []
    for index, part in enumerate(parts):
        if index and separator:
            spans += _spans_of(separator)
        spans += _spans_of(part)
    return _from_spans(spans)


def terminal_width() -> int | None:
    """Return the number of columns, or None if standard output is not a terminal."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def display_width(text: str) -> int:
    """Return how many columns a line takes. 中 takes two, and a combining accent none."""
    if text.isascii():
        return len(text)
    other_characters = _NON_ASCII.findall(text)
    return len(text) - len(other_characters) + sum(map(_character_width, other_characters))


def pad(text: str, width: int) -> str:
    """Add spaces until the text takes `width` columns."""
    return join([text, " " * (width - display_width(text))])


def cut(line: str, width: int | None) -> str:
    """Return a line of at most `width` columns, which ends in "…" if it was cut. A width of None sets no limit."""
    if width is None or (line.isprintable() and display_width(line) <= width):
        return line
    line = _mask(line)  # before cutting, because half of a secret would not be recognised later
    if display_width(line) <= width:
        return line
    kept = line[: _count_fitting(line, width - len(_ELLIPSIS))].rstrip()
    return join([_slice(line, 0, len(kept)), _ELLIPSIS])


def cut_start(line: str, width: int) -> str:
    """Return the end of a plain line, in at most `width` columns. It starts with "…" if it was cut."""
    if display_width(line) <= width:
        return line
    line = make_printable(line)
    start = len(line) - _count_fitting(line[::-1], width - len(_ELLIPSIS))
    _, space, whole_words = line[start:].partition(" ")
    if space and whole_words and line[start - 1] != " ":
        return _ELLIPSIS + whole_words
    return _ELLIPSIS + line[start:]


def wrap(line: str, width: int | None, indent: int = 0, max_rows: int | None = None) -> str:
    """Break a line so that it fits `width` columns, and indent the rows after the first. None sets no limit.

    If it needs more than `max_rows`, the last of those ends in "…".
    """
    if width is None or (line.isprintable() and display_width(line) <= width):
        return line
    line = _mask(line)  # before breaking, because half of a secret would not be recognised later
    indent = min(indent, width * 2 // 3)

    rows: list[str] = []
    start = 0
    room = width
    while start < len(line):
        if len(rows) + 1 == max_rows:
            rows.append(cut(_slice(line, start, len(line)), room))
            break
        length = _row_length(line[start : start + 2 * width], room)
        row = line[start : start + length].rstrip()
        rows.append(_slice(line, start, start + len(row)))
        start += length
        while line.startswith(" ", start):
            start += 1
        room = width - indent
    return join(rows, "\n" + " " * indent)


def split_rows(text: str) -> list[str]:
    """Split a text at its line breaks, and keep its colours."""
    rows: list[str] = []
    start = 0
    for row in text.split("\n"):
        rows.append(_slice(text, start, start + len(row)))
        start += len(row) + 1
    return rows


def fit_lines(lines: Iterable[str]) -> str:
    """Join lines into one text, and wrap those that are too wide for the terminal. One that is wrapped is kept."""
    width = terminal_width()
    fitted = []
    for line in lines:
        indent = len(line) - len(line.lstrip(" "))
        fitted.append(line if "\n" in line else wrap(line, width, indent))
    return join(fitted, "\n")


def render(text: str) -> str:
    """Return the text as it is to be printed: with secrets masked, and with its colours if the terminal takes them."""
    if not isinstance(text, Styled) or not _takes_colour():
        return make_printable(text.replace("\r\n", "\n"))
    return "".join(map(_add_escape_codes, _spans_of(_mask(text))))


def _takes_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _add_escape_codes(span: _Span) -> str:
    if not span.style or not span.text:
        return span.text
    return f"\x1b[{_ESCAPE_CODES[span.style]}m{span.text}\x1b[0m"


def _mask(text: str) -> str:
    """Make a text printable. It loses its colours only if a secret lies across parts of different colours."""
    masked = make_printable(text.replace("\r\n", "\n"))
    if masked == text:
        return text
    by_part = _from_spans([_Span(make_printable(span.text), span.style) for span in _spans_of(text)])
    return by_part if by_part == masked else masked


def _row_length(text: str, width: int) -> int:
    """Return how many characters go in the first row. It ends at a space, unless that would leave it half empty."""
    length = max(1, _count_fitting(text, width))
    if length == len(text) or is_unspaced(text[length]):
        return length
    last_space = text.rfind(" ", 0, length + 1)
    return last_space if last_space > length // 2 else length


def _count_fitting(text: str, width: int) -> int:
    """Return how many of the first characters fit in `width` columns."""
    if text[: width + 1].isascii():
        return max(0, min(width, len(text)))
    for index, character in enumerate(text):
        width -= _character_width(character)
        if width < 0:
            return index
    return len(text)


@cache
def _character_width(character: str) -> int:
    if character < "\x80" or character == _EMOJI_SELECTOR:
        return 1
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):  # combining marks and invisible characters
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def _slice(text: str, start: int, end: int) -> Styled:
    """Return `text[start:end]` with its colours."""
    spans = []
    offset = 0
    for span in _spans_of(text):
        part = span.text[max(0, start - offset) : max(0, end - offset)]
        if part:
            spans.append(_Span(part, span.style))
        offset += len(span.text)
    return _from_spans(spans)


def _spans_of(text: str) -> list[_Span]:
    return text.spans if isinstance(text, Styled) else [_Span(text, "")]


def _from_spans(spans: list[_Span]) -> Styled:
    styled = Styled("".join(span.text for span in spans))
    styled.spans = spans
    return styled
