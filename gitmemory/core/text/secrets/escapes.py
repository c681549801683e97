"""Seeing a text as its reader would, where colour codes or escaped line ends stand against a word."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from gitmemory.core.text.patterns import regex

_COLOUR_CODE = r"(?:\x1b|\\(?:x1[bB]|033|u001[bB]|e))\[[0-9;?]{0,40}[A-Za-z]"
_COLOUR = regex(_COLOUR_CODE)
_ESCAPE = regex(rf"{_COLOUR_CODE}|\\{{1,4}}[nrt]|\\u00[0-3][0-9a-fA-F]|%(?:0[9AD]|2[027C]|3[AD])")


class Span(NamedTuple):
    """A part of a text, and what it is, such as "a GitHub token"."""

    start: int
    end: int
    kind: str


Finder = Callable[[str], Iterable[Span]]


def found_behind_escapes(find: Finder, text: str) -> Iterator[Span]:
    """What `find` finds in the text as it is, with its escapes as spaces, and with its colour codes left out."""
    yield from find(text)
    if ("\\" in text or "\x1b" in text or "%" in text) and _ESCAPE.search(text):
        yield from find(_ESCAPE.sub(lambda escape: " " * len(escape[0]), text))
        if _COLOUR.search(text):
            yield from _found_without_colour(find, text)


def _found_without_colour(find: Finder, text: str) -> Iterator[Span]:
    """A tool such as grep colours only the part of a word that matched."""
    places, shifts = [0], [0]  # from each place in the plain text on, so many characters have been left out
    for code in _COLOUR.finditer(text):
        places.append(code.start() - shifts[-1])
        shifts.append(shifts[-1] + len(code[0]))

    def original(place: int) -> int:
        return place + shifts[bisect_right(places, place) - 1]

    for span in find(_COLOUR.sub("", text)):
        yield Span(original(span.start), original(span.end - 1) + 1, span.kind)
