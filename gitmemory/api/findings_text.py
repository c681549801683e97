"""Format findings as plain text, which suits both people and models, or as GitHub Actions annotations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gitmemory.core.base.model import Finding, only_errors
from gitmemory.core.text.words import format_count, one_line, shorten

if TYPE_CHECKING:
    from gitmemory.agent.memory.lookup.near import Near

_MAX_RULES_IN_SUMMARY = 5  # so that a commit prints at most ten lines, counting the hook's last line and git's output
_RULES_LISTED_FIRST = ("secret", "mass-deletion", "missing-file", "append-only", "loader-limit", "charter-change")
_MAX_ENTRIES_WITH_NEIGHBOURS = 5
_MAX_NEIGHBOUR_CHARS = 200
_MAX_KILLED_IDEAS = 5

# The characters that GitHub requires to be percent-encoded in a workflow command.
_SPECIAL_IN_MESSAGE = "%\r\n"
_SPECIAL_IN_PROPERTY = "%\r\n:,"


def format_findings(findings: Sequence[Finding]) -> str:
    """Format each finding in full: its location and message, the text that it is about, and how to fix it."""
    lines = []
    for finding in findings:
        lines.append(f"{format_location(finding)}{finding.level}[{finding.rule}] {finding.message}")
        if finding.excerpt:
            lines.append(f"    {finding.excerpt}")
        lines.append(f"  help: {finding.help}")
    return "\n".join(lines)


def summarize_by_rule(findings: Sequence[Finding]) -> str:
    """Format findings compactly, as one line for each of the most important rules."""

    def importance(finding: Finding) -> tuple[bool, bool]:
        return finding.level != "error", finding.rule not in _RULES_LISTED_FIRST  # False sorts first

    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=importance):
        groups[finding.level, finding.rule].append(finding)

    shown_groups = list(groups.values())[:_MAX_RULES_IN_SUMMARY]
    return "\n".join(_summarize_group(group) for group in shown_groups)


def format_similar_entries(entries: Sequence[Near]) -> list[str]:
    """Return lines that list the existing entries most similar to each new entry.

    The reader decides what to do about them. Most are only on the same subject, and need no action. A killed
    idea is shown apart, since the advice to forget an entry must not apply to it.
    """
    from gitmemory.core.matching.killed_ideas import describe_killed_idea

    with_neighbours = []
    killed_lines = []
    for entry in entries:
        ideas = [neighbour for neighbour in entry.related if neighbour.is_killed]
        killed_lines += [describe_killed_idea(f"{entry.path}:{entry.line}", idea.text) for idea in ideas]
        if others := [neighbour for neighbour in entry.related if neighbour not in ideas]:
            with_neighbours.append(replace(entry, related=others))

    lines = _format_neighbours(with_neighbours) + killed_lines[:_MAX_KILLED_IDEAS]
    if len(killed_lines) > _MAX_KILLED_IDEAS:
        lines.append("More killed ideas are listed by `gitmemory check --format json`.")
    return lines


def _format_neighbours(entries: Sequence[Near]) -> list[str]:
    if not entries:
        return []

    lines = []
    for entry in entries[:_MAX_ENTRIES_WITH_NEIGHBOURS]:
        lines.append(f"Nearest to {entry.id} ({entry.path}:{entry.line}):")
        for neighbour in entry.related:
            lines.append(f"  {neighbour.id} {shorten(neighbour.text, _MAX_NEIGHBOUR_CHARS)}")

    omitted_count = len(entries) - _MAX_ENTRIES_WITH_NEIGHBOURS
    if omitted_count > 0:
        lines.append(f"Similar entries for {omitted_count} more are listed by `gitmemory check --format json`.")
    lines.append("If one of these entries is now out of date or a duplicate, `gitmemory forget ID` removes it.")
    return lines


def format_counts(findings: Sequence[Finding]) -> str:
    """Return a phrase such as "1 error, 2 warnings" or "no findings"."""
    error_count = len(only_errors(list(findings)))
    warning_count = len(findings) - error_count

    parts = []
    if error_count:
        parts.append(format_count(error_count, "error"))
    if warning_count:
        parts.append(format_count(warning_count, "warning"))
    return ", ".join(parts) or "no findings"


def format_backstop_notice(commits: Sequence[str]) -> str:
    """Return a line that lists the backstop commits, which saved an agent's uncommitted work, or "" for none."""
    if not commits:
        return ""
    short_ids = " ".join(commit[:8] for commit in commits)
    return (
        "Marked as backstops (commits of work that an agent left uncommitted), "
        f"and so checked only against the protected rules: {short_ids}"
    )


def format_github_annotations(findings: Sequence[Finding]) -> str:
    """Format findings as GitHub Actions workflow commands, such as `::error file=MEMORY.md,line=3,...::message`."""
    lines = []
    for finding in findings:
        path = _percent_encode(finding.path, _SPECIAL_IN_PROPERTY)
        properties = f"file={path},line={finding.line},col={finding.column},title={finding.rule}"
        message = f"{finding.message}\nhelp: {finding.help}"
        if finding.commit:
            message = f"{finding.commit[:8]}: {message}"
        lines.append(f"::{finding.level} {properties}::{_percent_encode(message, _SPECIAL_IN_MESSAGE)}")
    return "\n".join(lines)


def format_location(finding: Finding) -> str:
    """Return a prefix such as "3f9c2ab1 MEMORY.md:4:1: ", or "" if the finding is not about a file."""
    if not finding.path:
        return ""
    location = f"{finding.path}:{finding.line}:{finding.column}: "
    if finding.commit:
        return f"{finding.commit[:8]} {location}"
    return location


def _summarize_group(findings: Sequence[Finding]) -> str:
    """Return one line for findings of the same rule and level."""
    first, *others = findings
    if not others:
        note = ""
    elif first.level == "error":  # name every location, so that one retry can fix them all
        locations = ", ".join(f"{finding.path}:{finding.line}" for finding in others)
        note = f" (also at {locations})"
    else:
        note = f" (and {len(others)} more)"

    location = f"{first.path}:{first.line}:{first.column}"
    return one_line(f"{location}: {first.level}[{first.rule}] {first.message}{note}; {first.help}")


def _percent_encode(text: str, special_characters: str) -> str:
    """Escape text for a workflow command, so that text from a file cannot start a command of its own."""
    return "".join(f"%{ord(char):02X}" if char in special_characters else char for char in text)
