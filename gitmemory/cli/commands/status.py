"""The `gitmemory status` command."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import click

from gitmemory.agent.ledger.budget import format_budget
from gitmemory.agent.ledger.spending import format_money
from gitmemory.agent.status.needs import Need
from gitmemory.agent.status.summary import NOTHING_COULD_BE_READ, Status
from gitmemory.api.memory import Memory
from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK
from gitmemory.cli.output import format_need
from gitmemory.cli.shared import format_option, open_memory, print_result
from gitmemory.core.base import clock
from gitmemory.core.text.durations import format_time_ago
from gitmemory.core.text.words import format_count

_MAX_PROCESSES = 8  # reading a repository for the first time can take 100 MB
# The program's name at the start of a suggested command, as in "gitmemory resume" or "run `git push`".
_PROGRAM_NAME = re.compile(r"(^|`)(gitmemory|git)(?= )")


@click.command()
@click.argument("folders", nargs=-1, metavar="[DIR]...")
@click.option(
    "--since",
    default="1d",
    metavar="WHEN",
    help="Count changes and spending since this date, time or age, such as 2026-03-31 or 3d. The default is 1d.",
)
@click.option(
    "--dismiss",
    multiple=True,
    metavar="ID",
    help="Mark the item with this id as dealt with, so that it is no longer listed. This makes an empty commit.",
)
@format_option()
def status(folders: tuple[str, ...], since: str, dismiss: tuple[str, ...]) -> int:
    """Show whether the agent needs your attention.

    This lists the agent's questions, failed runs and other problems, each with what to do about it. It also sums up
    recent changes and spending. Give several DIRs to see several agents at once.

    The exit code is 1 if anything needs you, unless you give --dismiss. This reads only the local repository: it
    contacts no remote, and does not run the check commands in the config.
    """
    memory_by_folder = {folder: open_memory(folder) for folder in folders or (".",)}
    memories = list(memory_by_folder.values())

    lines = []
    for need_id in dismiss:
        need = _dismiss(memories, need_id)
        lines.append(f"Dismissed {need.kind} {need.id}.")

    statuses = _read_statuses(memories, since)
    agents = [replace(agent, path=folder) for folder, agent in zip(memory_by_folder, statuses, strict=True)]
    agents_with_needs = [agent for agent in agents if agent.needs]
    agents_without_needs = [agent for agent in agents if not agent.needs]
    for agent in agents_with_needs + agents_without_needs:
        lines += _format_agent(agent)

    if len(folders) > 1:
        count = len(agents_with_needs)
        lines += ["", f"{count or 'None'} of {format_count(len(agents), 'agent')} {_conjugate_need(count)} you."]

    exit_code = EXIT_FINDINGS if agents_with_needs and not dismiss else EXIT_OK
    return print_result({"agents": agents}, lambda: "\n".join(lines), exit_code)


def _dismiss(memories: Sequence[Memory], need_id: str) -> Need:
    """Dismiss a need, which is something that waits for the owner, in whichever memory has it."""
    for memory in memories:
        if any(need.id == need_id.strip().lower() for need in memory.status().needs):
            return memory.dismiss(need_id)
    return memories[0].dismiss(need_id)  # this raises the error for an unknown id


def _read_statuses(memories: Sequence[Memory], since: str) -> list[Status]:
    """Return the status of each memory. Several are read in parallel processes, which show no progress bar."""
    if len(memories) == 1:
        return [memories[0].status(since=since)]

    from concurrent.futures import ProcessPoolExecutor

    process_count = min(len(memories), os.cpu_count() or 1, _MAX_PROCESSES)
    paths = [memory.path for memory in memories]
    with ProcessPoolExecutor(process_count) as pool:
        return list(pool.map(partial(_read_status, since=since), paths))


def _read_status(path: Path, since: str) -> Status:
    return Memory(path).status(since=since)


def _format_agent(agent: Status) -> list[str]:
    """Return a headline for one agent, followed by indented lines about its activity and its needs."""
    subject = format_count(len(agent.needs), "thing") if agent.needs else "nothing"
    sentence = f"{subject} {_conjugate_need(len(agent.needs))} you."
    headline = sentence.capitalize() if agent.path == "." else f"{agent.path}: {sentence}"

    details = []
    if NOTHING_COULD_BE_READ not in agent.doubts:
        details += _format_activity(agent)
    for need in agent.needs:
        action = _add_folder_to_commands(need.action, agent.path)
        details += format_need(replace(need, action=action))
    return [headline] + [f"  {line}" for line in details]


def _add_folder_to_commands(text: str, folder: str) -> str:
    """Add `-C folder` to each git or gitmemory command in the text, so that it works from the current folder."""
    if folder == ".":
        return text
    return _PROGRAM_NAME.sub(lambda match: f"{match[0]} -C {shlex.quote(folder)}", text)


def _format_activity(agent: Status) -> list[str]:
    """Return lines about the last run, the changes to the memory, the spending and the budget."""
    last_run = "No run yet."
    if agent.last_run:
        last_run = f"Last run {format_time_ago(agent.last_run.time, clock.now())}: {agent.last_run.outcome}."

    start = datetime.fromisoformat(agent.since).astimezone(UTC)
    changes = ", ".join(f"{count} {event}" for event, count in agent.changes.items() if count) or "no change"

    lines = [f"{last_run} Since {start:%Y-%m-%d %H:%M} UTC: {changes}; {_format_spending(agent)}."]
    if agent.budget:
        lines.append(f"Budget: {format_budget(agent.budget)}.")
    return lines


def _format_spending(agent: Status) -> str:
    amounts = " and ".join(format_money(amount, currency) for currency, amount in agent.spent.items())
    if not agent.doubts:
        return f"{amounts or 'nothing'} spent"
    return f"{amounts or 'no known sum'} spent (not counted: {'; '.join(agent.doubts)})"


def _conjugate_need(subject_count: int) -> str:
    return "need" if subject_count > 1 else "needs"
