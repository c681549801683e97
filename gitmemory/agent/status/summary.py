"""Summarize one agent's repository: its last run, what it needs from the owner, and recent changes and spending."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.ledger.budget import Budget
from gitmemory.agent.ledger.spending import spending_since
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.status.needs import Need, convert_to_need, find_needs
from gitmemory.core.base.errors import ConfigError, GitMemoryError
from gitmemory.core.beliefs.queries import log
from gitmemory.core.store.store import Store

NOTHING_COULD_BE_READ = "everything"  # the only item in `Status.doubts` when no figures could be read
_COUNTER_BY_EVENT = {
    "added": "added",
    "revived": "added",
    "revised": "revised",
    "removed": "removed",
    "retracted": "removed",
}


@dataclass(frozen=True)
class LastRun:
    """The most recent run: its id, its outcome, and the time at which it ended."""

    run: str
    outcome: str
    time: str


@dataclass(frozen=True)
class Status:
    """The state of one agent. `changes` and `spent` start at `since`. `doubts` says what `spent` may be missing."""

    path: str
    last_run: LastRun | None
    needs: list[Need]
    changes: dict[str, int]  # how many entries were added, revised and removed
    spent: dict[str, Decimal]  # by currency
    since: str
    budget: Budget | None = None
    doubts: list[str] = field(default_factory=list)


def build_status(path: str, get_situation: Callable[[], Situation], start: datetime) -> Status:
    """Return the status of the repository at `path`, with figures for the time since `start`.

    If the repository cannot be read, that is reported as a need and not raised.
    """
    empty_status = Status(
        path=path,
        last_run=None,
        needs=[],
        changes=_make_zero_counts(),
        spent={},
        since=start.isoformat(timespec="seconds"),
        doubts=[NOTHING_COULD_BE_READ],
    )
    try:
        return _fill_in_status(empty_status, get_situation(), start)
    except (GitMemoryError, OSError) as error:
        alert = Alert(
            "unreadable",
            f"the repository cannot be read: {error}",
            "check that the folder exists, and that `git status` works in it.",
            kind=NeedKind.SETUP,
        )
        return replace(empty_status, needs=[convert_to_need(alert)])


def _fill_in_status(empty_status: Status, situation: Situation, start: datetime) -> Status:
    without_figures = replace(empty_status, needs=find_needs(situation), last_run=_get_last_run(situation))
    try:
        changes = _count_changes(situation.store, empty_status.since)
        spending = spending_since(situation.store, start)
        budget = situation.budget
    except ConfigError:
        return without_figures  # the broken config is already one of the needs
    return replace(without_figures, changes=changes, spent=spending.sums, budget=budget, doubts=spending.doubts)


def _get_last_run(situation: Situation) -> LastRun | None:
    if not situation.records:
        return None
    record = situation.records[0]
    return LastRun(record.run, record.outcome, record.ended)


def _count_changes(store: Store, since: str) -> dict[str, int]:
    events, _ = log(store, None, since, None, None, with_notes=True, span="", lists_notes=True)
    counts = _make_zero_counts()
    for event in events:
        if counter := _COUNTER_BY_EVENT.get(event.event):
            counts[counter] += 1
    return counts


def _make_zero_counts() -> dict[str, int]:
    return {"added": 0, "revised": 0, "removed": 0}
