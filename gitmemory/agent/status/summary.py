"""One agent at a glance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.ledger.budget import Budget
from gitmemory.agent.ledger.spending import spending_since
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.status.needs import Need, as_need, needs
from gitmemory.core.base.errors import ConfigError, GitMemoryError
from gitmemory.core.beliefs.queries import log

UNREAD = "everything"  # the doubt of a status that has no figures
_COUNTED = {"added": "added", "revived": "added", "revised": "revised", "removed": "removed", "retracted": "removed"}


@dataclass(frozen=True)
class LastRun:
    run: str
    outcome: str
    time: str  # of its end


@dataclass(frozen=True)
class Status:
    """`changes` and `spent` cover the time from `since`. `doubts` says what `spent` may lack."""

    path: str
    last_run: LastRun | None
    needs: list[Need]
    changes: dict[str, int]
    spent: dict[str, Decimal]
    since: str
    budget: Budget | None = None
    doubts: list[str] = field(default_factory=list)


def status(path: str, get_situation: Callable[[], Situation], start: datetime) -> Status:
    """A repository that cannot be read is a need, and no error."""
    since, nothing = start.isoformat(timespec="seconds"), dict.fromkeys(_COUNTED.values(), 0)
    try:
        situation = get_situation()
        store, found = situation.store, needs(situation)
        last = next((LastRun(record.run, record.outcome, record.ended) for record in situation.records), None)
        with suppress(ConfigError):  # which is among the needs
            events, _ = log(store, None, since, None, None, with_notes=True, span="", lists_notes=True)
            changes = nothing | Counter(_COUNTED[event.event] for event in events if event.event in _COUNTED)
            spent = spending_since(store, start)
            return Status(path, last, found, changes, spent.sums, since, situation.budget, spent.doubts)
        return Status(path, last, found, nothing, {}, since, None, [UNREAD])
    except (GitMemoryError, OSError) as error:
        alert = Alert(
            "unreadable",
            f"the repository cannot be read: {error}",
            "see that the folder is there, and that `git status` works in it.",
            kind=NeedKind.SETUP,
        )
        return Status(path, None, [as_need(alert)], nothing, {}, since, None, [UNREAD])
