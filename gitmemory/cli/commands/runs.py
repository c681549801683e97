"""`gitmemory runs`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, show


@click.command()
@click.option("--limit", type=click.IntRange(min=1), help="Only the last so many; as text, 40 by default.")
@formats()
def runs(limit: int | None) -> int:
    """List when runs started, ended, failed or were skipped."""
    events = memory().runs()
    shown = events[-(limit or 40) :]
    lines = [
        f"{event.time[:19].replace('T', ' ')}  {event.run}  {event.event:<8}  {event.detail}".rstrip()
        for event in shown
    ]
    earlier = [f"({len(events) - len(shown)} earlier; see --limit)"] if len(shown) < len(events) else []
    return show({"events": events[-(limit or 0) :]}, lambda: "\n".join(earlier + lines) or "No runs yet.")
