"""The `gitmemory diff` command."""

from __future__ import annotations

import click

from gitmemory.cli.listings import (
    as_code_span,
    format_belief_groups,
    format_belief_groups_as_markdown,
    format_blocks,
    format_blocks_as_markdown,
)
from gitmemory.cli.shared import file_option, format_option, open_memory, output_format, print_result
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
    are not included.
    """
    result = open_memory().diff(revision_range, since=since, file=file, notes=notes)

    has_no_commits = result.start and result.start == result.end and not revision_range
    if output_format() == "markdown":
        lines = _format_as_markdown(result, in_full)
    elif has_no_commits and since:
        lines = [f"No belief changed: nothing was committed since {since}."]
    elif has_no_commits:
        lines = ["No belief changed: nothing was committed in the last week.", "`--since 90d` looks further back."]
    else:
        lines = [_format_heading(result, revision_range, since), *_format_as_text(result, in_full)]
    return print_result(result, lambda: "\n".join(lines))


def _group_by_title(result: Diff) -> dict[str, list[Changed]]:
    return {"Added": result.added, "Revised": result.revised, "Moved": result.moved, "Removed": result.removed}


def _format_heading(result: Diff, revision_range: str | None, since: str | None) -> str:
    start = result.start[:8] if result.start else "the start"
    end = result.end[:8] if result.end else "now"
    if revision_range:
        return f"From {start} to {end}:"
    if since:
        return f"Since {since}, from {start} to {end}:"
    return f"In the last week, from {start} to {end}:"


def _format_as_text(result: Diff, in_full: bool) -> list[str]:
    lines = format_belief_groups(_group_by_title(result), in_full)
    lines += format_blocks("Other text", result.blocks, in_full)
    if not lines:
        lines.append("No belief changed outside the notes." if result.notes else "No entry changed.")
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
