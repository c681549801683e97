"""The `gitmemory pause` command."""

from __future__ import annotations

import click

from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@click.argument("reason", default="", required=False)
@click.option("--everywhere", is_flag=True, help="Pause every clone, by pushing a commit to the remote.")
@format_option()
def pause(reason: str, everywhere: bool) -> int:
    """Allow no new runs of the agent until you call `resume`.

    By default this affects only this clone. A run that is already in progress will finish.
    """
    open_memory().pause(reason, everywhere=everywhere)
    confirmation = "Paused everywhere." if everywhere else "Paused."
    return print_result({"paused": True}, lambda: f"{confirmation} A run that is in progress will finish.")
