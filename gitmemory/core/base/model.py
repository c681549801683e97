"""The values that every layer shares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Level = Literal["error", "warning", "off"]

UNCOMMITTED = "0" * 40  # git's own name for the commit that does not exist yet


@dataclass(frozen=True)
class Place:
    path: str
    line: int


@dataclass(frozen=True)
class Finding:
    """One fault, where it is, and how to mend it. `commit` is set by an audit; `related` has the entries it names."""

    rule: str
    level: str
    path: str
    line: int
    column: int
    message: str
    help: str
    excerpt: str = ""
    commit: str | None = None
    related: tuple[Place, ...] = ()

    @property
    def place(self) -> Place:
        return Place(self.path, self.line)


def warning_at(place: Place, rule: str, message: str, related: tuple[Place, ...] = (), excerpt: str = "") -> Finding:
    """A finding about an entry as it stands, and not about a change."""
    return Finding(rule, "warning", place.path, place.line, 1, message, "", excerpt, related=related)


@dataclass(frozen=True)
class Concern:
    """A finding as a belief lists it.

    `rule` is broken-source, conflicting-entry, duplicate-entry, dead-idea or planted-order.
    """

    rule: str
    message: str
    related: tuple[Place, ...] = ()


class Findings(list[Finding]):
    """A list of findings, which also answers to the name that it has in JSON."""

    @property
    def findings(self) -> list[Finding]:
        return self


def errors_in(findings: list[Finding]) -> list[Finding]:
    return [found for found in findings if found.level == "error"]


@dataclass(frozen=True)
class Moment:
    """A commit in a belief's life. Where the history is cut or unreadable, the true one is `at_or_before` it."""

    commit: str
    date: str  # the author's, in ISO 8601
    author: str
    at_or_before: bool = False
    path: str = ""  # the file that held it then

    @property
    def day(self) -> str:
        """In words."""
        return f"{'at or before ' * self.at_or_before}{self.date[:10]}"


def known_time(moment: Moment) -> str:
    """Empty for what is not committed: its date is the present, and moves with each look."""
    return "" if moment.commit == UNCOMMITTED else moment.date


Progress = Callable[[int, int], None]  # told how far a long pass has come: done, and in all


@dataclass(frozen=True)
class Fixed:
    """How many of a file's entries were given a date, and how many were moved."""

    path: str
    dated: int
    moved: int
