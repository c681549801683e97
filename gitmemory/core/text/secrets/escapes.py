r"""Find secrets that an escape sequence would hide from a pattern.

In logs and JSON, a secret often touches a colour code, a literal `\n` or a `%20`. A pattern then sees no word boundary.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from gitmemory.core.text.patterns import regex

# A terminal's colour code, with the escape character either raw or spelled out: \033[31m
_COLOUR = r"\[[0-9;?]{0,40}[A-Za-z]"
_COLOUR_CODE = regex(rf"\x1b{_COLOUR}|\\(?:x1[bB]|033|u001[bB]|e){_COLOUR}")
# A colour code, a backslash escape such as \n, or a URL escape such as %20.
# Every alternative starts with a plain character, which makes the search several times faster.
_ESCAPE = regex(rf"{_COLOUR_CODE.pattern}|\\\\{{0,3}}[nrt]|\\u00[0-3][0-9a-fA-F]|%(?:0[9AD]|2[027C]|3[AD])")


class Span(NamedTuple):
    """The position of a secret in a text."""

    start: int
    end: int
    kind: str  # such as "a GitHub token"


Finder = Callable[[str], Iterable[Span]]


def find_despite_escapes(find: Finder, text: str) -> Iterator[Span]:
    """Run `find` on the text as it is, then with its escapes turned into spaces, and then without its colour codes."""
    yield from find(text)

    may_have_escapes = "\\" in text or "\x1b" in text or "%" in text  # faster than the pattern
    if not may_have_escapes or not _ESCAPE.search(text):
        return
    escapes_as_spaces = _ESCAPE.sub(lambda escape: " " * len(escape[0]), text)
    yield from find(escapes_as_spaces)

    if _COLOUR_CODE.search(text):
        yield from _find_without_colour(find, text)


def _find_without_colour(find: Finder, text: str) -> Iterator[Span]:
    """Run `find` on the text without its colour codes, and map the results back to the original text.

    A tool such as grep colours only the part of a word that matched, which puts a code in the middle of a secret.
    """
    # Each code's offset in the uncoloured text, and how many characters have been removed up to there.
    code_offsets = [0]
    removed_counts = [0]
    for code in _COLOUR_CODE.finditer(text):
        code_offsets.append(code.start() - removed_counts[-1])
        removed_counts.append(removed_counts[-1] + len(code[0]))

    def original_offset(offset: int) -> int:
        last_code = bisect_right(code_offsets, offset) - 1
        return offset + removed_counts[last_code]

    for span in find(_COLOUR_CODE.sub("", text)):
        start = original_offset(span.start)
        last_character = original_offset(span.end - 1)
        yield Span(start, last_character + 1, span.kind)
