"""Alerts for the owner's directives that do not fit in the brief, the summary that the agent reads in every run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitmemory.agent.alerts.alert import Alert, format_dismiss_command
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.directives import Directive
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.core.text.words import format_count

_MAX_LISTED_NUMBERS = 8

# These two descriptions are hashed into the ids of the alerts, so they must not be reworded.
_IMPORTANT_GROUP = "standing or unacknowledged directive"
_OLDER_GROUP = "older directive"


def find_directives_missing_from_brief(situation: Situation) -> Iterator[Alert]:
    """Yield one alert for the missing directives that are standing (permanent) or unread, and one for the rest.

    With two alerts, the owner can dismiss the one about old directives and still hear about important ones.
    """
    if not situation.directives:
        return
    # Imported here to avoid a cycle: the brief itself shows alerts.
    from gitmemory.agent.brief.compose import find_omitted_directives

    omitted = find_omitted_directives(situation)
    important = [directive for directive in omitted if directive.standing or not directive.acks]
    older = [directive for directive in omitted if directive not in important]
    if important:
        yield _make_alert(situation, important, _IMPORTANT_GROUP)
    if older:
        yield _make_alert(situation, older, _OLDER_GROUP)


def _make_alert(situation: Situation, omitted: Sequence[Directive], group: str) -> Alert:
    numbers = [str(directive.number) for directive in omitted[:_MAX_LISTED_NUMBERS]]
    if len(omitted) > _MAX_LISTED_NUMBERS:
        numbers.append("…")

    first_omitted = situation.traced_directives[omitted[0].number - 1]
    subject = f"{group} {first_omitted.parsed.identity}"
    text = f"The brief is too short to show {format_count(len(omitted), group)} in full: number {', '.join(numbers)}"
    action = (
        "retire the finished directives with `gitmemory directive retire N`, and keep a rule in every brief with "
        "`gitmemory directive add --standing TEXT`. "
        f"To dismiss this need, run `{format_dismiss_command(NeedKind.DIRECTIVE, subject)}`."
    )
    return Alert("directive", text, action, kind=NeedKind.DIRECTIVE, subject=subject)
