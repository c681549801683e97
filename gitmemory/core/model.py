"""The values that every layer shares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Level = Literal["error", "warning", "off"]

UNCOMMITTED = "0" * 40  # git's own name for the commit that does not exist yet


@dataclass(frozen=True)
class Finding:
    """One fault, where it is, and how to mend it. `commit` is set by an audit."""

    rule: str
    level: str
    path: str
    line: int
    column: int
    message: str
    help: str
    excerpt: str = ""
    commit: str | None = None


class Findings(list[Finding]):
    """A list of findings, which also answers to the name that it has in JSON."""

    @property
    def findings(self) -> list[Finding]:
        return self


def errors_in(findings: list[Finding]) -> list[Finding]:
    return [found for found in findings if found.level == "error"]


@dataclass(frozen=True)
class Moment:
    """A commit in a belief's life. Where a shallow clone cuts the history, the true one is `at_or_before` it."""

    commit: str
    date: str  # the author's, in ISO 8601
    author: str
    at_or_before: bool = False


Progress = Callable[[int, int], None]  # told how far a long pass has come: done, and in all
