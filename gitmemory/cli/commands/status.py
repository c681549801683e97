"""The `gitmemory status` command."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from gitmemory.agent.status.needs import Need
from gitmemory.agent.status.summary import Status
from gitmemory.api.memory import Memory
from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK
from gitmemory.cli.overview import format_overviews
from gitmemory.cli.shared import format_option, open_memory, print_result
from gitmemory.cli.terminal import join

_MAX_PROCESSES = 8  # reading a repository for the first time can take 100 MB


@click.command()
@click.argument("folders", nargs=-1, metavar="[DIR]...")
@click.option(
    "--since",
    default="1d",
    metavar="WHEN",
    help="Count changes and money since this date, time or age, such as 2026-03-31 or 3d. The default is 1d.",
)
@click.option(
    "--dismiss",
    multiple=True,
    metavar="ID",
    help="Mark the item with this id as dealt with, so that it is no longer listed. This makes an empty commit.",
)
@format_option()
def status(folders: tuple[str, ...], since: str, dismiss: tuple[str, ...]) -> int:
    """Sum up the memory, and show whether the agent needs you.

    This shows the memory's files and their size limits, the last change, the income, spending and balance, and the next
    action. Then it lists the agent's questions, failed runs and other problems, each with what to do about it. It works
    without `gitmemory init`. Give several DIRs to see several agents at once.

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
    has_needs = any(agent.needs for agent in agents)
    exit_code = EXIT_FINDINGS if has_needs and not dismiss else EXIT_OK
    return print_result({"agents": agents}, lambda: join([*lines, *format_overviews(agents)], "\n"), exit_code)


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
