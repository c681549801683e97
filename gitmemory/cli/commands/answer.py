"""`gitmemory answer`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import TextCommand, formats, memory, text_or_stdin
from gitmemory.cli.telling import wrote


@click.command(cls=TextCommand)
@click.argument("need", metavar="ID")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--author", default="owner", show_default=True, help="Who said it.")
@formats()
def answer(need: str, words: tuple[str, ...], author: str) -> int:
    """Answer a question or a blocked item, by its id in `status`.

    This commits a directive that quotes it. The text may also come on standard input.
    """
    return wrote(memory().answer(need, text_or_stdin(" ".join(words) or None), author=author))
