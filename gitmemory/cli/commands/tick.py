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
    from gitmemory.runner.stopping import holding_signals, stop_status

    with holding_signals(passes_on=False):  # the result is printed, and the exit status names the signal
        result = memory().tick(save_only=save_only)
        if chosen_format() == "text":
            for run in result.runs:
                tell_run(run)
        say("\n".join(f"gitmemory: {problem}" for problem in result.problems), error=True)
        worst = max((run.status for run in result.runs), default=FINE)
        status = TROUBLE if result.problems else stop_status() or worst
        return show(result, str, status)
