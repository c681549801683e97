"""`gitmemory publish`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, show


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path())
@formats()
def publish(files: tuple[str, ...]) -> int:
    """Commit a file that was held back, on your word that it may go out.

    It commits just these files, as they are, and runs no hook. The push hooks and `audit` then pass what looks like a
    secret in them, now and when they are edited. A run cannot do this.
    """
    commit = memory().publish(*files)
    return show({"commit": commit}, lambda: f"Committed as {commit[:8]}. The next run pushes it, or `git push`.")
