"""Mask secrets and terminal escapes in text that we show or quote."""

from __future__ import annotations

import re

from gitmemory.core.text.decoding import detect_encoding
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.scan import FAST_SCANNER, REDACTED

# A control character, a mark that changes the direction of text, or a lone surrogate
_UNSAFE_CHARACTER = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def redact(text: str) -> str:
    """Replace each secret in the text with [REDACTED]."""
    return FAST_SCANNER.mask(text)


def redact_known(text: str, known: str) -> str:
    """Mask only the secrets that also appear in the text `known`.

    New secrets are left in place, so that the checks can still find and reject them.
    """
    secrets = [text[span.start : span.end] for span in FAST_SCANNER.find_secrets(text)]
    for secret in secrets:
        if secret in known:
            text = text.replace(secret, REDACTED)
    return text


def redact_file(data: bytes) -> bytes:
    """Replace each secret in a file's content with [REDACTED]. Content with no secret is returned unchanged."""
    encoding = detect_encoding(data)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = data.decode(encoding, errors)
    masked = redact(text)
    if masked == text:
        return data
    return masked.encode(encoding, errors)


def make_printable(text: str) -> str:
    """Make the text safe to print in a terminal, by masking secrets and escaping control characters."""
    return _UNSAFE_CHARACTER.sub(_escape_character, redact(text))


def _escape_character(match: re.Match[str]) -> str:
    return ascii(match[0]).strip("'")
