"""The `gitmemory show` command."""

from __future__ import annotations

import click

from gitmemory.agent.memory.show import Work
from gitmemory.cli.listings import format_belief_groups, format_blocks
from gitmemory.cli.output import format_author, format_event_text
from gitmemory.cli.shared import file_option, format_option, open_memory, print_result
from gitmemory.core.beliefs.tracing import Life
from gitmemory.core.history.lineage import Event
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.words import format_count, format_paths, one_line, shorten

_MAX_ORIGIN_CHARS = 300


@click.command()
@click.argument("name", metavar="ID|RUN|COMMIT")
@click.option("--all", "in_full", is_flag=True, help="For a run or a commit, list every change in full.")
@file_option
@format_option()
def show(name: str, in_full: bool, file: str | None) -> int:
    """Show an entry's history, or what a run or commit changed.

    Take an entry's ID from `gitmemory blame` or `gitmemory search`, and a RUN from `gitmemory runs`.
    """
    result = open_memory().show(name, file=file)
    if isinstance(result, Life):
        return print_result(result, lambda: _format_history(result))
    return print_result(result, lambda: _format_work(result, in_full))


def _format_work(work: Work, in_full: bool) -> str:
    """Describe what a run or a commit changed."""
    time = work.date[:16].replace("T", " ")  # as in "2026-03-31 09:00"
    heading = f"{format_count(len(work.commits), 'commit')}, up to {work.commits[-1][:8]}, on {time}"
    if work.run:
        heading = f"Run {work.run}: {heading}"

    groups = {
        "Learned": work.added,
        "Revised": work.revised,
        "Moved": work.moved,
        "Dropped": work.removed,
        "Booked": work.booked,
    }
    lines = format_belief_groups(groups, in_full)
    lines += format_blocks("Other text", work.blocks, in_full)
    if not lines:
        lines.append("No belief changed.")
    if work.files:
        files = ", ".join(work.files) if in_full else format_paths(work.files)
        lines.append(f"Also changed: {files}")
    return "\n".join([heading, *lines])


def _format_history(life: Life) -> str:
    """Describe a belief, which is an entry followed through its rewrites, and each thing that happened to it."""
    lines = []
    if life.list_items:
        lines += [f"That id stands for a list, whose items are {', '.join(life.list_items)}. This is the first.", ""]
    lines += [f"{life.id}: {life.state}", f"  {with_label(life.label, life.text)}", *life.facts, ""]

    for event in life.events:
        lines += _format_event(event, life)

    if life.possible_origins:
        lines += ["", "This entry may have begun earlier, as one of these entries, which share part of its wording:"]
    for origin in life.possible_origins:
        lines.append(f"{origin.date[:10]} {origin.id} in {origin.path} ({origin.share:.0%})")
        lines.append(f"    {shorten(with_label(origin.label, origin.text), _MAX_ORIGIN_CHARS)}")
    return "\n".join(lines)


def _format_event(event: Event, life: Life) -> list[str]:
    action = event.event
    if event.id != life.id:
        action += f" ({event.id})"
    action += _format_event_location(event, life)

    came_from_note = event.previous_path and event.related
    text = one_line(with_label(event.label, event.text)) if came_from_note else format_event_text(event)

    lines = [f"{event.date[:10]} {event.commit[:8]} {action}, by {format_author(event)}", f"    {text}"]
    if event.forgotten is not None:
        lines.append(f"    forgotten: {event.forgotten or 'no reason was given'}")
    if event.inferred:
        lines.append(f"    inferred: {event.evidence}")
    return lines


def _format_event_location(event: Event, life: Life) -> str:
    """Return the words that follow the event's name, such as " from A.md to B.md" after "moved", or else ""."""
    if event.previous_path:
        return f" from {event.previous_path} to {event.path}"
    if event.related and event.event == "merged":
        return f" into {event.related}"
    if event.related and event.event != "retracted":
        return f" and split from {event.related}"
    if event.path != life.path:
        return f" in {event.path}"
    return ""
