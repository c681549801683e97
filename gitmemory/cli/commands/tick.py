"""`gitmemory tick`."""

from __future__ import annotations

import click

from gitmemory.cli.exits import FINE, TROUBLE, say
from gitmemory.cli.shared import chosen_format, formats, memory, show
from gitmemory.cli.telling import tell_run


@click.command()
@click.option("--save-only", is_flag=True, help="Start no run: end one that was cut off, and push its work.")
@formats()
def tick(save_only: bool) -> int:
    """Run each schedule that is due, once."""
    result = memory().tick(save_only=save_only)
    if chosen_format() == "text":
        for run in result.runs:
            tell_run(run)
    say("\n".join(f"gitmemory: {problem}" for problem in result.problems), error=True)
    return show(result, str, TROUBLE if result.problems else max((each.status for each in result.runs), default=FINE))
