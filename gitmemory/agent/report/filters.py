"""The Jinja filters that format times and text for the HTML report."""

from __future__ import annotations

import unicodedata
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache

from markupsafe import Markup

from gitmemory.agent.report.markup import parse_markdown, to_html
from gitmemory.core.base.model import Moment
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import shorten

# A whole text that is one command, without backticks: "gitmemory resume"
_BARE_COMMAND = regex(r"gitmemory [^`]*")
_RIGHT_TO_LEFT_CLASSES = ("R", "AL")  # Unicode's classes for Hebrew and Arabic letters, among others


def utc(time: str | datetime) -> str:
    """Format a time in UTC. The page uses only that time zone, as run ids and directives do."""
    try:
        return f"{datetime.fromisoformat(str(time)).astimezone(UTC):%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return "an unknown time"


@lru_cache(maxsize=1024)  # many beliefs have the same moment
def moment_in_utc(moment: Moment) -> Moment:
    """Return the same moment with its date in UTC, so that its `day` agrees with the times on the page."""
    try:
        return replace(moment, date=datetime.fromisoformat(moment.date).astimezone(UTC).isoformat())
    except (ValueError, OverflowError):
        return moment


def plain_text(value: object, max_chars: int = 400) -> str:
    """Return the value as shortened text, with secrets masked and control characters made harmless."""
    return make_printable(shorten(str(value), max_chars))


def prose(text: str, max_chars: int | None = 600) -> Markup:
    """Return Markdown as escaped HTML, and a bare command as code. With None for `max_chars`, nothing is cut."""
    if max_chars and len(text) > max_chars:
        text = shorten(text, max_chars)
    if _BARE_COMMAND.fullmatch(text):
        text = f"`{text}`"
    html = to_html(parse_markdown(text))

    if _has_right_to_left_text(text):  # isolate it, so that it does not reorder the text around it
        return Markup("<bdi>{}</bdi>").format(html)
    return html


def _has_right_to_left_text(text: str) -> bool:
    if text.isascii():
        return False
    return any(unicodedata.bidirectional(character) in _RIGHT_TO_LEFT_CLASSES for character in set(text))
