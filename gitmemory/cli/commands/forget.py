"""The `gitmemory forget` command."""

from __future__ import annotations

from dataclasses import replace

import click

from gitmemory.cli.output import print_written
from gitmemory.cli.shared import FreeTextCommand, format_option, open_memory, output_format


@click.command(cls=FreeTextCommand)
@click.argument("entry_id", metavar="ID")
@click.argument("reason", default="")
@format_option()
def forget(entry_id: str, reason: str) -> int:
    """Remove an entry that is out of date or no longer needed.

    Take the ID from `gitmemory blame` or `gitmemory search`. The removal is marked as deliberate, so the hooks do not
    warn about a lost entry, and `search` still finds it. For an entry that was never true, use `gitmemory retract`
    instead.

    An entry of the kind "killed" records an idea that was abandoned. Forget that entry to let the agent try the idea
    again.
    """
    removed = open_memory().forget(entry_id, reason)
    if output_format() == "text":
        removed = replace(removed, text=f"forgot {removed.text}")
    return print_written(removed)
