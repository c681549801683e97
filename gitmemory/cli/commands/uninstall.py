"""`gitmemory uninstall`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, show


@click.command()
@formats()
def uninstall() -> int:
    """Undo the hooks and integrations. The files stay."""
    done = memory().uninstall()
    return show(
        {"done": done}, lambda: "\n".join(step[0].upper() + step[1:] for step in done) or "Nothing was installed."
    )
