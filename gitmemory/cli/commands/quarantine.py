"""`gitmemory quarantine`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, show


@click.command()
@click.argument("path", type=click.Path())
@formats()
def quarantine(path: str) -> int:
    """Set a file aside: moved, not executable, and never read."""
    place = memory().quarantine(path)
    return show({"path": place}, lambda: f"Moved to {place}")
