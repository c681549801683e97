"""`gitmemory add`."""

from __future__ import annotations

import click

from gitmemory.base.errors import UsageError
from gitmemory.cli.shared import TextCommand, evidence_option, file_or_stdin, formats, memory, text_or_stdin
from gitmemory.cli.telling import wrote
from gitmemory.markdown.kinds import KINDS


@click.command(cls=TextCommand)
@click.argument("text", required=False)
@click.option("--kind", type=click.Choice(KINDS), help="Decides its section and label; by default it goes in the log.")
@click.option("--source", help="Where you read it, or: estimate, plan.")
@click.option("--key", help="Replace the entry that has this label.")
@evidence_option
@formats()
def add(text: str | None, kind: str | None, source: str | None, key: str | None, evidence: str | None) -> int:
    """Write a dated entry in the right place."""
    if evidence == "-" and text in (None, "-"):
        raise UsageError("standard input is the evidence, so give the text as an argument")
    return wrote(memory().add(text_or_stdin(text), kind, source, key, evidence=file_or_stdin(evidence)))
