"""How much we agree to read. The limits are far above real files, and keep time and memory bounded."""

from __future__ import annotations

import codecs
from functools import lru_cache

from gitmemory.core.base.encryption import has_encryption_mark, why_locked
from gitmemory.core.base.errors import FileError
from gitmemory.core.text.decoding import lenient_utf8
from gitmemory.core.text.patterns import regex

MAX_BYTES = 10_000_000
MAX_LINES = 100_000
MAX_LINE_CHARS = 100_000
MAX_NESTING = 50

_MARKER = r"(?:(?:[-*+]|\d{1,9}[.)])[ \t]{1,4}|>[ \t]{0,4})"
_TOO_DEEP = regex(
    rf"\n(?:[ \t]{{0,200}}{_MARKER}{{{MAX_NESTING + 1}}}[^\s*-]"
    rf"|(?: {{{4 * MAX_NESTING}}}|\t{{{MAX_NESTING}}})[ \t]*[-*+\d>])"
)


@lru_cache(maxsize=8)  # one operation reads a file often
def decode(data: bytes, path: str, by_lines: bool = True) -> str:
    """The text of a file, or a FileError that names what is wrong with it. JSON is not read `by_lines`."""
    if has_encryption_mark(data):
        raise FileError(why_locked(path))
    if len(data) > MAX_BYTES:
        raise FileError(f"{path} is over the limit of {MAX_BYTES:,} bytes; move its older part to an archive file")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(f"{path} is not UTF-8 (line {line}); save it as UTF-8") from None
    if "\0" in text:
        raise FileError(f"{path} is not UTF-8 text (it holds NUL bytes, as UTF-16 does); save it as UTF-8")
    if not by_lines:
        return text
    if "\r" in text.rstrip() and "\n" not in text.rstrip():
        raise FileError(f"{path} ends its lines with CR alone, which git reads as one line; save it with LF or CRLF")
    lines = text.split("\n", MAX_LINES + 1)
    if len(lines) > MAX_LINES + 1:
        raise FileError(f"{path} is over the limit of {MAX_LINES:,} lines; move its older part to an archive file")
    if len(longest := max(lines, key=len)) > MAX_LINE_CHARS:
        raise FileError(f"{path}:{lines.index(longest) + 1} is over the limit of {MAX_LINE_CHARS:,} characters a line")
    if deep := _TOO_DEEP.search("\n" + text):
        line = text.count("\n", 0, deep.start()) + 1
        raise FileError(f"{path}:{line} is nested more than the limit of {MAX_NESTING} levels")
    return text


def decode_old(data: bytes) -> str:
    """The text of a past version, which no one can mend: bad bytes are replaced, and a monster reads as empty."""
    if has_encryption_mark(data):
        return ""
    text = lenient_utf8(data)
    if len(data) < MAX_LINE_CHARS and "\0" not in text:
        return text
    try:
        return decode(text.encode(), "")
    except FileError:
        return ""


def encode_like(old: bytes | None, text: str) -> bytes:
    """Return a file's new bytes, with a byte order mark if its old bytes had one."""
    return text.encode("utf-8-sig" if old and old.startswith(codecs.BOM_UTF8) else "utf-8")
