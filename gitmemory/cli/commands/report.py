"""The `gitmemory report` command."""

from __future__ import annotations

import sys

import click

from gitmemory.cli.exits import EXIT_OK
from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@click.option(
    "--output", "-o", metavar="FILE", type=click.Path(dir_okay=False), help="The file to write; - is standard output."
)
@click.option(
    "--since",
    default="1d",
    metavar="WHEN",
    help="List the changes since this date, time or age, such as 2026-03-31 or 3d. The default is 1d.",
)
@format_option()
def report(output: str | None, since: str) -> int:
    """Write an HTML report on the agent's memory and recent work.

    The report is a single page. By default it is saved inside the .git folder, so that it is never committed.
    """
    from gitmemory.core.git.disk import write_atomically
    from gitmemory.core.git.repository import Repository

    memory = open_memory()
    html = memory.report(since=since).encode(errors="replace")
    if output == "-":
        sys.stdout.buffer.write(html)
        return EXIT_OK

    path = memory.path / output if output else Repository(memory.path).cache_dir / "report.html"
    write_atomically(path, html)
    return print_result({"path": str(path)}, lambda: f"Wrote {path}")
