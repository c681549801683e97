"""`gitmemory brief`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, show


@click.command()
@click.option("--max-chars", type=int, help="The most that it may print; by default brief_chars, or 10,000.")
@formats()
def brief(max_chars: int | None) -> int:
    """Print all that the agent must know to start work."""
    result = memory().brief(max_chars)
    return show(result, lambda: result.text[:-1])
