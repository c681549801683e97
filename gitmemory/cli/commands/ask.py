"""The `gitmemory ask` command."""

from __future__ import annotations

import click

from gitmemory.cli.because import CitingCommand, because_option, print_added
from gitmemory.cli.shared import format_option, open_memory, text_or_stdin


@click.command(cls=CitingCommand)
@click.argument("text", required=False)
@because_option
@format_option()
def ask(text: str | None, because: tuple[str, ...]) -> int:
    """Ask the agent's owner a question.

    The question is added to the to-do list, and `gitmemory status` shows it to the owner until it is answered. If you
    leave out TEXT, the text is read from standard input.
    """
    return print_added(open_memory().ask(text_or_stdin(text), because=because))
