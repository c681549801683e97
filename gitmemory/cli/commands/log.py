"""The `gitmemory log` command."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby

import click

from gitmemory.api.results import Events
from gitmemory.cli.git_arguments import GitStyleCommand, split_revision_and_file
from gitmemory.cli.listings import format_omitted, format_places, format_row, format_under_headings
from gitmemory.cli.output import format_author
from gitmemory.cli.shared import format_option, open_memory, output_format, print_result
from gitmemory.cli.terminal import (
    Style,
    cut,
    display_width,
    fit_lines,
    join,
    pad,
    paint,
    terminal_width,
)
from gitmemory.cli.word_diff import format_change
from gitmemory.core.history.lineage import Event
from gitmemory.core.text.words import format_count

_WIDTH_IN_PIPE = 120
_MAX_EVENTS_PER_COMMIT = 6  # on a terminal, so that one large commit does not fill the screen
_MIN_STATEMENT_WIDTH = 30
_STYLE_BY_MAIN_EVENT: dict[str, Style] = {
    "retracted": "red",
    "revised": "cyan",
    "added": "green",
    "revived": "green",
    "removed": "red",
}


@click.command(cls=GitStyleCommand)
@click.argument("arguments", nargs=-1, metavar="[REV | A..B] [--] [FILE]")
@click.option(
    "-n", "--max-count", type=click.IntRange(min=0), metavar="N", help="Show only the last N commits. -3 is -n 3."
)
@click.option("-p", "--patch", is_flag=True, help="Show every change in full, instead of an excerpt.")
@click.option(
    "--author", multiple=True, metavar="NAME", help='Show only the commits by this author. "agent" finds every run.'
)
@click.option("--reverse", is_flag=True, help="List the oldest commit first.")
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
    max_count: int | None,
    patch: bool,
    author: tuple[str, ...],
    reverse: bool,
    since: str | None,
    until: str | None,
    grep: str | None,
    event: tuple[str, ...],
    notes: bool | None,
) -> int:
    """List every change to the memory's entries, newest first.

    The changes are grouped by commit. For the net change instead, use `gitmemory diff`. The agent's instruction file
    (such as CLAUDE.md) is left out unless you give it as FILE. On a terminal, a log of several commits shows only the
    first few changes of each, unless you give -p, --grep or --event.
    """
    revision_range, file = split_revision_and_file(arguments)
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
        author=author,
        max_count=max_count,
        reverse=reverse,
    )
    has_several_commits = len({logged.commit for logged in events}) > 1
    is_overview = bool(terminal_width()) and has_several_commits and not (patch or grep or event)
    return print_result({"events": events}, lambda: _format_log(events, in_full=patch, is_overview=is_overview))


def _format_log(events: Events[Event], in_full: bool, is_overview: bool) -> str:
    width = terminal_width()
    if not in_full:
        width = width or _WIDTH_IN_PIPE
    places = format_places(events)
    format_event = partial(_format_event, in_full=in_full, is_overview=is_overview)

    lines: list[str] = []
    for _, group in groupby(events, lambda event: event.commit):
        commit_events = list(group)
        if lines and terminal_width():
            lines.append("")
        lines.append(_format_commit(commit_events[0], width))
        shown = _pick_main_events(commit_events) if is_overview else commit_events
        lines += format_under_headings(shown, places, format_event)
        if len(shown) < len(commit_events):
            omitted = [event for event in commit_events if event not in shown]
            kinds = Counter(_name_event(event) for event in omitted)
            counts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
            lines += format_omitted(counts, [event for event in omitted if _is_main_event(event)], "-p")

    if events.notes:
        hint = f"{format_count(events.notes, 'note')} changed; --notes lists their events."
        # The newest work may be in the notes, so the reader of a long log must know this from the start.
        lines = [paint(f"Not listed: {hint}", "dim"), "", *lines] if is_overview else [*lines, hint]
    return fit_lines(lines or ["No events."])


def _pick_main_events(events: Sequence[Event]) -> Sequence[Event]:
    """Return the first few events of each kind, in their order. Moves, captions and repeats are left out first.

    Rewordings are shown only if the commit has no real change.
    """
    if any(map(_is_main_event, events)):
        events = [event for event in events if event.event != "reworded"]
    if len(events) <= _MAX_EVENTS_PER_COMMIT + 1:  # the line that counts the rest would take as much room
        return events

    seen_texts = set()
    is_slight = []
    for event in events:
        is_slight.append(event.text in seen_texts or _says_little(event.text))
        seen_texts.add(event.text)

    counts: Counter[str] = Counter()
    ranks = {}
    for index in sorted(range(len(events)), key=is_slight.__getitem__):
        name = _name_event(events[index])
        counts[name] += 1
        is_minor = is_slight[index] and counts[name] > 1  # each kind gets one line at least
        ranks[index] = (not _is_main_event(events[index]), is_minor, counts[name])
    indexes = sorted(ranks, key=ranks.__getitem__)
    return [events[index] for index in sorted(indexes[:_MAX_EVENTS_PER_COMMIT])]


def _says_little(text: str) -> bool:
    """Return whether an entry is a caption, a placeholder or a short field such as "Type: fact"."""
    return display_width(text) < _MIN_STATEMENT_WIDTH or text.rstrip("*_").endswith((":", "："))


def _is_main_event(event: Event) -> bool:
    """Return whether an event changes what a file says. An entry that came from another file is new to this one."""
    return event.event in _STYLE_BY_MAIN_EVENT or bool(event.previous_path)


def _format_commit(event: Event, width: int | None) -> str:
    time = event.date[:16].replace("T", " ")  # as in "2026-03-31 09:00"
    parts = [
        time,
        " ",
        paint(event.commit[:8], "yellow"),
        " ",
        format_author(event),
        "  ",
        paint(event.subject, "bold"),
    ]
    return cut(join(parts), width)


def _format_event(event: Event, label: str, in_full: bool, is_overview: bool) -> str:
    name = _name_event(event)
    is_new = name == "added"
    kind = pad(paint(name, _STYLE_BY_MAIN_EVENT.get(name, "")), len("reworded"))
    inferred_marker = "~" if event.inferred and not is_new else " "
    start = join(["    ", kind, " ", paint(event.id, "yellow"), inferred_marker, " "])
    previous = None if event.previous_path or is_new else event.previous
    origin = "" if is_overview and is_new else _format_origin(event)

    def describe(width: int | None) -> str:
        return join([format_change(previous, event.text, label, width), origin])

    if in_full or terminal_width():
        return format_row(start, describe, in_full, is_change=previous not in (None, event.text))
    # In a pipe an event takes one line, and its origin must not crowd out its text.
    return join([start, describe(_WIDTH_IN_PIPE - display_width(start))])


def _name_event(event: Event) -> str:
    """Return what is known to have happened. An entry that only resembles a removed one was "added"."""
    if not _is_origin_a_guess(event) or event.is_from_note:
        return event.kind
    return "added" if event.event == "revived" else "moved?"


def _is_origin_a_guess(event: Event) -> bool:
    """Return whether an entry counts as moved or revived only because it resembles an earlier one."""
    return event.event in ("moved", "revived") and event.inferred and event.previous not in (None, event.text)


def _format_origin(event: Event) -> str:
    if event.forgotten:
        return paint(f"  · {event.forgotten}", "dim")
    is_guess = _is_origin_a_guess(event)
    if event.previous_path:
        return paint(f"  · {'maybe from' if is_guess else 'from'} {event.previous_path}", "dim")
    if is_guess and event.event == "revived":
        return paint("  · maybe revived", "dim")
    return ""
