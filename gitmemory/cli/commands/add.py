"""`gitmemory add`."""

from __future__ import annotations

import click

from gitmemory.agent.memory.lookup.near import Near
from gitmemory.api.findings_text import near_lines
from gitmemory.cli.shared import TextCommand, evidence_option, file_or_stdin, formats, memory, text_or_stdin
from gitmemory.cli.telling import wrote
from gitmemory.core.base.errors import UsageError
from gitmemory.core.markdown.kinds import KINDS


@click.command(cls=TextCommand)
@click.argument("text", required=False)
@click.argument("more", nargs=-1, metavar="")
@click.option("--kind", type=click.Choice(KINDS), help="Decides its section and label; by default it goes in the log.")
@click.option("--source", help="Where you read it, or: estimate, plan.")
@click.option("--key", help="Replace the entry that has this label.")
@click.option("--replaces", multiple=True, metavar="ID...", help="Put it in the place of the entries with these ids.")
@evidence_option
@formats()
def add(
    text: str | None,
    more: tuple[str, ...],
    kind: str | None,
    source: str | None,
    key: str | None,
    replaces: tuple[str, ...],
    evidence: str | None,
) -> int:
    """Write a dated entry in the right place.

    A line of state with a label, such as "Sales: 6", replaces the last one with that label. It prints the nearest live
    entries, so that you can see whether the new one corrects or repeats any.
    """
    if more and not replaces:
        raise UsageError(f'"{more[0]}" is one argument too many; put the whole text in quotes')
    if evidence == "-" and text in (None, "-"):
        raise UsageError("standard input is the evidence, so give the text as an argument")
    added = memory().add(
        text_or_stdin(text), kind, source, key, evidence=file_or_stdin(evidence), replaces=replaces + more
    )
    near = [Near(added.id, added.path, added.line, added.text, added.near)] if added.near else []
    return wrote(added, near_lines(near))
