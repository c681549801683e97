"""The lines of a to-do list or a ledger that could not be read, as they are shown."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gitmemory.core.markdown.entry import Entry

_MOST_CAUSES = 4


@dataclass(frozen=True)
class UnreadRow:
    line: int
    text: str
    problem: str


def summed_up(rows: Sequence[UnreadRow], most: int) -> tuple[Sequence[UnreadRow], list[str]]:
    """The first few rows, and a line for the commonest causes among the rest."""
    causes: dict[str, list[int]] = defaultdict(list)
    for row in rows[most:]:
        causes[re.sub(r'"[^"]*"|(?<=line )\d+|(?<=amounts )\(.*\)', "…", row.problem)].append(row.line)
    commonest = sorted(causes.items(), key=lambda cause: -len(cause[1]))[:_MOST_CAUSES]
    told = [f"{len(lines):,} more from line {lines[0]} on: {problem}" for problem, lines in commonest]
    others = len(rows[most:]) - sum(len(lines) for _, lines in commonest)
    return rows[:most], told + ([f"{others:,} more for other reasons"] if others else [])


def unread_row(entry: Entry, why: str) -> UnreadRow:
    return UnreadRow(entry.line, entry.text, why)
