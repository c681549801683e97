"""`gitmemory at`."""

from __future__ import annotations

from datetime import date

import click

from gitmemory.cli.shared import formats, memory, notes_test, show
from gitmemory.cli.telling import age_of
from gitmemory.core.formats.notes import newest_first
from gitmemory.core.text.words import counted


@click.command()
@click.argument("when", metavar="DATE|REV|RUN")
@click.argument("file", required=False, type=click.Path())
@click.option("--notes", is_flag=True, help="Print the notes too.")
@formats()
def at(when: str, file: str | None, notes: bool) -> int:
    """Show what the agent knew on a day, or in a run.

    A date alone means the end of that day, in local time.
    """
    known = memory().at(when, file=file)
    then = date.fromisoformat(known.instant[:10])
    ages = {(belief.path, belief.line): age_of(belief.since, then) for belief in known.entries}
    lines = [f"As of {known.instant}, commit {known.commit[:8]}. The margin gives each belief's age then."]
    unshown = [] if notes or file else [*filter(notes_test(known.commit), known.files)]
    for path, text in (each for each in known.files.items() if each[0] not in unshown):
        numbered = enumerate(text.replace("\r\n", "\n").rstrip().split("\n"), 1)
        lines += [
            "",
            f"=== {path} ===",
            *(f"{ages.get((path, number), ''):>6} | {line}".rstrip() for number, line in numbered),
        ]
    if unshown:
        newest = (newest_first(unshown) or unshown)[0]
        lines += ["", f"And {counted(len(unshown), 'note')}, such as {newest}; name one to see it, or give --notes."]
    return show(known, lambda: "\n".join(lines))
