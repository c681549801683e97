"""The `gitmemory show` command."""

from __future__ import annotations

from functools import partial

import click

from gitmemory.agent.memory.show import Work
from gitmemory.cli.belief_matches import print_matches
from gitmemory.cli.listings import format_belief_groups, format_blocks, format_headings, format_row
from gitmemory.cli.output import format_author
from gitmemory.cli.shared import file_option, format_option, open_memory, print_result
from gitmemory.cli.terminal import fit_lines, join, paint
from gitmemory.cli.word_diff import format_change
from gitmemory.core.beliefs.finder import Ambiguous
from gitmemory.core.beliefs.tracing import Life
from gitmemory.core.history.lineage import Event
from gitmemory.core.markdown.labels import with_label, without_labels
from gitmemory.core.text.words import format_count, format_paths

_INDENT = "    "


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="ID|WORDS|FILE:LINE|RUN|COMMIT")
@click.option("--all", "in_full", is_flag=True, help="List everything in full, instead of shortening it.")
@file_option
@format_option()
def show(words: tuple[str, ...], in_full: bool, file: str | None) -> int:
    """Show an entry's history, or what a run or commit changed.

    Name an entry by a few of its words, as FILE:LINE, or by its ID from `gitmemory blame` or `gitmemory search`. If
    several entries fit the words, they are listed, and the exit code is 2. Take a RUN from `gitmemory runs`.
    """
    name = " ".join(words)
    try:
        result = open_memory().show(name, file=file)
    except Ambiguous as error:
        return print_matches(name, error.matches, in_full)
    if isinstance(result, Life):
        return print_result(result, lambda: _format_history(result, in_full))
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
    return fit_lines([heading, *lines])


def _format_history(life: Life, in_full: bool) -> str:
    """Describe a belief, which is an entry followed through its rewrites, and each thing that happened to it."""
    lines: list[str] = []
    if life.list_items:
        lines += [f"That id stands for a list, whose items are {', '.join(life.list_items)}. This is the first.", ""]
    lines.append(join([paint(life.id, "yellow"), f": {life.state}"]))
    if headings := without_labels(life.section):
        lines.append(paint(f"Under {format_headings(headings)}", "cyan"))
    lines += [paint(f"  {line}", "bold") for line in with_label(life.label, life.text).split("\n")]
    lines += [*life.facts, ""]

    for event in life.events:
        lines += _format_event(event, life, in_full)

    if life.possible_origins:
        lines += ["", "This entry may have begun earlier, as one of these entries, which share part of its wording:"]
    for origin in life.possible_origins:
        lines.append(f"{origin.date[:10]} {origin.id} in {origin.path} ({origin.share:.0%})")
        lines.append(format_row(_INDENT, partial(format_change, None, origin.text, origin.label), in_full))
    return fit_lines(lines)


def _format_event(event: Event, life: Life, in_full: bool) -> list[str]:
    action = event.kind
    if event.id != life.id:
        action += f" ({event.id})"
    action += life.describe_location(event)
    commit = paint(event.commit[:8], "yellow")
    heading = join([event.date[:10], " ", commit, f" {action}, by {format_author(event)}"])

    previous = None if event.is_from_note else event.previous
    is_whole = in_full or previous is None  # later changes are shown against this wording

    lines: list[str] = [heading]
    if len(life.events) > 1 or event.text != life.text:
        describe = partial(format_change, previous, event.text, event.label)
        lines.append(format_row(_INDENT, describe, is_whole, is_change=True))
    if event.forgotten is not None:
        lines.append(f"{_INDENT}forgotten: {event.forgotten or 'no reason was given'}")
    if event.inferred:
        lines.append(paint(f"{_INDENT}inferred: {event.evidence}", "dim"))
    return lines
