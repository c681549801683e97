"""The `gitmemory reject` command."""

from __future__ import annotations

import click

from gitmemory.cli.shared import FreeTextCommand, format_option, open_memory, print_result


@click.command(cls=FreeTextCommand)
@click.argument("proposal_id", metavar="ID")
@click.argument("reason_words", metavar="[REASON]", nargs=-1)
@format_option()
def reject(proposal_id: str, reason_words: tuple[str, ...]) -> int:
    """Refuse a change that the agent proposed to its own limits.

    The agent cannot change its config, its hooks or your schedules by itself. Such a change is set aside, and
    `gitmemory status` lists it with an ID. Rejecting it discards the change, and adds a directive that tells the agent
    your REASON.
    """
    result = open_memory().reject(proposal_id, " ".join(reason_words))
    return print_result(result, lambda: f"Rejected the change to {result.path}.")
