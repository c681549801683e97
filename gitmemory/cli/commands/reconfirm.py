"""`gitmemory reconfirm`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory
from gitmemory.cli.telling import wrote


@click.command()
@click.argument("name", metavar="ID")
@click.argument("how")
@formats()
def reconfirm(name: str, how: str) -> int:
    """Note that you checked a belief again today, and how."""
    return wrote(memory().reconfirm(name, how))
