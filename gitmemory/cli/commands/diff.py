"""`gitmemory diff`."""

from __future__ import annotations

import click

from gitmemory.beliefs.diff import Diff
from gitmemory.cli.listings import as_code, in_markdown, listed
from gitmemory.cli.shared import chosen_format, file_option, formats, memory, show
from gitmemory.text.words import named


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
    groups = {"Added": found.added, "Revised": found.revised, "Removed": found.removed}
    outside = " outside the notes" if found.notes else ""
    if chosen_format() == "markdown":
        lines = [
            "## What changes in the memory",
            *(in_markdown(groups, is_whole) or ["", f"No belief changes{outside}."]),
        ]
        lines += ["", f"Also changed: {', '.join(map(as_code, found.instructions))}."] * bool(found.instructions)
        lines += ["", f"Not listed: {found.unlisted}."] * bool(found.unlisted)
    elif found.start and found.start == found.end and not span:
        lines = [f"No belief changed: nothing was committed {f'since {since}' if since else 'in the last week'}."]
        lines += ["`--since 90d` looks further back."] * (not since)
    else:
        lines = [_span_of(found, span, since), *(listed(groups, is_whole) or [f"No belief changed{outside}."])]
        lines += [f"Also changed: {named(found.instructions)}."] * bool(found.instructions)
        lines += [f"Not listed: {found.unlisted}{'; --notes lists those' * bool(found.notes)}."] * bool(found.unlisted)
    return show(found, lambda: "\n".join(lines))


def _span_of(found: Diff, span: str | None, since: str | None) -> str:
    ends = f"{found.start[:8] if found.start else 'the start'} to {found.end[:8] if found.end else 'now'}"
    return f"From {ends}:" if span else f"{f'Since {since}' if since else 'In the last week'}, from {ends}:"
