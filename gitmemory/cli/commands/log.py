"""The `gitmemory log` command."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import click

from gitmemory.api.results import Events
from gitmemory.cli.output import format_author, format_event_text
from gitmemory.cli.shared import format_option, open_memory, output_format, print_result
from gitmemory.core.base.errors import UsageError
from gitmemory.core.history.lineage import Event
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.words import format_count, one_line


@click.command()
@click.argument("arguments", nargs=-1, metavar="[A..B] [FILE]")
@click.option("--since", metavar="DATE", help="Start at this date, time or age, such as 2026-03-31 or 3d.")
@click.option("--until", metavar="DATE", help="Stop at the end of this date.")
@click.option("--grep", metavar="TEXT", help="Show only the entries that contained this text at some time.")
@click.option(
    "--event", multiple=True, metavar="KIND", help="Show only this kind of change, such as added, revised or removed."
)
@click.option(
    "--notes/--no-notes",
    default=None,
    help="List the changes to the agent's note files, or leave them out. By default, text output only counts them.",
)
@format_option()
def log(
    arguments: tuple[str, ...],
    since: str | None,
    until: str | None,
    grep: str | None,
    event: tuple[str, ...],
    notes: bool | None,
) -> int:
    """List every change to the memory's entries, newest first.

    The changes are grouped by commit. For the net change instead, use `gitmemory diff`. The agent's instruction file
    (such as CLAUDE.md) is left out unless you give it as FILE.
    """
    revision_range, file = _split_arguments(arguments)
    list_note_events = bool(notes or grep) or output_format() == "json"
    events = open_memory().log(
        file,
        since=since,
        until=until,
        grep=grep,
        notes=notes is not False,
        range=revision_range,
        event=event,
        note_events=list_note_events,
    )
    return print_result({"events": events}, lambda: _format_log(events))


def _split_arguments(arguments: Sequence[str]) -> tuple[str | None, str | None]:
    """Return the revision range and the file. They may be given in either order, and both are optional."""
    ranges = [argument for argument in arguments if _is_range(argument)]
    files = [argument for argument in arguments if argument not in ranges]
    if len(ranges) > 1 or len(files) > 1:
        raise UsageError("too many arguments; give one range and one file at most")

    revision_range = ranges[0] if ranges else None
    file = files[0] if files else None
    return revision_range, file


def _is_range(argument: str) -> bool:
    """Return whether an argument is a range such as main..topic, rather than a path such as ../MEMORY.md."""
    if ".." not in argument or ".." in argument.split("/"):
        return False
    return not (open_memory().path / argument).exists()


def _format_log(events: Events[Event]) -> str:
    lines = []
    for heading, group in groupby(events, _format_heading):
        lines.append(heading)
        lines += [_format_event(event) for event in group]
    if events.notes:
        lines.append(f"{format_count(events.notes, 'note')} changed; --notes lists their events.")
    return "\n".join(lines) or "No events."


def _format_heading(event: Event) -> str:
    time = event.date[:16].replace("T", " ")  # as in "2026-03-31 09:00"
    return f"{time} {event.commit[:8]} {format_author(event)}  {event.path}"


def _format_event(event: Event) -> str:
    if event.previous_path:
        text = f"from {event.previous_path}: {one_line(with_label(event.label, event.text))}"
    else:
        text = format_event_text(event)
    inferred_marker = "~" if event.inferred else " "
    return f"  {event.event:<11} {event.id}{inferred_marker} {text}"
