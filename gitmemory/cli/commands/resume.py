"""The `gitmemory resume` command."""

from __future__ import annotations

import click

from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@format_option()
def resume() -> int:
    """Let the agent start again after `pause`.

    This ends a pause of this clone, and also one that was made with `pause --everywhere`.
    """
    was_paused = open_memory().resume()
    message = "Resumed." if was_paused else "Runs were not paused."
    return print_result({"paused": False}, lambda: message)
