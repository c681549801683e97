"""List and dismiss needs. A need is an alert that only the owner can resolve."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gitmemory.agent.alerts import ShownIn, find_alerts
from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.setup import is_fixed_by_init
from gitmemory.agent.alerts.situation import Situation, load_situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import DISMISS_TRAILER
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.writing import commit_files
from gitmemory.core.store.store import Store


@dataclass(frozen=True)
class Need:
    """Something that only the owner can resolve. `since` is when it began, or None if that is unknown."""

    id: str
    kind: str
    text: str
    since: str | None
    action: str


def find_needs(situation: Situation) -> list[Need]:
    """Return the needs that have not been dismissed, most urgent first."""
    return [convert_to_need(alert) for alert in _find_alerts_for_owner(situation)]


def convert_to_need(alert: Alert) -> Need:
    return Need(id=alert.id, kind=str(alert.kind), text=alert.text, since=alert.since or None, action=alert.action)


def dismiss_need(store: Store, need_id: str) -> Need:
    """Dismiss a need and return it. The dismissal is recorded in an empty commit, so that every clone sees it."""
    if store.author.is_agent:
        raise UsageError("only the owner can dismiss a need, and only from outside a run")

    alert_by_id = {alert.id: alert for alert in _find_alerts_for_owner(load_situation(store))}
    alert = alert_by_id.get(need_id.strip().lower())
    if not alert:
        raise UsageError(f'no need has the id "{need_id}"; `gitmemory status` lists them')
    if not alert.is_dismissible:
        raise UsageError(f"this {alert.kind} need cannot be dismissed; it ends when its cause is fixed: {alert.action}")

    dismissed_ids = alert.covered_ids or [alert.id]
    trailers = "".join(f"{DISMISS_TRAILER}: {dismissed_id}\n" for dismissed_id in dismissed_ids)
    message = f"Dismiss a {alert.kind} alert\n\n{trailers}"
    with write_lock(store.repository):
        while not commit_files(store.objects, store.repository.head(), {}, message):
            continue  # someone else committed first, so try again on the new HEAD
    return convert_to_need(alert)


def _find_alerts_for_owner(situation: Situation) -> list[Alert]:
    """Return the alerts that need the owner, sorted by kind. Alerts with the same id have one fix, and are merged."""
    alert_by_id: dict[str, Alert] = {}
    for alert in find_alerts(situation, ShownIn.STATUS):
        if not alert.kind:
            continue
        if is_fixed_by_init(alert) and not situation.is_set_up:
            continue  # nothing is broken: the owner is only looking
        if alert.is_dismissible and alert.id in situation.dismissed_ids:
            continue

        earlier = alert_by_id.setdefault(alert.id, alert)
        if earlier.text != alert.text:
            alert_by_id[alert.id] = replace(earlier, text=f"{earlier.text}; {alert.text}")

    kinds_in_order = list(NeedKind)
    return sorted(alert_by_id.values(), key=lambda alert: kinds_in_order.index(alert.kind or NeedKind.SETUP))
