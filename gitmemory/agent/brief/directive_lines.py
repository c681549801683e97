"""Select the owner's directives for the brief, the most important first, and format them.

A directive is an instruction from the owner to the agent. A standing directive is a permanent rule, and has its own
section in the brief. A directive is confirmed if the owner, and not the agent, committed it.
"""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.agent.directives import Directive, is_in_force
from gitmemory.core.formats.directive_phrases import is_one_off
from gitmemory.core.text import dates


def select_standing_directives(directives: Sequence[Directive]) -> list[Directive]:
    return sorted(filter(_is_standing_rule, directives), key=_rank_by_importance)


def select_other_directives(directives: Sequence[Directive]) -> list[Directive]:
    active = [directive for directive in directives if is_in_force(directive) and not _is_standing_rule(directive)]
    return sorted(active, key=_rank_by_importance)


def count_inactive_directives(directives: Sequence[Directive]) -> list[str]:
    lines = []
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
        directive.number: format_directive(directive)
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


def format_directive(directive: Directive) -> str:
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
