"""`gitmemory log`."""

from __future__ import annotations

import click

from gitmemory.cli.shared import formats, memory, notes_option, show
from gitmemory.cli.telling import changes_in, maker_of
from gitmemory.text.words import one_line


@click.command()
@click.argument("file", required=False, type=click.Path())
@click.option("--since", metavar="DATE", help="From this date, time or span, such as 3d.")
@click.option("--until", metavar="DATE", help="Up to the end of this date.")
@click.option("--grep", metavar="TEXT", help="Only the beliefs that ever held this text.")
@notes_option
@formats()
def log(file: str | None, since: str | None, until: str | None, grep: str | None, no_notes: bool) -> int:
    """List what happened to beliefs, newest first.

    The charter is left out unless it is named.
    """
    events = memory().log(file, since=since, until=until, grep=grep, notes=not no_notes)

    def text() -> str:
        lines, heading = [], None
        for event in events:
            if heading != (
                heading := f"{event.date[:16].replace('T', ' ')} {event.commit[:8]} {maker_of(event)}  {event.path}"
            ):
                lines.append(heading)
            said = f"from {event.previous_path}: {one_line(event.text)}" if event.previous_path else changes_in(event)
            lines.append(f"  {event.event:<11} {event.id}{'~' if event.inferred else ' '} {said}")
        return "\n".join(lines) or "No events."

    return show({"events": events}, text)
