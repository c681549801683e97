"""`gitmemory report`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from gitmemory.cli.exits import FINE
from gitmemory.cli.shared import formats, memory, show


@click.command()
@click.option("--output", "-o", metavar="FILE", type=click.Path(dir_okay=False), help="Where to write it; - prints it.")
@click.option("--since", default="1d", metavar="WHEN", help="List the changes from then; by default, for a day.")
@formats()
def report(output: str | None, since: str) -> int:
    """Write the owner's report as one HTML page.

    By default it goes inside the git folder, where no run will commit it.
    """
    from gitmemory.core.git.disk import write_whole
    from gitmemory.core.git.repository import Repository

    page = memory().report(since=since).encode(errors="replace")
    if output == "-":
        sys.stdout.buffer.write(page)
        return FINE
    place = memory().path / output if output else Repository(memory().path).cache_dir / "report.html"
    write_whole(Path(place), page)
    return show({"path": str(place)}, lambda: f"Wrote {place}")
