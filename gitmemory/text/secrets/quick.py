"""Credentials: finding them quickly, and keeping them and terminal escapes out of all that we show."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from gitmemory.text.patterns import regex
from gitmemory.text.secrets.escapes import Span, found_behind_escapes
from gitmemory.text.secrets.labelled import labelled_in_prose
from gitmemory.text.secrets.tokens import tokens_in

REDACTED = "[REDACTED]"

_UNSAFE = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def secrets_in(text: str) -> list[Span]:
    """The credentials in prose, in order and not overlapping."""
    return distinct(found_behind_escapes(_quick_scan, text))


def distinct(found: Iterable[Span]) -> list[Span]:
    """The spans in order. Those that overlap become one, of the kind that was found first."""
    joined: list[Span] = []
    for span in sorted(found, key=lambda span: span.start):
        if joined and span.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return joined


def redact(text: str) -> str:
    return masked(text, secrets_in(text))


def masked(text: str, secrets: Iterable[Span]) -> str:
    """`text` with each of these replaced. Line numbers hold, even through a private key."""
    pieces, at = [], 0
    for secret in secrets:
        pieces += [text[at : secret.start], REDACTED, *re.findall(r"\r?\n", text[secret.start : secret.end])]
        at = secret.end
    return "".join(pieces) + text[at:]


def printable(text: str) -> str:
    """`text` fit for a terminal: no credential, and every control character spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], redact(text))


def _quick_scan(text: str) -> Iterator[Span]:
    yield from tokens_in(text)
    yield from labelled_in_prose(text)
