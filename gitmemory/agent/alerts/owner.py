"""What waits for a word from the owner: questions, blocked items and the budget."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.agent.alerts.alert import Alert, dismissing
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.ledger.budget import NEARLY_SPENT, in_words
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.records import Uncounted


def waiting_items(situation: Situation) -> Iterator[Alert]:
    for waiting in situation.waiting:
        if waiting.answer is None:
            action = f"gitmemory answer {waiting.id} TEXT"
            yield Alert(waiting.kind, waiting.text, action, waiting.since, waiting.kind, waiting.subject)


def items_waiting_for_others(situation: Situation) -> Iterator[Alert]:
    owners = {waiting.line for waiting in situation.waiting}
    for item in situation.todo.items:
        if item.status == "blocked" and item.line not in owners:
            yield Alert("blocked", item.item, title=f"Waits for {item.unblocks}")


def budget(situation: Situation) -> Iterator[Alert]:
    """Reaching the limit is a new need, so that the owner is told again."""
    if (found := situation.budget) and (found.stops_runs or found.spent >= NEARLY_SPENT * found.limit):
        text = in_words(found) + (". Runs are skipped" if found.stops_runs else "")
        wait = "" if found.per == "total" else f", or wait for the next {found.per}"
        mend = "set the rate" if found.stops_runs and found.left else "raise limit"
        subject = f"{found.since} {found.limit} {'spent' if found.stops_runs else 'near'}"
        action = f"{mend} under [budget] in {situation.store.root.config} and commit that{wait}."
        yield Alert("budget", text, action, kind=NeedKind.BUDGET, subject=subject)


def uncounted_spending(situation: Situation) -> Iterator[Alert]:
    """A dismissal holds for the period. One of a client that gives only tokens holds for good."""
    if not (found := situation.enforcement):
        return
    for gap in (each for each in found.gaps if each.mend):
        subject = f"uncounted {gap.cause}" + ("" if gap.cause == Uncounted.TOKENS else f" {found.budget.since}")
        action = f"{gap.mend}. To go on without that, `{dismissing(NeedKind.BUDGET.id_of(subject))}`."
        text = f"The budget cannot be enforced. It does not count {gap.text}"
        yield Alert("budget", text, action, kind=NeedKind.BUDGET, subject=subject, is_lasting=True)
