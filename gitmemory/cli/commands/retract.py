"""The `gitmemory retract` command."""

from __future__ import annotations

import click

from gitmemory.cli.consequences import format_consequences
from gitmemory.cli.output import print_written
from gitmemory.cli.shared import FreeTextCommand, commit_option, format_option, open_memory
from gitmemory.cli.terminal import fit_lines


@click.command(cls=FreeTextCommand)
@click.argument("entry_id", metavar="ID")
@click.argument("reason")
@commit_option
@format_option()
def retract(entry_id: str, reason: str, commit: bool) -> int:
    """Remove an entry that was false, and record why.

    Take the ID from `gitmemory blame` or `gitmemory search`. A one-line retraction stays in the memory, so that the
    agent does not add the claim again. All that it led to is drawn as a tree, and what is still in force stays in
    doubt until it is checked. Entries that only share a rare name or figure with it are listed apart, as guesses.
    """
    retraction = open_memory().retract(entry_id, reason, commit=commit)
    lines = format_consequences(retraction.related, retraction.unfollowed, retraction.path)
    return print_written(retraction, [fit_lines(lines)] if lines else [])
