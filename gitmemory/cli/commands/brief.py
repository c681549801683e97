"""The `gitmemory brief` command."""

from __future__ import annotations

import click

from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@click.option(
    "--max-chars",
    type=int,
    metavar="N",
    help="Print at most this many characters. The default is `brief_chars` in the config, or 10,000.",
)
@format_option()
def brief(max_chars: int | None) -> int:
    """Print what the agent must know before it starts work.

    This summary is called the brief. It has the owner's instructions, the next to-do item, the most important memory
    entries and any problems to fix. `gitmemory run` gives it to the agent automatically.
    """
    result = open_memory().brief(max_chars)
    # Printing adds a final newline, which takes the place of the last character so that the limit still holds.
    return print_result(result, lambda: result.text[:-1])
