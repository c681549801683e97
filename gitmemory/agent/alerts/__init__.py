"""What needs attention: one list of alerts. Each command that shows alerts is a filter of it."""

from __future__ import annotations

from enum import Flag, auto

from gitmemory.agent.alerts import (
    commits,
    doubted_directives,
    files,
    overflow,
    owner,
    proposals,
    publishing,
    review,
    runs,
    saving,
    setup,
)
from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Finder, Situation


class ShownIn(Flag):
    STATUS = auto()  # the owner's needs, which notifications, `doctor` and the report repeat
    DOCTOR = auto()
    BRIEF = auto()
    REPORT = auto()  # its news, which asks nothing of the owner


# In the order that they are shown.
_FINDERS: dict[Finder, ShownIn] = {
    # What waits for the owner
    owner.waiting_items: ShownIn.STATUS,
    owner.budget: ShownIn.STATUS,
    owner.uncounted_spending: ShownIn.STATUS,
    publishing.leaks: ShownIn.STATUS,
    publishing.held_files: ShownIn.STATUS,
    proposals.waiting_changes: ShownIn.STATUS,
    review.doubtful_runs: ShownIn.STATUS,
    doubted_directives.edited: ShownIn.STATUS,
    doubted_directives.unconfirmed: ShownIn.STATUS,
    overflow.left_out: ShownIn.STATUS,
    # News
    owner.items_waiting_for_others: ShownIn.REPORT,
    doubted_directives.unacknowledged: ShownIn.REPORT,
    commits.taken_back: ShownIn.BRIEF,
    commits.charter_changes: ShownIn.BRIEF,
    proposals.not_in_force: ShownIn.BRIEF,
    commits.losses: ShownIn.BRIEF,
    commits.outside_runs: ShownIn.REPORT,
    commits.repairs: ShownIn.BRIEF,
    files.conflicts: ShownIn.BRIEF | ShownIn.REPORT,
    runs.waiting_events: ShownIn.BRIEF | ShownIn.REPORT,
    runs.notes: ShownIn.BRIEF | ShownIn.REPORT,
    files.leftovers: ShownIn.BRIEF | ShownIn.REPORT,
    commits.repairs_counted: ShownIn.REPORT,
    # What is wrong with the set-up or the runs
    setup.unreadable_files: ShownIn.DOCTOR | ShownIn.STATUS,
    setup.git_set_up: ShownIn.DOCTOR | ShownIn.STATUS,
    setup.verifier: ShownIn.DOCTOR | ShownIn.STATUS,
    setup.missing_files: ShownIn.DOCTOR | ShownIn.STATUS,
    setup.client: ShownIn.DOCTOR,
    setup.hooks_off: ShownIn.DOCTOR,
    runs.standstill: ShownIn.DOCTOR | ShownIn.STATUS,
    runs.streaks: ShownIn.STATUS,
    runs.slowness: ShownIn.DOCTOR,
    runs.failing_commands: ShownIn.DOCTOR | ShownIn.STATUS,
    saving.obstacles: ShownIn.DOCTOR | ShownIn.STATUS,
    saving.failing_steps: ShownIn.DOCTOR | ShownIn.STATUS,
    publishing.rescued_work: ShownIn.DOCTOR | ShownIn.STATUS | ShownIn.BRIEF,
}


def alerts(situation: Situation, command: ShownIn) -> list[Alert]:
    """Return the alerts that a command shows. No other finder is run."""
    found = []
    for finder, shown_in in _FINDERS.items():
        if command in shown_in:
            found += situation.found_by(finder)
    return found
