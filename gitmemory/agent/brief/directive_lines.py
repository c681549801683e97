"""The directives as lines of the brief, the most needed first."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.agent.directives import Directive, is_in_force
from gitmemory.core.formats.directive_phrases import is_passing
from gitmemory.core.text import dates


def standing_lines(directives: Sequence[Directive]) -> list[str]:
    return [_line(directive) for directive in sorted(filter(_stands, directives), key=_rank)]


def other_lines(directives: Sequence[Directive]) -> list[str]:
    others = [directive for directive in directives if is_in_force(directive) and not _stands(directive)]
    ended = {
        "Archived": sum(directive.archived for directive in directives),
        "Retired": sum(directive.retired for directive in directives),
    }
    counts = [f"{how}, and not in force: {count}" for how, count in ended.items() if count]
    return [*map(_line, sorted(others, key=_rank)), *counts]


def owed_a_place(directives: Sequence[Directive]) -> dict[int, str]:
    """The line of each directive that the owner would expect every run to read, by its number."""
    return {
        directive.number: _line(directive)
        for directive in directives
        if is_in_force(directive) and not _is_spent(directive)
    }


def _stands(directive: Directive) -> bool:
    """An agent cannot give its own words that place."""
    return directive.standing and directive.confirmed and is_in_force(directive)


def _is_spent(directive: Directive) -> bool:
    return bool(directive.acks) and is_passing(directive.text)


def _rank(directive: Directive) -> tuple[bool, bool, int]:
    return bool(directive.acks), _is_spent(directive), -directive.number


def _line(directive: Directive) -> str:
    marks = "acknowledged" if directive.acks else "NOT ACKNOWLEDGED"
    doubt = "" if directive.confirmed else ", not confirmed by the owner"
    day = f"{directive.date}: " if directive.date and not dates.mentions(directive.text.partition("\n")[0]) else ""
    text = directive.text if day else directive.text.replace("\n", ": ", 1)
    return f"#{directive.number} [{marks}{doubt}] {day}{text}"
