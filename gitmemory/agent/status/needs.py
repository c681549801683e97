"""The owner's needs, and dismissing one."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gitmemory.agent.alerts import Alert, Reader, Situation, alerts
from gitmemory.agent.status.overflow import left_out
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import DISMISS_TRAILER
from gitmemory.core.base.need_kinds import NeedKind
from gitmemory.core.check.unreadable import making_do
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


def situation_of(store: Store, has_turn: bool = False) -> Situation:
    """A file that cannot be read is a need of its own, and hides no other."""
    readable, faults = making_do(store)
    situation = Situation(readable, has_turn)
    if faults:
        situation.unreadable = faults
    return situation


def needs(situation: Situation) -> list[Need]:
    return [as_need(alert) for alert in _standing(situation)]


def as_need(alert: Alert) -> Need:
    return Need(alert.id, str(alert.kind), alert.text, alert.since or None, alert.action)


def dismiss(store: Store, name: str) -> Need:
    """An empty commit records it, so that every clone agrees."""
    if store.context.is_in_run:
        raise UsageError("only the owner dismisses a need, from outside a run")
    alert = next((alert for alert in _standing(situation_of(store)) if alert.id == name.strip().lower()), None)
    if not alert:
        raise UsageError(f'no need has the id "{name}"; `gitmemory status` lists them')
    if not alert.may_be_dismissed:
        raise UsageError(f"a need of the kind {alert.kind} is not dismissed, but ends with its cause: {alert.action}")
    lines = "".join(f"{DISMISS_TRAILER}: {each}\n" for each in alert.covers or [alert.id])
    with write_lock(store.repository):
        while not commit_files(store.objects, store.repository.head(), {}, f"Dismiss a {alert.kind} alert\n\n{lines}"):
            continue  # someone committed meanwhile
    return as_need(alert)


def _standing(situation: Situation) -> list[Alert]:
    """Alerts that share an id share a mend, and are told as one."""
    found: dict[str, Alert] = {}
    for alert in (*alerts(situation, Reader.OWNER), *situation.found_by(left_out)):
        if alert.kind and not (alert.may_be_dismissed and alert.id in situation.dismissed):
            first = found.setdefault(alert.id, alert)
            found[alert.id] = first if first.text == alert.text else replace(first, text=f"{first.text}; {alert.text}")
    return sorted(found.values(), key=lambda each: list(NeedKind).index(each.kind or NeedKind.SETUP))
