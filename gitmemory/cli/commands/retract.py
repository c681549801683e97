"""`gitmemory retract`."""

from __future__ import annotations

import click

from gitmemory.cli.listings import related_lines
from gitmemory.cli.shared import TextCommand, formats, memory
from gitmemory.cli.telling import wrote


@click.command(cls=TextCommand)
@click.argument("name", metavar="ID")
@click.argument("reason")
@click.option("--commit/--no-commit", default=True, help="Outside a run, commit it and nothing else (the default).")
@formats()
def retract(name: str, reason: str, commit: bool) -> int:
    """Take out a belief that was false, and say why.

    One line in the graveyard keeps it from coming back. It lists the live entries that repeat it or rest on it.
    """
    done = memory().retract(name, reason, commit=commit)
    return wrote(done, related_lines("These may be false too. Correct or retract each:", done.related))
