"""The `gitmemory reject` command."""

from __future__ import annotations

import click

from gitmemory.cli.shared import FreeTextCommand, format_option, open_memory, print_result


@click.command(cls=FreeTextCommand)
@click.argument("proposal_id", metavar="ID")
@click.argument("reason_words", metavar="[REASON]", nargs=-1)
@format_option()
def reject(proposal_id: str, reason_words: tuple[str, ...]) -> int:
    """Refuse the agent's change to its config, hooks or schedules.

    The agent cannot change its config, its hooks or your schedules by itself. If it tries, the change waits for your
    decision, and `gitmemory status` lists the change with an ID. This command discards the change, and tells the agent
    your REASON in its next run.
    """
    result = open_memory().reject(proposal_id, " ".join(reason_words))
    return print_result(result, lambda: f"Rejected the change to {result.path}.")
