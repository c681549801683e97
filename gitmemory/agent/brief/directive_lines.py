"""Format the owner's directives as lines of the brief, the most important first.

A directive is an instruction from the owner to the agent. A standing directive is a permanent rule, and has its own
section in the brief. A directive is confirmed if the owner, and not the agent, committed it.
"""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.agent.directives import Directive, is_in_force
from gitmemory.core.formats.directive_phrases import is_one_off
from gitmemory.core.text import dates


def format_standing_directives(directives: Sequence[Directive]) -> list[str]:
    standing = [directive for directive in directives if _is_standing_rule(directive)]
    return [_format_directive(directive) for directive in sorted(standing, key=_rank_by_importance)]


def format_other_directives(directives: Sequence[Directive]) -> list[str]:
    """Return a line for each active directive that is not standing, followed by counts of the inactive ones."""
    active = [directive for directive in directives if is_in_force(directive) and not _is_standing_rule(directive)]
    lines = [_format_directive(directive) for directive in sorted(active, key=_rank_by_importance)]

    archived_count = sum(directive.archived for directive in directives)
    if archived_count:
        lines.append(f"Archived, and not in force: {archived_count}")

    retired_count = sum(directive.retired for directive in directives)
    if retired_count:
        lines.append(f"Retired, and not in force: {retired_count}")
    return lines


def format_required_directives(directives: Sequence[Directive]) -> dict[int, str]:
    """Return the line for each directive that the owner would expect every run to read, by the directive's number."""
    return {
        directive.number: _format_directive(directive)
        for directive in directives
        if is_in_force(directive) and not _is_finished(directive)
    }


def _is_standing_rule(directive: Directive) -> bool:
    # It must be confirmed, or the agent could promote its own words to a permanent rule.
    return directive.standing and directive.confirmed and is_in_force(directive)


def _is_finished(directive: Directive) -> bool:
    """Return whether this is a one-time directive, such as an answer to a question, that the agent has acknowledged."""
    return bool(directive.acks) and is_one_off(directive.text)


def _rank_by_importance(directive: Directive) -> tuple[bool, bool, int]:
    """Return a sort key that puts unacknowledged directives first, finished ones last, and newer before older."""
    return bool(directive.acks), _is_finished(directive), -directive.number


def _format_directive(directive: Directive) -> str:
    """Return a line such as "#3 [acknowledged] 2026-03-02: No paid ads."."""
    status = "acknowledged" if directive.acks else "NOT ACKNOWLEDGED"
    if not directive.confirmed:
        status += ", not confirmed by the owner"

    first_line, _, _ = directive.text.partition("\n")
    if directive.date and not dates.find_dates(first_line):
        text = f"{directive.date}: {directive.text}"
    else:
        text = directive.text.replace("\n", ": ", 1)  # the first line is a heading for the rest
    return f"#{directive.number} [{status}] {text}"
