"""`gitmemory restore`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory
from gitmemory.cli.telling import wrote


@click.command()
@click.argument("name", metavar="ID")
@formats()
def restore(name: str) -> int:
    """Bring a removed entry back, with its own date."""
    return wrote(memory().restore(name))
