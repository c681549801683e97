"""`gitmemory add`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import TextCommand, formats, memory, text_or_stdin
from gitmemory.cli.telling import wrote
from gitmemory.markdown.kinds import KINDS


@click.command(cls=TextCommand)
@click.argument("text", required=False)
@click.option("--kind", type=click.Choice(KINDS), help="Decides its section and label; by default it goes in the log.")
@click.option("--source", help="Where you read it, or: estimate, plan.")
@click.option("--key", help="Replace the entry that has this label.")
@formats()
def add(text: str | None, kind: str | None, source: str | None, key: str | None) -> int:
    """Write a dated entry in the right place."""
    return wrote(memory().add(text_or_stdin(text), kind, source, key))
