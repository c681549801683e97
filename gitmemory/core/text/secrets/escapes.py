r"""Find secrets that an escape sequence or Base64 would hide from a pattern.

In logs and JSON, a secret often touches a colour code, a literal `\n` or a `%20`. A pattern then sees no word boundary.
"""

from __future__ import annotations

import binascii
import re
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

_DIGIT = "[A-Za-z0-9+/_-]"  # of Base64, in its usual form or in the one for URLs
_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/_-"
_DIGITS_TO_A = bytes(ord("A" if byte in _DIGITS else " ") for byte in range(256))  # and all else to a space
_SHORTEST_STRETCH = b"A" * 20  # fewer digits have no room for a label and a value
# Tools wrap Base64 at 60, 64 or 76 digits. An entry's text has a space for each line break.
_FULL_LINE = rf"(?:{_DIGIT}{{4}}){{15,19}}(?:[ \t]*\r?\n[ \t>]*| +)"
_PADDED = rf"(?:{_DIGIT}{{4}})*+(?:{_DIGIT}{{4}}|{_DIGIT}{{3}}=|{_DIGIT}{{2}}==|(?<={_DIGIT}))(?!{_DIGIT})"
_BASE64 = regex(rf"(?:{_FULL_LINE})+{_PADDED}|{_DIGIT}+={{0,2}}")
_URL_DIGITS_TO_USUAL = bytes.maketrans(b"-_", b"+/")
# Text up to the first control character or invalid byte, if it is longer than random bytes give by chance
_LEADING_TEXT = regex(r"[^\x00-\x08\x0e-\x1a\ufffd]{12,}")
_SOURCE_MAP_START = '{"version":3,'  # it contains source code, in which "password = name2" is no secret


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


def find_in_base64(find: Finder, text: str) -> Iterator[Span]:
    """Run `find` on the text that each stretch of Base64 encodes. A stretch that has a secret is one secret."""
    for stretch in _find_base64(text):
        decoded = _decode_leading_text(stretch[0])
        if not decoded or decoded.startswith(_SOURCE_MAP_START):
            continue
        if secret := next(find_despite_escapes(find, decoded), None):
            yield Span(stretch.start(), stretch.end(), f"{secret.kind} in Base64")


def has_wrapped_base64(text: str) -> bool:
    """Return whether some text is encoded as Base64 over several lines, so that no one line may show its secret."""
    return any("\n" in stretch[0] and _decode_leading_text(stretch[0]) for stretch in _find_base64(text))


def _find_base64(text: str) -> Iterator[re.Match[str]]:
    """Yield each stretch that may be Base64. Searching a translated copy is many times faster than a pattern."""
    data = text.encode("ascii", errors="replace")
    shapes = data.translate(_DIGITS_TO_A) + b" "
    end = 0
    while (start := shapes.find(_SHORTEST_STRETCH, end)) >= 0:
        end = shapes.find(b" ", start)
        if data[start:end].islower():
            continue  # a path or a name; about half the digits of encoded text are capitals
        if stretch := _BASE64.match(text, start):
            yield stretch
            end = stretch.end()


def _decode_leading_text(encoded: str) -> str:
    """Return the text at the start of some Base64, or "" if it encodes other data or is not Base64."""
    try:
        data = binascii.a2b_base64(encoded.encode().translate(_URL_DIGITS_TO_USUAL) + b"==")
    except binascii.Error:
        return ""
    text = _LEADING_TEXT.match(data.decode(errors="replace"))
    return text[0] if text else ""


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
