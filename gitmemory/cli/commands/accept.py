"""`gitmemory accept`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, show


@click.command()
@click.argument("need", metavar="ID")
@formats()
def accept(need: str) -> int:
    """Let the agent change its own limits, as it has proposed.

    ID is from `status`. The change is committed as yours. A run cannot do this.
    """
    settled = memory().accept(need)
    if not settled.commit:
        return show(settled, lambda: f"A run is at work, so the next one puts the change to {settled.path} in force.")
    return show(
        settled, lambda: f"The change to {settled.path} is in force here. Other clones get it once it is pushed."
    )
