"""`gitmemory pause`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, show


@click.command()
@click.argument("reason", default="", required=False)
@formats()
def pause(reason: str) -> int:
    """Start no run in this clone until `resume`."""
    memory().pause(reason)
    return show({"paused": True}, lambda: "Paused. A run that is at work will finish.")
