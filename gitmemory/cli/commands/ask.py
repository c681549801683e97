"""The `gitmemory ask` command."""

from __future__ import annotations

import click

from gitmemory.cli.output import print_written
from gitmemory.cli.shared import FreeTextCommand, format_option, open_memory, text_or_stdin


@click.command(cls=FreeTextCommand)
@click.argument("text", required=False)
@format_option()
def ask(text: str | None) -> int:
    """Ask the agent's owner a question.

    The question is added to the to-do list, and `gitmemory status` shows it to the owner until it is answered. If you
    leave out TEXT, the text is read from standard input.
    """
    return print_written(open_memory().ask(text_or_stdin(text)))
