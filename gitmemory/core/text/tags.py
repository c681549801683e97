"""Tags: the `(name: value)` notes in an entry."""

from __future__ import annotations

import re

CHECK, UNTIL, RECONFIRMED, IMPORTED, CONFLICT = "check", "until", "reconfirmed", "imported", "conflict"
BELIEF = "belief"  # the id of the one that a retraction takes out
AFTER = "after"  # the day that a task waits for
BOOKKEEPING = (UNTIL, RECONFIRMED, IMPORTED, CONFLICT)  # these say nothing of what the entry claims


def values(text: str, name: str) -> list[str]:
    """What follows each `name:`, up to a bracket or a semicolon. Several tags may share one pair of brackets."""
    return re.findall(rf"(?i)[(\[;,] ?{name}: ?(?=([^()\[\];]{{1,200}}))", text)


def spans(text: str, name: str) -> list[range]:
    """Where each such tag stands, up to its closing bracket."""
    return [range(*match.span()) for match in re.finditer(rf"(?i)[(\[] ?{name}:[^()\[\]]*", text)]


def opening(name: str) -> str:
    return f"({name}: "


def written(name: str, value: str) -> str:
    return f"{opening(name)}{value})"


def without(text: str, name: str) -> str:
    return re.sub(rf" ?{re.escape(opening(name))}[^()]*\)", "", text)
