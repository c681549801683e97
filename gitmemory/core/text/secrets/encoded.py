"""Find secrets in text that is encoded as Base64, on one line or wrapped over several."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.escapes import Finder, Span, find_despite_escapes

_DIGIT = "[A-Za-z0-9+/_-]"  # one character of Base64, in its usual form or in the one for URLs
_ALL_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/_-"
# A table for `bytes.translate` that turns each digit into "A", and every other byte into a space
_DIGITS_TO_A = b"".join(b"A" if byte in _ALL_DIGITS else b" " for byte in range(256))
_SHORTEST_STRETCH = b"A" * 20  # fewer digits have no room for a label and a value
# Tools wrap Base64 at 60, 64 or 76 digits. An entry's text has a space for each line break.
_FULL_LINE = rf"(?:{_DIGIT}{{4}}){{15,19}}(?:[ \t]*\r?\n[ \t>]*| +)"
_PADDED = rf"(?:{_DIGIT}{{4}})*+(?:{_DIGIT}{{4}}|{_DIGIT}{{3}}=|{_DIGIT}{{2}}==|(?<={_DIGIT}))(?!{_DIGIT})"
_BASE64 = regex(rf"(?:{_FULL_LINE})+{_PADDED}|{_DIGIT}+={{0,2}}")
_URL_DIGITS_TO_USUAL = bytes.maketrans(b"-_", b"+/")
# Text up to the first control character or invalid byte, if it is longer than random bytes give by chance
_LEADING_TEXT = regex(r"[^\x00-\x08\x0e-\x1a\ufffd]{12,}")
_SOURCE_MAP_START = '{"version":3,'  # it contains source code, in which "password = name2" is no secret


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
