"""The `gitmemory accept` command."""

from __future__ import annotations

import click

from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@click.argument("proposal_id", metavar="ID")
@format_option()
def accept(proposal_id: str) -> int:
    """Approve the agent's change to its config, hooks or schedules.

    The agent cannot change its config, its hooks or your schedules by itself. If it tries, the change waits for your
    decision, and `gitmemory status` lists the change with an ID. This command commits the change in your name. The
    agent cannot run it.
    """
    result = open_memory().accept(proposal_id)
    if result.commit:
        message = f"The change to {result.path} is in force in this clone. Other clones get it once it is pushed."
    else:
        message = f"A run is in progress, so the next run will apply the change to {result.path}."
    return print_result(result, lambda: message)
