"""The `gitmemory add` command."""

from __future__ import annotations

import click

from gitmemory.agent.memory.lookup.near import Near
from gitmemory.api.findings_text import format_similar_entries
from gitmemory.cli.output import print_written
from gitmemory.cli.shared import (
    FreeTextCommand,
    evidence_option,
    file_or_stdin,
    format_option,
    open_memory,
    text_or_stdin,
)
from gitmemory.core.base.errors import UsageError
from gitmemory.core.markdown.kinds import KINDS


@click.command(cls=FreeTextCommand)
@click.argument("text", required=False)
@click.argument("more_ids", nargs=-1, metavar="")  # click cannot give --replaces a variable number of values
@click.option(
    "--kind", type=click.Choice(KINDS), help="The kind of entry, which decides its section. The default is the log."
)
@click.option("--source", help='Where the information comes from, or "estimate" or "plan" if it was not measured.')
@click.option("--key", help='Replace the entry that has this label, such as Sales in "Sales: 6".')
@click.option("--replaces", multiple=True, metavar="ID...", help="Replace the entries that have these ids.")
@evidence_option
@format_option()
def add(
    text: str | None,
    more_ids: tuple[str, ...],
    kind: str | None,
    source: str | None,
    key: str | None,
    replaces: tuple[str, ...],
    evidence: str | None,
) -> int:
    """Add a dated entry to the memory.

    Without TEXT, it is read from standard input. An entry of the kind "state" that has a label, such as "Sales: 6",
    replaces the last entry with that label. The most similar existing entries are printed, so that you can see whether
    the new one corrects or repeats any of them.
    """
    if more_ids and not replaces:
        raise UsageError(f'"{more_ids[0]}" is one argument too many; put the whole text in quotes')
    if evidence == "-" and text in (None, "-"):
        raise UsageError("standard input is the evidence, so give the text as an argument")

    added = open_memory().add(
        text_or_stdin(text), kind, source, key, evidence=file_or_stdin(evidence), replaces=replaces + more_ids
    )
    if not added.near:
        return print_written(added)
    similar_entries = Near(added.id, added.path, added.line, added.text, added.near)
    return print_written(added, format_similar_entries([similar_entries]))
