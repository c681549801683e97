"""The `gitmemory add` command."""

from __future__ import annotations

import click

from gitmemory.agent.memory.lookup.near import Near
from gitmemory.api.findings_text import format_similar_entries
from gitmemory.cli.because import CitingCommand, because_option, print_added
from gitmemory.cli.shared import (
    evidence_option,
    file_or_stdin,
    format_option,
    open_memory,
    text_or_stdin,
)
from gitmemory.core.base.errors import UsageError
from gitmemory.core.markdown.kinds import KINDS


@click.command(cls=CitingCommand)
@click.argument("text", required=False)
@click.argument("more_ids", nargs=-1, metavar="")  # click cannot give --replaces a variable number of values
@click.option(
    "--kind",
    type=click.Choice(KINDS),
    help="The kind of entry (as explained above), which decides the section that it goes in. "
    "By default, the entry goes in the memory's log section.",
)
@click.option("--source", help='Where the information comes from, or "estimate" or "plan" if it was not measured.')
@click.option(
    "--key", help='Start the entry with "KEY:", and replace the existing entry that has the same key.', metavar="KEY"
)
@click.option("--replaces", multiple=True, metavar="ID...", help="Replace the entries that have these ids.")
@because_option
@evidence_option
@format_option()
def add(
    text: str | None,
    more_ids: tuple[str, ...],
    kind: str | None,
    source: str | None,
    key: str | None,
    replaces: tuple[str, ...],
    because: tuple[str, ...],
    evidence: str | None,
) -> int:
    """Add a dated entry to the memory.

    If you leave out TEXT, the text is read from standard input. The most similar existing entries are printed, so that
    you can see whether the new entry corrects or repeats any of them.

    The kinds are "state" (how things are now), "fact" (something that stays true), "decision", "lesson", "works" (an
    approach that worked) and "killed" (an idea that was abandoned, and why).

    An entry may start with a key, such as "Sales" in "Sales: 6". A "state" entry replaces the entry in its section
    that has the same key.
    """
    if more_ids and not replaces:
        raise UsageError(f'"{more_ids[0]}" is one argument too many; put the whole text in quotes')
    if evidence == "-" and text in (None, "-"):
        raise UsageError("`--evidence -` already reads standard input, so give the entry's text as an argument")

    added = open_memory().add(
        text_or_stdin(text),
        kind,
        source,
        key,
        evidence=file_or_stdin(evidence),
        replaces=replaces + more_ids,
        because=because,
    )
    if not added.near:
        return print_added(added)
    similar_entries = Near(added.id, added.path, added.line, added.text, added.near)
    return print_added(added, format_similar_entries([similar_entries]))
