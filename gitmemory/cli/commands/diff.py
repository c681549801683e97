"""The `gitmemory diff` command."""

from __future__ import annotations

import click

from gitmemory.api.memory import Memory
from gitmemory.cli.listings import (
    as_code_span,
    format_belief_groups,
    format_belief_groups_as_markdown,
    format_blocks,
    format_blocks_as_markdown,
)
from gitmemory.cli.output import capitalize_first
from gitmemory.cli.shared import file_option, format_option, open_memory, output_format, print_result
from gitmemory.cli.terminal import fit_lines
from gitmemory.core.beliefs.diff import Diff
from gitmemory.core.beliefs.net_changes import Changed
from gitmemory.core.text.words import format_paths


@click.command()
@click.argument("revision_range", required=False, metavar="[A..B | A...B]")
@click.option(
    "--since", metavar="WHEN", help="Start at this date, time or age, such as 2026-03-31 or 3d. The default is 7d."
)
@click.option("--notes", is_flag=True, help="Also list the changes to the agent's note files.")
@click.option("--all", "in_full", is_flag=True, help="List every change in full, instead of shortening a long list.")
@file_option
@format_option("markdown")
def diff(revision_range: str | None, since: str | None, notes: bool, in_full: bool, file: str | None) -> int:
    """Show which entries were added, revised, moved or removed.

    This shows the net change, so each entry is listed once, with the most important first. By default it covers the
    last week. A..B compares two commits, and A...B shows what merging branch B would bring to A. Uncommitted changes
    are not included. If nothing changed in the last week, it shows the last day on which something did.
    """
    memory = open_memory()
    result = memory.diff(revision_range, since=since, file=file, notes=notes)

    def format_text() -> str:
        if output_format() == "markdown":
            return "\n".join(_format_as_markdown(result, in_full))
        period = f"since {since}" if since else "in the last week"
        if revision_range:
            lines = _format_as_text(result, "", in_full)
        elif not result.is_empty:
            lines = _format_as_text(result, period, in_full)
        else:
            lines = _format_no_change(result, period)
            if result.last_change:
                lines += _format_last_change(memory, result, file, notes, in_full, only_hint=bool(since))
        return fit_lines(lines)

    return print_result(result, format_text)


def _format_last_change(
    memory: Memory, empty: Diff, file: str | None, notes: bool, in_full: bool, only_hint: bool
) -> list[str]:
    """Return a line that dates the last change, and then the changes since that day or the option that shows them."""
    since = empty.last_change_since
    changes = memory.diff(since=since, file=file, notes=notes)
    option = f"--since {since}"
    if changes.is_empty:  # the memory has nothing but notes
        changes = memory.diff(since=since, file=file, notes=True)
        option += " --notes"

    # A note or a wording may have changed later, and then `status` names that day.
    scope = " outside the notes" if changes.notes else ""
    exception = ", not counting rewording" if changes.reworded else ""
    line = f"The last change{scope} was on {empty.last_change}{exception}."
    if only_hint:
        return [line, f"`{option}` shows it."]
    return [line, "", *_format_as_text(changes, f"committed or merged since {empty.last_change}", in_full)]


def _group_by_title(result: Diff) -> dict[str, list[Changed]]:
    return {
        "Added": result.added,
        "Revised": result.revised,
        "Moved": result.moved,
        "Removed": [change for change in result.removed if not change.compacted],
        "Compacted away": [change for change in result.removed if change.compacted],
    }


def _format_no_change(result: Diff, period: str) -> list[str]:
    """Return the lines for a period in which there is nothing to list."""
    if result.start and result.start == result.end:
        lines = [f"No belief changed: nothing was committed {period}."]
    elif result.notes:
        lines = [f"No belief changed outside the notes {period}."]
    else:
        lines = [f"No entry changed {period}."]
    return lines + _format_unlisted(result)


def _format_as_text(result: Diff, period: str, in_full: bool) -> list[str]:
    """Return a heading with the counts, and then the changes. `period` is such as "since 3d", or "" for a range."""
    start = result.start[:8] if result.start else "the start"
    end = result.end[:8] if result.end else "now"
    commits = f"from {start} to {end}"
    heading = capitalize_first(f"{period}, {commits}:" if period else f"{commits}:")

    groups = _group_by_title(result)
    counts = [f"{len(group)} {title.lower()}" for title, group in groups.items() if group]
    lines = [f"{heading} {', '.join(counts)}".rstrip()]
    lines += format_belief_groups(groups, in_full)
    lines += format_blocks("Other text", result.blocks, in_full)
    if result.is_empty:
        lines.append("No belief changed outside the notes." if result.notes else "No entry changed.")
    return lines + _format_unlisted(result)


def _format_unlisted(result: Diff) -> list[str]:
    lines = []
    if result.instructions:
        lines.append(f"Also changed: {format_paths(result.instructions)}.")
    if result.unlisted:
        hint = "; --notes lists those" if result.notes else ""
        lines.append(f"Not listed: {result.unlisted}{hint}.")
    return lines


def _format_as_markdown(result: Diff, in_full: bool) -> list[str]:
    lines = format_belief_groups_as_markdown(_group_by_title(result), in_full)
    lines += format_blocks_as_markdown("Other text", result.blocks, in_full)
    if not lines:
        lines += ["", "No entry changes outside the notes." if result.notes else "No entry changes."]
    if result.instructions:
        paths = ", ".join(as_code_span(path) for path in result.instructions)
        lines += ["", f"Also changed: {paths}."]
    if result.unlisted:
        lines += ["", f"Not listed: {result.unlisted}."]
    return ["## What changes in the memory", *lines]
