"""The `gitmemory answer` command."""

from __future__ import annotations

import click

from gitmemory.cli.output import print_written
from gitmemory.cli.shared import FreeTextCommand, author_option, format_option, open_memory, text_or_stdin


@click.command(cls=FreeTextCommand)
@click.argument("question_id", metavar="ID")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@author_option
@format_option()
def answer(question_id: str, words: tuple[str, ...], author: str) -> int:
    """Answer the agent's question, or unblock its to-do item.

    Take the ID from `gitmemory status`. Your answer is committed as a directive: an instruction that the agent reads at
    the start of its next run. If you leave out TEXT, the text is read from standard input.
    """
    text = text_or_stdin(" ".join(words) or None)
    return print_written(open_memory().answer(question_id, text, author=author))
