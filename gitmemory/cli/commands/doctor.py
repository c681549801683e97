"""`gitmemory doctor`."""

from __future__ import annotations

import click

from gitmemory.cli.exits import FINDINGS, FINE
from gitmemory.cli.findings import as_text
from gitmemory.cli.shared import formats, memory, show


@click.command()
@formats()
def doctor() -> int:
    """Find what is wrong with the set-up or the runs."""
    found = memory().doctor()
    return show({"findings": found}, lambda: as_text(found) or "The set-up is sound.", FINDINGS if found else FINE)
