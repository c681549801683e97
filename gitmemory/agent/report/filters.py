"""How the page shows times and text."""

from __future__ import annotations

import re
import unicodedata
from datetime import UTC, datetime

from markupsafe import Markup

from gitmemory.core.text.secrets.masking import printable
from gitmemory.core.text.words import shorten


def utc(moment: str | datetime) -> str:
    """The page has one time zone, which is also that of run ids and directives."""
    try:
        return f"{datetime.fromisoformat(str(moment)).astimezone(UTC):%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return "an unknown time"


def shown(text: object, limit: int = 400) -> str:
    return printable(shorten(str(text), limit))


def prose(text: str, limit: int = 600) -> Markup:
    """What stands between backticks is set as code, and so is a bare command. All of it stays text."""
    words = shown(text, limit)
    parts = ["", words] if re.fullmatch(r"gitmemory [^`]*", words) else re.split(r"`+([^`]+)`+", words)
    html = Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))
    is_right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in words)
    return Markup("<bdi>{}</bdi>").format(html) if is_right_to_left else html
