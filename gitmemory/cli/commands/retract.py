"""`gitmemory retract`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import TextCommand, formats, memory
from gitmemory.cli.telling import wrote
from gitmemory.text.words import shorten


@click.command(cls=TextCommand)
@click.argument("name", metavar="ID")
@click.argument("reason")
@formats()
def retract(name: str, reason: str) -> int:
    """Take out a belief that was false, and say why.

    One line in the graveyard keeps it from coming back. It lists the live entries that repeat it or rest on it.
    """
    done = memory().retract(name, reason)
    lines = [
        f"  {related.id} {related.path}:{related.line} {related.why}: {shorten(related.text, 200)}"
        for related in done.related
    ]
    return wrote(done, ["These may be false too. Correct or retract each:", *lines] if lines else [])
