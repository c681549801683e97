"""`gitmemory ask`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import TextCommand, formats, memory, text_or_stdin
from gitmemory.cli.telling import wrote


@click.command(cls=TextCommand)
@click.argument("text", required=False)
@formats()
def ask(text: str | None) -> int:
    """Put a question to the owner. It waits as a to-do item."""
    return wrote(memory().ask(text_or_stdin(text)))
