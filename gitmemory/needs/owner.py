"""What waits for a word from the owner: questions, blocked items and the budget."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.kinds import Kind
from gitmemory.core.names import CONFIG_PATH
from gitmemory.needs.alert import Alert, Situation
from gitmemory.query import spending


def waiting_items(situation: Situation) -> Iterator[Alert]:
    for each in situation.waiting:
        if each.answer is None:
            action = f"gitmemory answer {each.id} TEXT"
            yield Alert(each.kind, each.text, action, each.since, each.kind, each.subject)


def items_waiting_for_others(situation: Situation) -> Iterator[Alert]:
    owners = {each.line for each in situation.waiting}
    for item in situation.todo.items:
        if item.status == "blocked" and item.line not in owners:
            yield Alert("blocked", item.item, title=f"Waits for {item.unblocks}")


def budget(situation: Situation) -> Iterator[Alert]:
    """Reaching the limit is a new need, so that the owner is told again."""
    if (found := situation.budget) and found.spent >= spending.NEARLY_SPENT * found.limit:
        text = spending.in_words(found) + ("" if found.left else ". Runs are skipped")
        wait = "" if found.per == "total" else f", or wait for the next {found.per}"
        action = f"raise limit under [budget] in {CONFIG_PATH} and commit that{wait}."
        subject = f"{found.since} {found.limit} {'near' if found.left else 'spent'}"
        yield Alert("budget", text, action, kind=Kind.BUDGET, subject=subject)
