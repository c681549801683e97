"""The `gitmemory accept` command."""

from __future__ import annotations

import click

from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@click.argument("proposal_id", metavar="ID")
@format_option()
def accept(proposal_id: str) -> int:
    """Approve a change that the agent proposed to its own limits.

    The agent cannot change its config, its hooks or your schedules by itself. Such a change is set aside, and
    `gitmemory status` lists it with an ID. Accepting it commits the change in your name. The agent cannot use this
    command.
    """
    result = open_memory().accept(proposal_id)
    if result.commit:
        message = f"The change to {result.path} is in force here. Other clones get it once it is pushed."
    else:
        message = f"A run is in progress, so the next one will apply the change to {result.path}."
    return print_result(result, lambda: message)
