"""`gitmemory forget`."""

from __future__ import annotations

from dataclasses import replace

import click

from gitmemory.cli.shared import TextCommand, chosen_format, formats, memory
from gitmemory.cli.telling import wrote


@click.command(cls=TextCommand)
@click.argument("name", metavar="ID")
@click.argument("reason", default="")
@formats()
def forget(name: str, reason: str) -> int:
    """Drop an entry that is out of date, or lift a grave.

    It leaves no grave and draws no warning of a loss, and `search` still finds it. For a belief that was never true,
    use `retract`.
    """
    gone = memory().forget(name, reason)
    return wrote(replace(gone, text=f"forgot {gone.text}") if chosen_format() == "text" else gone)
