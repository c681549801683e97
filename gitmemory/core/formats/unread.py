"""Report the lines of a to-do list or a ledger that could not be read as a task or a transaction."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text.patterns import regex

_MAX_PROBLEMS_IN_SUMMARY = 4
# Matches the parts of a problem that differ from row to row: a quotation, a line number or a list of amounts.
_ROW_SPECIFIC_DETAIL = regex(r'"[^"]*"|(?<=line )\d+|(?<=amounts )\(.*\)')


@dataclass(frozen=True)
class UnreadRow:
    """A line that could not be read, and why."""

    line: int
    text: str
    problem: str


def unread_row(entry: Entry, problem: str) -> UnreadRow:
    return UnreadRow(entry.line, entry.text, problem)


def summarize_rows(rows: Sequence[UnreadRow], max_shown: int) -> tuple[Sequence[UnreadRow], list[str]]:
    """Return the first few rows to show in full, and lines that summarize the other rows by their problem."""
    shown_rows = rows[:max_shown]
    other_rows = rows[max_shown:]

    lines_by_problem: dict[str, list[int]] = defaultdict(list)
    for row in other_rows:
        problem = _ROW_SPECIFIC_DETAIL.sub("…", row.problem)
        lines_by_problem[problem].append(row.line)
    problems = sorted(lines_by_problem, key=lambda problem: len(lines_by_problem[problem]), reverse=True)

    summary = []
    remaining_count = len(other_rows)
    for problem in problems[:_MAX_PROBLEMS_IN_SUMMARY]:
        lines = lines_by_problem[problem]
        summary.append(f"{len(lines):,} more from line {lines[0]} on: {problem}")
        remaining_count -= len(lines)
    if remaining_count:
        summary.append(f"{remaining_count:,} more for other reasons")
    return shown_rows, summary
