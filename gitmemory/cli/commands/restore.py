"""The `gitmemory restore` command."""

from __future__ import annotations

import click

from gitmemory.cli.output import print_written
from gitmemory.cli.shared import commit_option, format_option, open_memory


@click.command()
@click.argument("name", metavar="ID|COMMIT:PATH[:LINES]")
@commit_option
@format_option()
def restore(name: str, commit: bool) -> int:
    """Bring back a removed entry, with its original date.

    Take the ID from `gitmemory search` or `gitmemory log`.

    Or give COMMIT:PATH:LINES to restore the entries that were on those lines in that commit. Warnings about removed
    entries print this form for you. COMMIT:PATH restores every entry that the file has lost since that commit, or
    the whole file if it was deleted.
    """
    return print_written(open_memory().restore(name, commit=commit))
