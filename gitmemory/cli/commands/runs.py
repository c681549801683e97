"""The `gitmemory runs` command."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from gitmemory.cli.shared import format_option, open_memory, print_result

if TYPE_CHECKING:
    from gitmemory.agent.runs.state import RunEvent

_DEFAULT_LIMIT_FOR_TEXT = 40


@click.command()
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"Show only this many of the latest events. The default is {_DEFAULT_LIMIT_FOR_TEXT}; JSON output has all.",
)
@format_option()
def runs(limit: int | None) -> int:
    """List when the agent's runs started, ended or were skipped.

    Each line has the run's id, which you can pass to `gitmemory show` or `gitmemory undo`.
    """
    events = open_memory().runs()
    json_events = events[-limit:] if limit else events
    return print_result({"events": json_events}, lambda: _format_events(events, limit or _DEFAULT_LIMIT_FOR_TEXT))


def _format_events(events: Sequence[RunEvent], limit: int) -> str:
    if not events:
        return "No runs yet."

    lines = []
    if len(events) > limit:
        lines.append(f"({len(events) - limit} earlier; see --limit)")
    for event in events[-limit:]:
        time = event.time[:19].replace("T", " ")  # as in "2026-03-31 09:00:00"
        lines.append(f"{time}  {event.run}  {event.event:<8}  {event.detail}".rstrip())
    return "\n".join(lines)
