"""The `gitmemory retract` command."""

from __future__ import annotations

import click

from gitmemory.cli.listings import format_related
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
    agent does not add the claim again. Other entries that repeat the claim or depend on it are listed, so that you can
    check them.
    """
    retraction = open_memory().retract(entry_id, reason, commit=commit)
    related_lines = format_related("These entries may be false too. Correct or retract each:", retraction.related)
    return print_written(retraction, related_lines)
