"""What needs attention: one list of alerts, from which the agent, the owner and `doctor` each take theirs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Flag, auto

from gitmemory.agent.alerts import (
    agent,
    commits,
    doubted_directives,
    files,
    owner,
    proposals,
    publishing,
    review,
    runs,
    saving,
    setup,
    undone,
)
from gitmemory.agent.alerts.alert import Alert as Alert
from gitmemory.agent.alerts.alert import Situation as Situation


class Reader(Flag):
    BRIEF = auto()
    OWNER = auto()  # `status`, and all that shows its list; only an alert that has a kind is a need
    ASIDE = auto()  # the report's news, which asks nothing of the owner
    DOCTOR = auto()


_NEWS, _FAULT = Reader.BRIEF | Reader.ASIDE, Reader.DOCTOR | Reader.OWNER
_FINDERS: tuple[tuple[Callable[[Situation], Iterable[Alert]], Reader], ...] = (  # in the order that they are shown
    (owner.waiting_items, Reader.OWNER),
    (owner.budget, Reader.OWNER),
    (owner.uncounted_spending, Reader.OWNER),
    (publishing.leaks, Reader.OWNER),
    (publishing.held_files, Reader.OWNER),
    (proposals.waiting_changes, Reader.OWNER),
    (review.doubtful_runs, Reader.OWNER),
    (doubted_directives.edited, Reader.OWNER),
    (doubted_directives.unconfirmed, Reader.OWNER),
    (owner.items_waiting_for_others, Reader.ASIDE),
    (doubted_directives.unacknowledged, Reader.ASIDE),
    (undone.taken_back, Reader.BRIEF),
    (commits.charter_changes, Reader.BRIEF),
    (proposals.not_in_force, Reader.BRIEF),
    (commits.losses, Reader.BRIEF),
    (commits.outside_runs, Reader.ASIDE),
    (commits.repairs, Reader.BRIEF),
    (files.conflicts, _NEWS),
    (runs.waiting_events, _NEWS),
    (runs.notes, _NEWS),
    (files.leftovers, _NEWS),
    (commits.repairs_counted, Reader.ASIDE),
    (setup.unreadable_files, _FAULT),
    (setup.git_set_up, _FAULT),
    (setup.verifier, _FAULT),
    (setup.missing_files, _FAULT),
    (agent.client, Reader.DOCTOR),
    (agent.hooks_off, Reader.DOCTOR),
    (runs.standstill, _FAULT),
    (runs.streaks, Reader.OWNER),
    (runs.slowness, Reader.DOCTOR),
    (runs.failing_commands, _FAULT),
    (saving.obstacles, _FAULT),
    (saving.failing_steps, _FAULT),
    (publishing.rescued_work, _FAULT | Reader.BRIEF),
)


def alerts(situation: Situation, reader: Reader) -> list[Alert]:
    return [alert for find, readers in _FINDERS if reader in readers for alert in situation.found_by(find)]
