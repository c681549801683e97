"""Alerts for things that are waiting for the owner's decision: questions, blocked to-do items and the budget."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.agent.alerts.alert import CRASH_REMINDER_PERIOD, Alert, format_dismiss_command
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.ledger.budget import BUDGET_WARNING_SHARE, format_budget
from gitmemory.agent.ledger.spending import spending_since
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.records import UncountedReason
from gitmemory.core.store.store import Store


def find_items_waiting_for_owner(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each question or blocked item that the owner has not answered."""
    for item in situation.items_waiting_for_owner:
        if item.answer is None:
            action = f"gitmemory answer {item.id} TEXT"
            yield Alert(item.kind, item.text, action, since=item.since, kind=item.kind, subject=item.subject)


def find_items_waiting_for_others(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each to-do item that is blocked by someone or something other than the owner."""
    lines_waiting_for_owner = {item.line for item in situation.items_waiting_for_owner}
    for task in situation.todo.items:
        if task.status == "blocked" and task.line not in lines_waiting_for_owner:
            yield Alert("blocked", task.item, title=f"Waits for {task.unblocks}")


def find_low_budget(situation: Situation) -> Iterator[Alert]:
    """Yield an alert if the budget is spent or nearly spent."""
    budget = situation.budget
    if not budget:
        return
    is_nearly_spent = budget.spent >= BUDGET_WARNING_SHARE * budget.limit
    if not (budget.stops_runs or is_nearly_spent):
        return

    text = format_budget(budget)
    if budget.stops_runs:
        text += ". Runs are skipped"

    # If runs stop while money is left, then their costs are in a currency that has no exchange rate.
    fix = "set the exchange rate in `rates`" if budget.stops_runs and budget.left else "raise `limit`"
    action = f"{fix} under [budget] in {situation.store.root.config_path} and commit the change"
    if budget.per != "total":
        action += f", or wait for the next {budget.per}"

    # The stage is part of the id, so that the owner is notified again when the limit is reached.
    stage = "spent" if budget.stops_runs else "near"
    subject = f"{budget.since} {budget.limit} {stage}"
    yield Alert("budget", text, f"{action}.", kind=NeedKind.BUDGET, subject=subject)


def find_uncounted_spending(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each sort of spending that the budget cannot count, if the owner can fix that."""
    enforcement = situation.enforcement
    if not enforcement:
        return

    for gap in enforcement.gaps:
        if not gap.fix:
            continue
        if gap.cause == UncountedReason.CUT_OFF and not _was_run_cut_off_lately(situation.store):
            continue  # the budget itself still says what it does not count

        # With the period's first day in the id, a dismissal lasts for that period only.
        # A client that reports only tokens will go on doing so, and so that dismissal is permanent.
        subject = f"uncounted {gap.cause}"
        if gap.cause != UncountedReason.TOKENS:
            subject += f" {enforcement.budget.since}"

        yield Alert(
            "budget",
            f"The budget cannot be enforced. It does not count {gap.text}",
            f"{gap.fix}. To dismiss this need, run `{format_dismiss_command(NeedKind.BUDGET, subject)}`.",
            kind=NeedKind.BUDGET,
            subject=subject,
            is_lasting=True,
        )


def _was_run_cut_off_lately(store: Store) -> bool:
    recent_spending = spending_since(store, store.now - CRASH_REMINDER_PERIOD)
    return any(gap.cause == UncountedReason.CUT_OFF for gap in recent_spending.gaps)
