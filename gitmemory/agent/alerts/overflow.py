"""Directives that no longer fit the brief."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitmemory.agent.alerts.alert import Alert, dismissing
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.directives import Directive
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.core.text.words import counted

_NAMED = 8
_ADVICE = (
    "end those that are done with `gitmemory directive retire N`, and keep a rule in every brief with "
    "`gitmemory directive add --standing TEXT`"
)


def left_out(situation: Situation) -> Iterator[Alert]:
    """Old directives that fall out are one need, dismissed once. Standing or unread ones that do are another."""
    from gitmemory.agent.brief.compose import directives_left_out  # here, as the brief itself shows alerts

    missing = directives_left_out(situation)
    pressing = [directive for directive in missing if directive.standing or not directive.acks]
    yield from _told(situation, pressing, "standing or unacknowledged directive")
    yield from _told(situation, [directive for directive in missing if directive not in pressing], "older directive")


def _told(situation: Situation, missing: Sequence[Directive], sort: str) -> Iterator[Alert]:
    if missing:
        numbers = ", ".join(str(directive.number) for directive in missing[:_NAMED]) + ", …" * (len(missing) > _NAMED)
        subject = f"{sort} {situation.given[missing[0].number - 1].said.identity}"
        text = f"The brief has no room for all of {counted(len(missing), sort)}: number {numbers}"
        action = f"{_ADVICE}; or `{dismissing(NeedKind.DIRECTIVE.id_of(subject))}`."
        yield Alert("directive", text, action, kind=NeedKind.DIRECTIVE, subject=subject)
