"""Findings as text, for a model and a person alike, and as GitHub annotations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.text.words import counted, one_line, shorten

if TYPE_CHECKING:
    from gitmemory.agent.memory.lookup.near import Near

_MOST_RULES = 5  # with our last line and git's own, a commit stays within ten
_MOST_NEAR = 5  # entries
_PRESSING = ("secret", "mass-deletion", "missing-file", "append-only", "loader-limit", "charter-change")


def as_text(findings: Sequence[Finding]) -> str:
    lines = []
    for finding in findings:
        place = (
            f"{finding.commit[:8] + ' ' if finding.commit else ''}{finding.path}:{finding.line}:{finding.column}: "
            if finding.path
            else ""
        )
        lines += [
            f"{place}{finding.level}[{finding.rule}] {finding.message}",
            *([f"    {finding.excerpt}"] if finding.excerpt else []),
        ]
        lines.append(f"  help: {finding.help}")
    return "\n".join(lines)


def in_brief(findings: Sequence[Finding]) -> str:
    """A line for each of a few rules. An error names every place, so that one retry can mend them all."""
    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (each.level != "error", each.rule not in _PRESSING)):
        groups[finding.level, finding.rule].append(finding)
    lines = []
    for first, *others in list(groups.values())[:_MOST_RULES]:
        places = ", ".join(f"{each.path}:{each.line}" for each in others) if first.level == "error" else ""
        more = f" (also at {places})" if places else f" (and {len(others)} more)" if others else ""
        place = f"{first.path}:{first.line}:{first.column}"
        lines.append(one_line(f"{place}: {first.level}[{first.rule}] {first.message}{more}; {first.help}"))
    return "\n".join(lines)


def near_lines(near: Sequence[Near]) -> list[str]:
    """For a model to judge. Most neighbours are only on the same subject, and need nothing."""
    lines = []
    for each in near[:_MOST_NEAR]:
        lines.append(f"Nearest to {each.id} ({each.path}:{each.line}):")
        lines += [f"  {other.id} {shorten(other.text, 200)}" for other in each.related]
    if near[_MOST_NEAR:]:
        lines.append(f"And so for {len(near) - _MOST_NEAR} more, which `gitmemory check --format json` lists.")
    return [*lines, "If one is now out of date or said twice, `gitmemory forget ID` drops it."] if near else []


def tally(findings: Sequence[Finding]) -> str:
    errors = len(errors_in(list(findings)))
    counts = {"error": errors, "warning": len(findings) - errors}
    return ", ".join(counted(count, level) for level, count in counts.items() if count) or "no findings"


def backstops_named(commits: Sequence[str]) -> str:
    listed = " ".join(commit[:8] for commit in commits)
    if not commits:
        return ""
    return f"Marked as backstops, and held only to the protected rules: {listed}"


def as_annotations(findings: Sequence[Finding]) -> str:
    """Workflow commands. Escaping keeps a file's text from starting one of its own."""

    def escaped(text: str, also: str = "") -> str:
        return "".join(f"%{ord(each):02X}" if each in "%\r\n" + also else each for each in text)

    lines = []
    for each in findings:
        where = f"file={escaped(each.path, ':,')},line={each.line},col={each.column},title={each.rule}"
        message = f"{each.commit[:8] + ': ' if each.commit else ''}{each.message}\nhelp: {each.help}"
        lines.append(f"::{each.level} {where}::{escaped(message)}")
    return "\n".join(lines)
