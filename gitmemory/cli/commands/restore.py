"""`gitmemory restore`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory
from gitmemory.cli.telling import wrote


@click.command()
@click.argument("name", metavar="ID|COMMIT:PATH[:LINES]")
@formats()
def restore(name: str) -> int:
    """Bring a removed entry back, with its own date.

    The second form, which a warning of a loss gives, brings back the entries that stood on those lines. With no
    lines, it brings back the whole file.
    """
    return wrote(memory().restore(name))
