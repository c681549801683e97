"""`gitmemory reject`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import TextCommand, formats, memory, show


@click.command(cls=TextCommand)
@click.argument("need", metavar="ID")
@click.argument("words", metavar="[REASON]", nargs=-1)
@formats()
def reject(need: str, words: tuple[str, ...]) -> int:
    """Drop a change to its own limits that the agent has proposed.

    ID is from `status`. A directive tells the agent, with your reason.
    """
    settled = memory().reject(need, " ".join(words))
    return show(settled, lambda: f"Rejected the change to {settled.path}.")
