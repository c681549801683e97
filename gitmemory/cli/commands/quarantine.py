"""`gitmemory quarantine`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, show
from gitmemory.cli.telling import report_uncommitted


@click.command()
@click.argument("path", type=click.Path())
@formats()
def quarantine(path: str) -> int:
    """Set a file aside: moved, not executable, and never read."""
    place = memory().quarantine(path)
    status = show({"path": place}, lambda: f"Moved to {place}")
    report_uncommitted()
    return status
