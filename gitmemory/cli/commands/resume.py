"""`gitmemory resume`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, show


@click.command()
@formats()
def resume() -> int:
    """Lift a pause, of this clone or of every one."""
    was_paused = memory().resume()
    return show({"paused": False}, lambda: "Resumed." if was_paused else "Runs were not paused.")
