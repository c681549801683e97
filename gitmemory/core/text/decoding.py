"""Turning bytes into text where a bad byte is no reason to stop."""

from __future__ import annotations

import codecs


def lenient_utf8(data: bytes) -> str:
    """Return the text without its byte order mark, and with each bad byte replaced."""
    return data.decode("utf-8-sig", "replace")


def text_of(data: bytes) -> str:
    """Return the text of any file, which may be in UTF-16."""
    if encoding_of(data) == "utf-16":
        return data.decode("utf-16", "replace")
    return lenient_utf8(data)


def encoding_of(data: bytes) -> str:
    """Return "utf-16" if the data has that byte order mark, and else "utf-8"."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "utf-16" if is_wide else "utf-8"
