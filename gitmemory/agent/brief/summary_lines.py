"""Write the lines for the smaller sections of the brief: the ledger, the to-do list, notes, runs and size limits."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.brief.tags import TaggedText, Tagger, describe_false_cause
from gitmemory.agent.ledger.balance import Ledger, describe_balance
from gitmemory.agent.ledger.budget import Budget, format_budget
from gitmemory.agent.memory.lookup.consequences import summarize_advice
from gitmemory.agent.memory.verify.doubts import (
    RESTS_ON_RETRACTED,
    Doubt,
    group_by_false_belief,
    without_repeated_doubts,
)
from gitmemory.agent.runs.records import RunRecord
from gitmemory.agent.todo.items import Todo, TodoItem
from gitmemory.core.check.file_changes import limit_used_by_other_files
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.formats.unread import summarize_rows
from gitmemory.core.rules.files import NEAR_CAP_SHARE, measure_cap_usage
from gitmemory.core.store.skills import Skill
from gitmemory.core.store.store import Store
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.words import shorten

_MAX_UNCOUNTED_ROWS = 3
_MAX_LATER_STEPS = 3
_MAX_NOTE_ENTRIES = 10
_MAX_DOUBTED_TEXT_CHARS = 90
_MAX_RUN_OUTPUT_CHARS = 240
_BYTES_PER_TOKEN = 4  # a rough average


def describe_budget(budget: Budget | None) -> list[str]:
    if not budget:
        return []
    return [f"{format_budget(budget)}. At the limit, runs stop."]


def describe_ledger(store: Store, ledger: Ledger, tagger: Tagger) -> list[str | TaggedText]:
    """Return a line with the balance in each currency, followed by lines about any rows that were not counted."""
    if not ledger.balances and not ledger.unread:
        has_ledger = bool(store.read_primary(LEDGER).text)
        return ["No transactions yet."] if has_ledger else []

    this_month = ledger.months.get(f"{store.today:%Y-%m}", {})
    balances = [
        f"{amount:f} {currency} ({this_month.get(currency, 0):+} this month)"
        for currency, amount in ledger.balances.items()
    ]
    lines: list[str | TaggedText] = [describe_balance(ledger, ", ".join(balances) or "none")]

    first_rows, summaries_of_rest = summarize_rows(ledger.unread, _MAX_UNCOUNTED_ROWS)
    path = store.layout.primary_path(LEDGER)
    lines += [tagger.tag(path, row.line, f"Not counted, line {row.line}: {row.problem}") for row in first_rows]
    lines += [f"Not counted, {summary}" for summary in summaries_of_rest]
    return lines


def describe_next_action(
    store: Store, todo: Todo, unreadable_paths: Collection[str], tagger: Tagger
) -> str | TaggedText:
    """Return the to-do item that the agent should work on next, or explain why there is none."""
    path = store.layout.primary_path(TODO)
    has_only_unparsed_lines = todo.unread and not todo.items
    if not todo.next_action and (path in unreadable_paths or has_only_unparsed_lines):
        return f"Not known: no task could be read from {path}. Read it yourself."

    for task in todo.items:
        if task.item == todo.next_action:
            origin = f" (from {todo.source}:{task.line})" if todo.source else ""
            text = task.text_with_date(store.today) + origin + _warn_if_possibly_done(todo, task)
            return tagger.tag(todo.source or path, task.line, text)

    if not (path and store.current_snapshot.find_path(path)):
        return "None found: there is no to-do list, and no open list of next steps was recognized."

    unfinished_statuses = {task.status for task in todo.items} - {"done"}
    if not unfinished_statuses:
        cause = "the list is empty"
    elif "open" in unfinished_statuses:
        cause = "every open item is blocked or is due on a later day"
    else:
        cause = "every open item is blocked"
    return f"None: {cause}. Choose one from the charter's goals, and `gitmemory todo add` it."


def _warn_if_possibly_done(todo: Todo, task: TodoItem) -> str:
    for row in todo.unread:
        if row.line == task.line:
            return f" (It may be done already: {row.problem}.)"
    return ""


def describe_later_tasks(store: Store, todo: Todo, tagger: Tagger) -> Sequence[str | TaggedText]:
    """Return a line for each open to-do item other than the next action. Of a memory's steps, list only a few."""
    path = todo.source or store.layout.primary_path(TODO)
    tasks = _select_other_tasks(todo, "open")
    lines = [tagger.tag(path, task.line, task.text_with_date(store.today)) for task in tasks]
    if todo.source and len(lines) > _MAX_LATER_STEPS + 1:
        return [*lines[:_MAX_LATER_STEPS], f"{len(lines) - _MAX_LATER_STEPS} more: `gitmemory todo`"]
    return lines


def describe_blocked_tasks(situation: Situation, todo: Todo, tagger: Tagger) -> list[TaggedText]:
    """Return a line for each blocked to-do item, starting with those that the owner has answered.

    An answer that the owner typed into the directives file does not update the item, so the agent has to.
    """
    answer_by_line = {item.line: item.answer for item in situation.items_waiting_for_owner if item.answer}
    path = situation.store.layout.primary_path(TODO)
    answered = []
    unanswered = []
    for task in _select_other_tasks(todo, "blocked"):
        if task.line in answer_by_line:
            text = f"Answered in directive #{answer_by_line[task.line]}, so tick or unblock it: {task.item}"
            answered.append(tagger.tag(path, task.line, text))
        else:
            unanswered.append(tagger.tag(path, task.line, task.text_with_date(situation.store.today)))
    return answered + unanswered


def _select_other_tasks(todo: Todo, status: str) -> list[TodoItem]:
    return [task for task in todo.items if task.status == status and task.item != todo.next_action]


def quote_end_of_note(store: Store, path: str, tagger: Tagger) -> list[TaggedText]:
    """Return the last few entries of a note, starting from the end of the file."""
    entries = NOTES.live_entries(store.read(path, NOTES))
    last_first = entries[::-1]
    return [tagger.mark(path, entry.line, entry.labelled_text) for entry in last_first[:_MAX_NOTE_ENTRIES]]


def describe_doubts(doubts: Sequence[Doubt]) -> list[str]:
    """Return a line for each entry that the agent should verify again, with the reason, most serious first."""
    lines = []
    consequences = _describe_consequences(doubts)
    for doubt in without_repeated_doubts(doubts):
        if doubt.reason == RESTS_ON_RETRACTED:
            lines += consequences  # all of them, in the place of the first
            consequences = []
        elif doubt.id:
            lines.append(f"{doubt.id} {shorten(doubt.text, _MAX_DOUBTED_TEXT_CHARS)} — {doubt.message}")
        else:
            lines.append(doubt.message)
    return lines


def _describe_consequences(doubts: Sequence[Doubt]) -> list[str]:
    """Return a line of ids for each retracted belief, and in full only the entries that no other section lists."""
    # A directive is marked among the directives, and only the owner can settle it.
    doubts = [doubt for doubt in doubts if doubt.entry_kind != "directive"]

    lines = []
    unlisted = []
    for group in group_by_false_belief(doubts):
        ids = ", ".join(doubt.id for doubt in group)
        lines.append(f"What {describe_false_cause(group[0])} (see `gitmemory verify`): {ids}")
        for doubt in group:
            if doubt.entry_kind in ("ledger row", "note"):
                unlisted.append(doubt)
                text = shorten(without_causes(doubt.text), _MAX_DOUBTED_TEXT_CHARS)
                lines.append(f"{doubt.id} [rests on retracted] {text}")
    return lines + summarize_advice(unlisted)


def describe_skill(skill: Skill) -> str:
    version = f" v{skill.version}" if skill.version else ""
    return f"{skill.name}{version}: {skill.description} ({skill.path})"


def describe_run(record: RunRecord) -> str:
    if record.conversation:
        # Do not quote the output: what was said in one conversation must not leak into another.
        return f"{record.run} {record.outcome}: in a conversation"
    output = record.output[-_MAX_RUN_OUTPUT_CHARS:] or "no output"
    return f"{record.run} {record.outcome}: {output}"


def describe_size_limits(store: Store) -> list[str]:
    """Return lines that say how close each memory file is to its configured cap, and to other tools' size limits."""
    lines = []
    for role, _, path in store.layout.files:
        document = store.read(path, role)
        cap = store.enforced_config.caps.get(role.name)
        if cap and store.layout.is_capped(path, store.enforced_config):
            measures = list(measure_cap_usage(document, cap))
            amounts = ", ".join(f"{used:,} of {allowed:,} {unit}" for unit, used, allowed in measures)
            line = f"{path}: {amounts} (about {document.size // _BYTES_PER_TOKEN:,} tokens)"
            is_nearly_full = any(used > NEAR_CAP_SHARE * allowed for _, used, allowed in measures)
            if is_nearly_full and path == store.layout.primary_path(role):
                line += "; run `gitmemory compact`"
            lines.append(line)

        for limit in store.layout.tool_limits(path):
            size = limit.measure(document.text) + limit_used_by_other_files(limit, path, store.current_snapshot)
            if size > NEAR_CAP_SHARE * limit.amount:
                lines.insert(0, limit.describe_usage(path, size))  # a warning goes first, so that it is not left out
            elif role is MEMORY and not limit.is_total:
                lines.append(f"{path}: {size:,} of {limit.tool}'s {limit.amount:,} {limit.unit}")
    return list(dict.fromkeys(lines))  # without duplicates
