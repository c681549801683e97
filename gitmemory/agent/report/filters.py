"""The Jinja filters that format times and text for the HTML report."""

from __future__ import annotations

import unicodedata
from datetime import UTC, datetime

from markupsafe import Markup

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import shorten

# A whole text that is one command, without backticks: "gitmemory resume"
_BARE_COMMAND = regex(r"gitmemory [^`]*")
# Text between backticks
_CODE_SPAN = regex(r"`+([^`]+)`+")
_RIGHT_TO_LEFT_CLASSES = ("R", "AL")  # Unicode's classes for Hebrew and Arabic letters, among others


def utc(time: str | datetime) -> str:
    """Format a time in UTC. The page uses only that time zone, as run ids and directives do."""
    try:
        return f"{datetime.fromisoformat(str(time)).astimezone(UTC):%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return "an unknown time"


def plain_text(value: object, max_chars: int = 400) -> str:
    """Return the value as shortened text, with secrets masked and control characters made harmless."""
    return make_printable(shorten(str(value), max_chars))


def prose(text: str, max_chars: int = 600) -> Markup:
    """Return the text as escaped HTML, with <code> around anything in backticks and around a bare command."""
    text = plain_text(text, max_chars)
    html = _as_code(text) if _BARE_COMMAND.fullmatch(text) else _mark_up_code_spans(text)

    has_right_to_left_text = any(unicodedata.bidirectional(character) in _RIGHT_TO_LEFT_CLASSES for character in text)
    if has_right_to_left_text:  # isolate it, so that it does not reorder the text around it
        return Markup("<bdi>{}</bdi>").format(html)
    return html


def _mark_up_code_spans(text: str) -> Markup:
    parts = _CODE_SPAN.split(text)  # plain text and code alternate
    return Markup().join(_as_code(part) if index % 2 else part for index, part in enumerate(parts))


def _as_code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(text)
