"""`gitmemory restore`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory
from gitmemory.cli.telling import wrote


@click.command()
@click.argument("name", metavar="ID|COMMIT:PATH[:LINES]")
@click.option("--commit/--no-commit", default=True, help="Outside a run, commit it and nothing else (the default).")
@formats()
def restore(name: str, commit: bool) -> int:
    """Bring a removed entry back, with its own date.

    The second form, which a warning of a loss gives, brings back the entries that stood on those lines. With no
    lines, it brings back the whole file.
    """
    return wrote(memory().restore(name, commit=commit))
