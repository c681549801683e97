"""The `gitmemory retract` command."""

from __future__ import annotations

import click

from gitmemory.cli.listings import format_consequences
from gitmemory.cli.output import print_written
from gitmemory.cli.shared import FreeTextCommand, commit_option, format_option, open_memory


@click.command(cls=FreeTextCommand)
@click.argument("entry_id", metavar="ID")
@click.argument("reason")
@commit_option
@format_option()
def retract(entry_id: str, reason: str, commit: bool) -> int:
    """Remove an entry that was false, and record why.

    Take the ID from `gitmemory blame` or `gitmemory search`. A one-line retraction stays in the memory, so that the
    agent does not add the claim again. All that it led to is listed, with what to do about each,
    and stays in doubt until then. Entries that only share a rare name or figure with it are listed apart, as guesses.
    """
    retraction = open_memory().retract(entry_id, reason, commit=commit)
    return print_written(retraction, format_consequences("It led to", retraction.related, retraction.unfollowed))
