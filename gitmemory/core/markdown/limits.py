"""Decode a memory file, refusing one that is not UTF-8 text or is too large.

The limits are far above the size of any real file. They exist to keep time and memory bounded.
"""

from __future__ import annotations

import codecs
from functools import lru_cache

from gitmemory.core.base.encryption import describe_locked_file, has_encryption_header
from gitmemory.core.base.errors import FileError
from gitmemory.core.text.decoding import decode_utf8_leniently
from gitmemory.core.text.patterns import regex

MAX_BYTES = 10_000_000
MAX_LINES = 100_000
MAX_LINE_CHARS = 100_000
MAX_NESTING = 50

_LIST_OR_QUOTE_MARKER = r"(?:(?:[-*+]|\d{1,9}[.)])[ \t]{1,4}|>[ \t]{0,4})"  # "- ", "1. " or "> "
_TOO_MANY_MARKERS = rf"[ \t]{{0,200}}{_LIST_OR_QUOTE_MARKER}{{{MAX_NESTING + 1}}}[^\s*-]"  # "- - - - ... text"
_TOO_MUCH_INDENT = rf"(?: {{{4 * MAX_NESTING}}}|\t{{{MAX_NESTING}}})[ \t]*[-*+\d>]"  # 200 spaces before a marker
_TOO_DEEP = regex(rf"\n(?:{_TOO_MANY_MARKERS}|{_TOO_MUCH_INDENT})")


@lru_cache(maxsize=8)  # one command often reads the same file several times
def decode(data: bytes, path: str, check_lines: bool = True) -> str:
    """Return a file's text, or raise a FileError that says what is wrong with it.

    The limits on lines can be turned off for a format such as JSON, which is not read line by line.
    """
    if has_encryption_header(data):
        raise FileError(describe_locked_file(path))
    if len(data) > MAX_BYTES:
        raise FileError(f"{path} is over the limit of {MAX_BYTES:,} bytes; move its older part to an archive file")

    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line_number = data.count(b"\n", 0, error.start) + 1
        raise FileError(f"{path} is not UTF-8 (line {line_number}); save it as UTF-8") from None
    if "\0" in text:
        raise FileError(f"{path} is not UTF-8 text (it contains NUL bytes, as UTF-16 does); save it as UTF-8")

    if check_lines:
        _check_lines(text, path)
    return text


def _check_lines(text: str, path: str) -> None:
    """Raise a FileError for CR-only line endings, too many lines, too long a line, or too deep a list."""
    trimmed = text.rstrip()
    if "\r" in trimmed and "\n" not in trimmed:
        raise FileError(f"{path} ends its lines with CR alone, which git reads as one line; save it with LF or CRLF")

    lines = text.split("\n", MAX_LINES + 1)
    if len(lines) > MAX_LINES + 1:  # the final newline leaves an empty item
        raise FileError(f"{path} is over the limit of {MAX_LINES:,} lines; move its older part to an archive file")

    longest_line = max(lines, key=len)
    if len(longest_line) > MAX_LINE_CHARS:
        line_number = lines.index(longest_line) + 1
        raise FileError(
            f"{path}:{line_number} is over the limit of {MAX_LINE_CHARS:,} characters a line; split the line"
        )

    if too_deep := _TOO_DEEP.search("\n" + text):
        line_number = text.count("\n", 0, too_deep.start()) + 1
        raise FileError(
            f"{path}:{line_number} is nested more than the limit of {MAX_NESTING} levels; flatten the list or quote"
        )


def decode_leniently(data: bytes) -> str:
    """Decode a past version of a file without ever raising, because no one can fix that version any more.

    Invalid bytes are replaced. A file that is encrypted, binary or over a limit is read as empty.
    """
    if has_encryption_header(data):
        return ""
    text = decode_utf8_leniently(data)
    if len(data) < MAX_LINE_CHARS and "\0" not in text:
        return text  # too small to need the checks
    try:
        return decode(text.encode(), "")
    except FileError:
        return ""


def encode_keeping_bom(old_data: bytes | None, text: str) -> bytes:
    """Encode a file's new text as UTF-8, with a byte order mark if its old content had one."""
    if old_data and old_data.startswith(codecs.BOM_UTF8):
        return text.encode("utf-8-sig")
    return text.encode("utf-8")
