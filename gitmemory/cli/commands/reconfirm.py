"""The `gitmemory reconfirm` command."""

from __future__ import annotations

import click

from gitmemory.cli.output import print_written
from gitmemory.cli.shared import evidence_option, file_or_stdin, format_option, open_memory


@click.command()
@click.argument("entry_id", metavar="ID")
@click.argument("how")
@evidence_option
@format_option()
def reconfirm(entry_id: str, how: str, evidence: str | None) -> int:
    """Record that an entry was checked today and is still true.

    Take the ID from `gitmemory verify` or `gitmemory blame`. HOW says how you checked, such as "read the price page".
    For a task, a ledger row, a note or a directive, this adds a line to the memory's log. Only the owner can reconfirm
    a directive.
    """
    return print_written(open_memory().reconfirm(entry_id, how, evidence=file_or_stdin(evidence)))
