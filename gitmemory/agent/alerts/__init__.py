"""Find the alerts for a repository: the things that are wrong or are waiting for someone.

A finder is a function that looks for one sort of problem and yields an Alert for each case. `_FINDERS` lists all the
finders, with the commands that show their alerts. An alert that only the owner can resolve is called a need.
"""

from __future__ import annotations

from enum import Flag, auto

from gitmemory.agent.alerts import (
    commits,
    damage,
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
    silence,
    sizes,
)
from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Finder, Situation


class ShownIn(Flag):
    """The commands that show a finder's alerts."""

    STATUS = auto()  # the owner's needs; notifications, `doctor` and the report repeat them
    DOCTOR = auto()
    BRIEF = auto()
    REPORT = auto()  # the report's news section, which asks nothing of the owner


# Alerts are shown in this order.
_FINDERS: dict[Finder, ShownIn] = {
    # Things that are waiting for the owner
    owner.find_items_waiting_for_owner: ShownIn.STATUS,
    owner.find_low_budget: ShownIn.STATUS,
    owner.find_uncounted_spending: ShownIn.STATUS,
    publishing.find_leaked_secrets: ShownIn.STATUS,
    damage.find_standing_damage: ShownIn.STATUS,
    publishing.find_held_files: ShownIn.STATUS,
    proposals.find_proposals_for_owner: ShownIn.STATUS,
    review.find_runs_to_review: ShownIn.STATUS,
    sizes.find_files_over_tool_limit: ShownIn.STATUS,
    doubted_directives.find_edited_directives: ShownIn.STATUS,
    doubted_directives.find_unconfirmed_directives: ShownIn.STATUS,
    doubted_directives.find_directives_resting_on_retracted: ShownIn.STATUS,
    overflow.find_directives_missing_from_brief: ShownIn.STATUS,
    # News
    owner.find_items_waiting_for_others: ShownIn.REPORT,
    doubted_directives.find_unacknowledged_directives: ShownIn.REPORT,
    commits.find_owner_undos: ShownIn.BRIEF,
    commits.find_values_to_check: ShownIn.BRIEF,
    commits.find_charter_changes: ShownIn.BRIEF,
    proposals.find_proposals_for_agent: ShownIn.BRIEF,
    commits.find_lost_entries: ShownIn.BRIEF,
    commits.find_changes_outside_runs: ShownIn.REPORT,
    commits.find_repairs: ShownIn.BRIEF,
    files.find_merge_conflicts: ShownIn.BRIEF | ShownIn.REPORT,
    runs.find_unrecorded_events: ShownIn.BRIEF | ShownIn.REPORT,
    runs.find_run_notes: ShownIn.BRIEF | ShownIn.REPORT,
    files.find_uncommitted_changes: ShownIn.BRIEF | ShownIn.REPORT,
    commits.summarize_repairs: ShownIn.REPORT,
    # Problems with the setup or with the runs
    setup.find_unreadable_files: ShownIn.DOCTOR | ShownIn.STATUS,
    setup.find_files_missing_from_git: ShownIn.STATUS | ShownIn.BRIEF,
    setup.find_git_setup_problems: ShownIn.DOCTOR,
    setup.find_git_problems_after_init: ShownIn.STATUS,
    setup.find_signature_check_problem: ShownIn.DOCTOR | ShownIn.STATUS,
    setup.find_missing_files_and_invalid_schedules: ShownIn.DOCTOR | ShownIn.STATUS,
    setup.find_client_problems: ShownIn.DOCTOR,
    setup.find_disabled_hooks: ShownIn.DOCTOR,
    runs.find_reasons_runs_do_not_start: ShownIn.DOCTOR | ShownIn.STATUS,
    silence.find_silent_agent: ShownIn.DOCTOR | ShownIn.STATUS,
    runs.find_failed_or_idle_runs: ShownIn.STATUS,
    runs.find_slow_restore: ShownIn.DOCTOR,
    runs.find_failing_checks_and_deliveries: ShownIn.DOCTOR | ShownIn.STATUS,
    saving.find_obstacles_to_saving: ShownIn.DOCTOR | ShownIn.STATUS,
    saving.find_save_and_sync_failures: ShownIn.DOCTOR | ShownIn.STATUS,
    publishing.find_rescued_work: ShownIn.DOCTOR | ShownIn.STATUS | ShownIn.BRIEF,
}


def find_alerts(situation: Situation, command: ShownIn) -> list[Alert]:
    """Return the alerts that `command` shows. The finders of other commands are not run."""
    shown = []
    for finder, shown_in in _FINDERS.items():
        if command in shown_in:
            shown += situation.run_finder(finder)
    return shown
