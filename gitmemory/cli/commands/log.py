"""`gitmemory log`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import click

from gitmemory.cli.shared import chosen_format, formats, memory, show
from gitmemory.cli.telling import changes_in, maker_of
from gitmemory.core.base.errors import UsageError
from gitmemory.core.history.lineage import Event
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.words import counted, one_line


@click.command()
@click.argument("words", nargs=-1, metavar="[A..B] [FILE]")
@click.option("--since", metavar="DATE", help="From this date, time or span, such as 3d.")
@click.option("--until", metavar="DATE", help="Up to the end of this date.")
@click.option("--grep", metavar="TEXT", help="Only the beliefs that ever held this text.")
@click.option("--event", multiple=True, metavar="KIND", help="Only this kind, such as added, revised or removed.")
@click.option("--notes/--no-notes", default=None, help="List the notes' events, or leave them out. Text counts them.")
@formats()
def log(
    words: tuple[str, ...],
    since: str | None,
    until: str | None,
    grep: str | None,
    event: tuple[str, ...],
    notes: bool | None,
) -> int:
    """List what happened to beliefs, newest first.

    The charter is left out unless it is named. `gitmemory diff` tells each belief once.
    """
    spans = [word for word in words if _is_range(word)]
    files = [word for word in words if word not in spans]
    if spans[1:] or files[1:]:
        raise UsageError("give one range and one file at most")
    file, span = next(iter(files), None), next(iter(spans), None)
    lists_notes = bool(notes or grep) or chosen_format() == "json"
    events = memory().log(
        file,
        since=since,
        until=until,
        grep=grep,
        notes=notes is not False,
        range=span,
        event=event,
        note_events=lists_notes,
    )

    def text() -> str:
        unlisted = [f"{counted(events.notes, 'note')} changed; --notes lists their events."] * bool(events.notes)
        return "\n".join([*_lines(events), *unlisted]) or "No events."

    return show({"events": events}, text)


def _is_range(word: str) -> bool:
    return ".." in word and ".." not in word.split("/") and not (memory().path / word).exists()


def _lines(events: Sequence[Event]) -> list[str]:
    lines = []
    for heading, own in groupby(events, _heading):
        lines.append(heading)
        for event in own:
            if event.previous_path:
                said = f"from {event.previous_path}: {one_line(with_label(event.label, event.text))}"
            else:
                said = changes_in(event)
            lines.append(f"  {event.event:<11} {event.id}{'~' if event.inferred else ' '} {said}")
    return lines


def _heading(event: Event) -> str:
    return f"{event.date[:16].replace('T', ' ')} {event.commit[:8]} {maker_of(event)}  {event.path}"
