"""Keeping secrets and terminal escapes out of all that we show or quote."""

from __future__ import annotations

from gitmemory.core.text.decoding import encoding_of
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.scan import FILTERED, REDACTED

_UNSAFE = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def redact(text: str) -> str:
    """Return the text with each secret replaced by a mask."""
    return FILTERED.mask(text)


def redact_known(text: str, known: str) -> str:
    """Return the text with the secrets masked that `known` has too. The rules refuse only new ones, so those stay."""
    for value in [text[secret.start : secret.end] for secret in FILTERED.secrets_in(text)]:
        if value in known:
            text = text.replace(value, REDACTED)
    return text


def redact_file(data: bytes) -> bytes:
    """Return a file's bytes with each secret replaced by a mask. A file that has none is returned as it is."""
    encoding = encoding_of(data)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = data.decode(encoding, errors)
    masked = redact(text)
    return data if masked == text else masked.encode(encoding, errors)


def printable(text: str) -> str:
    """Return the text fit for a terminal: with secrets masked, and every control character spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], redact(text))
