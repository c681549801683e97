"""`gitmemory brief`."""

from __future__ import annotations

import click

from gitmemory.base.config import BRIEF_CHARS
from gitmemory.cli.shared import formats, memory, show


@click.command()
@click.option("--max-chars", type=int, default=BRIEF_CHARS, show_default=True, help="The most that it may print.")
@formats()
def brief(max_chars: int) -> int:
    """Print all that the agent must know to start work."""
    result = memory().brief(max_chars)
    return show(result, lambda: result.text[:-1])
