"""`gitmemory status`."""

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

from gitmemory.agent.ledger.budget import in_words
from gitmemory.agent.ledger.spending import sum_in_words
from gitmemory.agent.status.needs import Need
from gitmemory.agent.status.summary import UNREAD, Status
from gitmemory.api.memory import Memory
from gitmemory.cli.exits import FINDINGS, FINE
from gitmemory.cli.shared import formats, memory, show
from gitmemory.cli.telling import need_lines
from gitmemory.core.base import clock
from gitmemory.core.text.durations import ago
from gitmemory.core.text.words import counted

_MOST_AT_ONCE = 8  # repositories; a first reading of one can take 100 MB


@click.command()
@click.argument("folders", nargs=-1, metavar="[DIR]...")
@click.option(
    "--since", default="1d", metavar="WHEN", help="Count changes and spending from then; by default, for a day."
)
@click.option("--dismiss", multiple=True, metavar="ID", help="First end this need, with a commit.")
@formats()
def status(folders: tuple[str, ...], since: str, dismiss: tuple[str, ...]) -> int:
    """Say what needs you, in one agent's repository or in several.

    It exits with 1 if anything does, unless it was asked to dismiss. It asks no remote and runs no check.
    """
    memories = {each: memory(each) for each in folders or (".",)}
    ended = [_dismissed(list(memories.values()), each) for each in dismiss]
    found = _looked_at(list(memories.values()), since)
    agents = [replace(each, path=path) for path, each in zip(memories, found, strict=True)]
    lines = [f"Dismissed {need.kind} {need.id}." for need in ended]
    lines += [line for each in sorted(agents, key=lambda each: not each.needs) for line in _told(each)]
    waiting = sum(bool(each.needs) for each in agents)
    if folders[1:]:
        lines += ["", f"{waiting or 'None'} of {counted(len(agents), 'agent')} {_need_you(waiting)}."]
    return show({"agents": agents}, lambda: "\n".join(lines), FINDINGS if waiting and not dismiss else FINE)


def _looked_at(memories: Sequence[Memory], since: str) -> list[Status]:
    """Several are read on as many cores, and so with no progress bar."""
    if len(memories) == 1:
        return [memories[0].status(since=since)]
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(min(len(memories), os.cpu_count() or 1, _MOST_AT_ONCE)) as pool:
        return list(pool.map(partial(_status_of, since), [each.path for each in memories]))


def _status_of(since: str, path: Path) -> Status:
    return Memory(path).status(since=since)


def _dismissed(memories: Sequence[Memory], need: str) -> Need:
    holders = (each for each in memories if any(one.id == need.strip().lower() for one in each.status().needs))
    return next(holders, memories[0]).dismiss(need)


def _told(agent: Status) -> list[str]:
    verdict = f"{counted(len(agent.needs), 'thing') if agent.needs else 'nothing'} {_need_you(len(agent.needs))}"
    lines = [verdict.capitalize() + "." if agent.path == "." else f"{agent.path}: {verdict}."]
    if UNREAD not in agent.doubts:
        lines += [f"  {line}" for line in _figures(agent)]
    here = "" if agent.path == "." else f" -C {shlex.quote(agent.path)}"
    for need in agent.needs:
        action = re.sub(r"(^|`)(gitmemory|git)(?= )", lambda found: found[0] + here, need.action)
        lines += [f"  {line}" for line in need_lines(replace(need, action=action))]
    return lines


def _figures(agent: Status) -> list[str]:
    last = agent.last_run
    ran = f"Last run {ago(last.time, clock.now())}: {last.outcome}." if last else "No run yet."
    changes = ", ".join(f"{count} {event}" for event, count in agent.changes.items() if count) or "no change"
    sums = " and ".join(sum_in_words(value, currency) for currency, value in agent.spent.items())
    sums = sums or ("no known sum" if agent.doubts else "nothing")
    doubts = f" (not counted: {'; '.join(agent.doubts)})" if agent.doubts else ""
    start = f"{datetime.fromisoformat(agent.since).astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    budget = [f"Budget: {in_words(agent.budget)}."] if agent.budget else []
    return [f"{ran} Since {start}: {changes}; {sums} spent{doubts}.", *budget]


def _need_you(count: int) -> str:
    return "need you" if count > 1 else "needs you"
