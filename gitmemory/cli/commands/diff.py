"""`gitmemory diff`."""

from __future__ import annotations

import click

from gitmemory.cli.listings import as_code, block_lines, blocks_in_markdown, in_markdown, listed
from gitmemory.cli.shared import chosen_format, file_option, formats, memory, show
from gitmemory.core.beliefs.diff import Diff
from gitmemory.core.beliefs.net import Changed
from gitmemory.core.text.words import named


@click.command()
@click.argument("span", required=False, metavar="[A..B | A...B]")
@click.option("--since", metavar="WHEN", help="From this date, time or span; by default, 7d.")
@click.option("--notes", is_flag=True, help="List the entries of notes too.")
@click.option("--all", "is_whole", is_flag=True, help="List every change, uncut.")
@file_option
@formats("markdown")
def diff(span: str | None, since: str | None, notes: bool, is_whole: bool, file: str | None) -> int:
    """Show what it learned, revised and dropped.

    Each belief is told once, and the weightiest come first. A...B is what a branch B brings to A. Only what is
    committed counts.
    """
    found = memory().diff(span, since=since, file=file, notes=notes)
    if chosen_format() == "markdown":
        lines = _as_markdown(found, is_whole)
    elif found.start and found.start == found.end and not span:
        lines = [f"No belief changed: nothing was committed {f'since {since}' if since else 'in the last week'}."]
        if not since:
            lines.append("`--since 90d` looks further back.")
    else:
        lines = [_span_of(found, span, since), *_as_text(found, is_whole)]
    return show(found, lambda: "\n".join(lines))


def _groups(found: Diff) -> dict[str, list[Changed]]:
    return {"Added": found.added, "Revised": found.revised, "Moved": found.moved, "Removed": found.removed}


def _as_text(found: Diff, is_whole: bool) -> list[str]:
    lines = listed(_groups(found), is_whole) + block_lines("Other text", found.blocks, is_whole)
    if not lines:
        lines.append("No belief changed outside the notes." if found.notes else "No belief changed.")
    if found.instructions:
        lines.append(f"Also changed: {named(found.instructions)}.")
    if found.unlisted:
        hint = "; --notes lists those" if found.notes else ""
        lines.append(f"Not listed: {found.unlisted}{hint}.")
    return lines


def _as_markdown(found: Diff, is_whole: bool) -> list[str]:
    lines = in_markdown(_groups(found), is_whole) + blocks_in_markdown("Other text", found.blocks, is_whole)
    if not lines:
        lines += ["", "No belief changes outside the notes." if found.notes else "No belief changes."]
    if found.instructions:
        lines += ["", f"Also changed: {', '.join(map(as_code, found.instructions))}."]
    if found.unlisted:
        lines += ["", f"Not listed: {found.unlisted}."]
    return ["## What changes in the memory", *lines]


def _span_of(found: Diff, span: str | None, since: str | None) -> str:
    ends = f"{found.start[:8] if found.start else 'the start'} to {found.end[:8] if found.end else 'now'}"
    return f"From {ends}:" if span else f"{f'Since {since}' if since else 'In the last week'}, from {ends}:"
