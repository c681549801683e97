"""Decode bytes without ever failing on an invalid one."""

from __future__ import annotations

import codecs


def decode_utf8_leniently(data: bytes) -> str:
    """Decode UTF-8, dropping any byte order mark and replacing invalid bytes."""
    return data.decode("utf-8-sig", "replace")


def decode_any_text(data: bytes) -> str:
    """Decode a file that may be in UTF-8 or UTF-16, replacing invalid bytes."""
    if detect_encoding(data) == "utf-16":
        return data.decode("utf-16", "replace")
    return decode_utf8_leniently(data)


def detect_encoding(data: bytes) -> str:
    """Return "utf-16" if the data starts with a UTF-16 byte order mark, and "utf-8" otherwise."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8"
