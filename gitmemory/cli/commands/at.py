"""`gitmemory at`."""

from __future__ import annotations

from datetime import date

import click

from gitmemory.cli.shared import formats, memory, show
from gitmemory.cli.telling import age_of


@click.command()
@click.argument("when", metavar="DATE|REV|RUN")
@click.argument("file", required=False, type=click.Path())
@formats()
def at(when: str, file: str | None) -> int:
    """Show the files as the agent knew them then, with ages.

    A date alone means the end of that day, in local time.
    """
    known = memory().at(when, file=file)
    then = date.fromisoformat(known.instant[:10])
    ages = {(each.path, each.line): age_of(each.since, then) for each in known.entries}
    lines = [f"As of {known.instant}, commit {known.commit[:8]}. The margin gives each belief's age then."]
    for path, text in known.files.items():
        numbered = enumerate(text.replace("\r\n", "\n").rstrip().split("\n"), 1)
        lines += [
            "",
            f"=== {path} ===",
            *(f"{ages.get((path, number), ''):>6} | {line}".rstrip() for number, line in numbered),
        ]
    return show(known, lambda: "\n".join(lines))
