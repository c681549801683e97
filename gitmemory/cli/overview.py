"""Format what `gitmemory status` prints: a table of facts about each agent, and then what it needs from its owner."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

from gitmemory.agent.ledger.balance import Ledger, describe_balance
from gitmemory.agent.ledger.budget import format_budget
from gitmemory.agent.ledger.spending import format_money
from gitmemory.agent.runs.records import Outcome
from gitmemory.agent.status.sizes import MemoryFile
from gitmemory.agent.status.summary import NOTHING_COULD_BE_READ, LastChange, Status
from gitmemory.cli.output import format_need
from gitmemory.cli.terminal import Style, join, pad, paint, terminal_width, wrap
from gitmemory.core.base import clock
from gitmemory.core.rules.files import NEAR_CAP_SHARE
from gitmemory.core.text.durations import format_time_ago
from gitmemory.core.text.words import format_count, format_paths, shorten

_LABEL_WIDTH = len("Last change  ")
_NEED_INDENT = 6  # of the rows into which a need's long line is broken
_MAX_LISTED_FILES = 5
_MAX_LISTED_PATHS = 2
_MAX_ACTION_CHARS = 200
_INIT_HINT = "gitmemory is not set up here, so no commit is checked. `gitmemory init` does that."

# The program's name at the start of a suggested command, as in "gitmemory resume" or "run `git push`".
_PROGRAM_NAME = re.compile(r"(^|`)(gitmemory|git)(?= )(?! -C )")


def format_overviews(agents: Sequence[Status]) -> list[str]:
    """Return the lines for one agent or, for several, a titled part for each, starting with those that have needs."""
    if len(agents) == 1:
        return _format_agent(agents[0])

    lines: list[str] = []
    for agent in sorted(agents, key=lambda agent: not agent.needs):
        lines += [paint(f"{agent.path}:", "bold"), *filter(None, _format_agent(agent)), ""]
    count = sum(1 for agent in agents if agent.needs)
    return [*lines, f"{count or 'None'} of {format_count(len(agents), 'agent')} {_conjugate_need(count)} you."]


def _format_agent(agent: Status) -> list[str]:
    if NOTHING_COULD_BE_READ in agent.doubts:
        return _format_needs(agent)

    lines = _format_table(agent)
    if agent.needs or not agent.no_memory:  # with nothing read, "nothing needs you" would be a guess
        lines += ["", *_format_needs(agent)]
    if not agent.is_set_up and not agent.no_memory:
        hint = _add_folder_to_commands(f"Hint: {_INIT_HINT}", agent.path)
        lines += ["", wrap(paint(hint, "dim"), terminal_width())]
    return lines


# The table


def _format_table(agent: Status) -> list[str]:
    lines = []
    previous_label = ""
    for label, value in _list_facts(agent):
        shown_label = "" if label == previous_label else label
        row = join([pad(paint(shown_label, "dim"), _LABEL_WIDTH), value])
        lines.append(wrap(row, terminal_width(), indent=_LABEL_WIDTH))
        previous_label = label
    return lines


def _list_facts(agent: Status) -> Iterator[tuple[str, str]]:
    """Yield a label and a value for each fact that applies to this agent."""
    for line in _describe_memory(agent):
        yield "Memory", line
    if agent.last_change:
        yield "Last change", _describe_last_change(agent.last_change)
    if agent.uncommitted:
        yield "Uncommitted", format_paths(agent.uncommitted, most=_MAX_LISTED_FILES)
    if agent.last_run:
        outcome = paint(agent.last_run.outcome, "" if agent.last_run.outcome == Outcome.COMPLETE else "red")
        yield "Last run", join([f"{format_time_ago(agent.last_run.time, clock.now())}: ", outcome])
    if recent := _describe_recent_work(agent):
        yield "Since", recent
    if agent.ledger and (agent.ledger.balances or agent.ledger.unread):
        yield "Balance", _describe_balance(agent.ledger)
    if agent.budget:
        yield "Budget", format_budget(agent.budget)
    if agent.next_action:
        yield "Next action", shorten(agent.next_action, _MAX_ACTION_CHARS)


def _describe_memory(agent: Status) -> list[str]:
    """Return a line for each of the first few files, and one for the rest. A nearly full file is always listed."""
    if agent.no_memory:
        return [_add_folder_to_commands(agent.no_memory, agent.path)]

    lines = []
    unlisted_files = []
    for index, file in enumerate(agent.files):
        if index < _MAX_LISTED_FILES or file.share_of_limit > NEAR_CAP_SHARE:
            lines.append(_describe_file(file))
        else:
            unlisted_files.append(file)

    rest = []
    if unlisted_files:
        entry_count = sum(file.entries for file in unlisted_files)
        rest.append(f"{format_count(len(unlisted_files), 'more file')} with {format_count(entry_count, 'entry')}")
    if agent.notes:
        rest.append(f"{format_count(agent.notes, 'file')} of notes")
    if rest:
        lines.append(", and ".join(rest))
    return lines or ["no file was read"]


def _describe_file(file: MemoryFile) -> str:
    """Return a line such as "MEMORY.md: 42 entries, 8,120 of OpenClaw's 20,000 characters"."""
    if not file.limit:
        size = format_count(file.size, file.unit.removesuffix("s"))
    elif file.limit_of == "gitmemory":
        size = f"{file.size:,} of {file.limit:,} {file.unit}"
    else:
        size = f"{file.size:,} of {file.limit_of}'s {file.limit:,} {file.unit}"

    style: Style = ""
    if file.share_of_limit > 1:
        size += " (too large)"
        style = "red"
    elif file.share_of_limit > NEAR_CAP_SHARE:
        size += " (nearly full)"
        style = "yellow"
    return join([paint(file.path, "bold"), f": {format_count(file.entries, 'entry')}, ", paint(size, style)])


def _describe_last_change(change: LastChange) -> str:
    author = "the agent" if change.run else change.author
    counts = _format_changes(change.changes) or "edits"
    paths = format_paths(change.paths, most=_MAX_LISTED_PATHS)
    return f"{format_time_ago(change.time, clock.now())}, by {author} ({change.commit[:8]}): {counts} in {paths}"


def _describe_recent_work(agent: Status) -> str:
    """Return the changes, income and spending since the start, or "" if the other facts say it all."""
    changes = _format_changes(agent.changes)
    has_money = bool(agent.ledger or agent.last_run or agent.spent)
    if not changes and not has_money:
        return ""

    start = datetime.fromisoformat(agent.since).astimezone(UTC)
    text = f"{start:%Y-%m-%d %H:%M} UTC: {changes or 'no change'}"
    if has_money:
        text += f"; {_describe_money(agent)}"
    return text


def _describe_money(agent: Status) -> str:
    unknown_or_zero = "no known sum" if agent.doubts else "nothing"
    text = f"{_format_amounts(agent.spent) or unknown_or_zero} spent"
    if agent.earned:
        text = f"{_format_amounts(agent.earned)} earned, {text}"
    if agent.doubts:
        text += f" (not counted: {'; '.join(agent.doubts)})"
    return text


def _describe_balance(ledger: Ledger) -> str:
    return describe_balance(ledger, _format_amounts(ledger.balances) or "none").removeprefix("Balance: ")


def _format_changes(count_by_event: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {event}" for event, count in count_by_event.items() if count)


def _format_amounts(amount_by_currency: Mapping[str, Decimal]) -> str:
    return " and ".join(format_money(amount, currency) for currency, amount in amount_by_currency.items())


# The needs


def _format_needs(agent: Status) -> list[str]:
    if not agent.needs:
        return [paint("Nothing needs you.", "green")]

    count = len(agent.needs)
    lines: list[str] = [paint(f"{format_count(count, 'thing')} {_conjugate_need(count)} you.", "yellow")]
    for need in agent.needs:
        action = _add_folder_to_commands(need.action, agent.path)
        for line in format_need(replace(need, action=action)):
            lines.append(wrap(f"  {line}", terminal_width(), indent=_NEED_INDENT))
    return lines


def _add_folder_to_commands(text: str, folder: str) -> str:
    """Add `-C folder` to each git or gitmemory command in the text, so that it works from the current folder."""
    if folder == ".":
        return text
    return _PROGRAM_NAME.sub(lambda match: f"{match[0]} -C {shlex.quote(folder)}", text)


def _conjugate_need(subject_count: int) -> str:
    return "need" if subject_count > 1 else "needs"
