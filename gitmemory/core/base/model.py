"""Small value types that every layer shares.

An entry is one list item, table row or paragraph of a memory file. A belief is an entry followed through its rewrites.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Level = Literal["error", "warning", "off"]

# A callback that a long operation calls with the number of items done and the total number of items.
Progress = Callable[[int, int], None]

UNCOMMITTED = "0" * 40  # the commit id that git uses for changes that are not committed yet


@dataclass(frozen=True)
class Place:
    """A line of a file."""

    path: str
    line: int


@dataclass(frozen=True)
class Finding:
    """A problem that a rule found: where it is, what is wrong, and how to fix it."""

    rule: str
    level: str
    path: str
    line: int
    column: int
    message: str  # what is wrong
    help: str  # how to fix it
    excerpt: str = ""
    commit: str | None = None  # set only by an audit
    related: tuple[Place, ...] = ()  # the other entries that the message mentions

    @property
    def place(self) -> Place:
        return Place(self.path, self.line)


def warning_at(place: Place, rule: str, message: str, related: tuple[Place, ...] = (), excerpt: str = "") -> Finding:
    """Return a warning about the current state of an entry, as opposed to a change to it."""
    return Finding(
        rule=rule,
        level="warning",
        path=place.path,
        line=place.line,
        column=1,
        message=message,
        help="",
        excerpt=excerpt,
        related=related,
    )


@dataclass(frozen=True)
class Concern:
    """A short form of a finding, attached to the belief that it is about.

    `rule` is one of broken-source, conflicting-entry, duplicate-entry, dead-idea and planted-order.
    """

    rule: str
    message: str
    related: tuple[Place, ...] = ()


class Findings(list[Finding]):
    """A list of findings. It is also available as `.findings`, to match the key in the JSON output."""

    @property
    def findings(self) -> list[Finding]:
        return self


def only_errors(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.level == "error"]


@dataclass(frozen=True)
class Moment:
    """The commit at which something happened to a belief, such as its first appearance."""

    commit: str
    date: str  # the author date, in ISO 8601
    author: str
    at_or_before: bool = False  # earlier history is missing or unreadable, so the real commit may be older
    path: str = ""  # the file that contained the belief in that commit

    @property
    def day(self) -> str:
        """The day as it is shown to users: "2026-03-02" or "at or before 2026-03-02"."""
        day = self.date[: len("YYYY-MM-DD")]
        if self.at_or_before:
            return f"at or before {day}"
        return day


def date_if_committed(moment: Moment) -> str:
    """Return the date of a committed moment, or "" for an uncommitted one, whose date is always the current time."""
    if moment.commit == UNCOMMITTED:
        return ""
    return moment.date


@dataclass(frozen=True)
class Fixed:
    """A summary of the changes that `check --fix` made to one file."""

    path: str
    dated: int  # the number of entries that were given a date
    moved: int  # the number of entries that were moved
