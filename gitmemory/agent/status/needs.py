"""The owner's needs, and dismissing one."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gitmemory.agent.alerts import ShownIn, alerts
from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation, situation_of
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import DISMISS_TRAILER
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.writing import commit_files
from gitmemory.core.store.store import Store


@dataclass(frozen=True)
class Need:
    """Something that only the owner can settle. `since` is None where its start is not known."""

    id: str
    kind: str
    text: str
    since: str | None
    action: str


def needs(situation: Situation) -> list[Need]:
    return [as_need(alert) for alert in _open_needs(situation)]


def as_need(alert: Alert) -> Need:
    return Need(alert.id, str(alert.kind), alert.text, alert.since or None, alert.action)


def dismiss(store: Store, name: str) -> Need:
    """An empty commit records it, so that every clone agrees."""
    if store.author.is_agent:
        raise UsageError("only the owner dismisses a need, from outside a run")
    alert = next((alert for alert in _open_needs(situation_of(store)) if alert.id == name.strip().lower()), None)
    if not alert:
        raise UsageError(f'no need has the id "{name}"; `gitmemory status` lists them')
    if not alert.may_be_dismissed:
        raise UsageError(f"a need of the kind {alert.kind} is not dismissed, but ends with its cause: {alert.action}")
    lines = "".join(f"{DISMISS_TRAILER}: {each}\n" for each in alert.covers or [alert.id])
    with write_lock(store.repository):
        while not commit_files(store.objects, store.repository.head(), {}, f"Dismiss a {alert.kind} alert\n\n{lines}"):
            continue  # someone committed meanwhile
    return as_need(alert)


def _open_needs(situation: Situation) -> list[Alert]:
    """Return the alerts that need the owner, by kind. Those that share an id have one fix, and are joined."""
    found: dict[str, Alert] = {}
    for alert in alerts(situation, ShownIn.STATUS):
        if not alert.kind or (alert.may_be_dismissed and alert.id in situation.dismissed):
            continue
        first = found.setdefault(alert.id, alert)
        if first.text != alert.text:
            found[alert.id] = replace(first, text=f"{first.text}; {alert.text}")
    kinds = list(NeedKind)
    return sorted(found.values(), key=lambda alert: kinds.index(alert.kind or NeedKind.SETUP))
