"""The `gitmemory compact` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK
from gitmemory.cli.output import print_commit_reminder
from gitmemory.cli.shared import format_option, open_memory, print_result
from gitmemory.core.text.words import format_count, one_line, shorten

if TYPE_CHECKING:
    from gitmemory.agent.memory.compact import Compaction

_MAX_LISTED = 10


@click.command()
@click.option("--dry-run", is_flag=True, help="List what would be removed, without changing any file.")
@format_option()
def compact(dry_run: bool) -> int:
    """Shrink the memory to fit its size limit.

    This removes the least needed entries until the memory is under 80% of the limit, and clears finished to-do items.
    Plain log lines go first. A lesson, decision, cause of another entry, or entry that the owner restored goes only to
    get under 95%. `gitmemory search` still finds what was removed, and `gitmemory restore` brings it back. The exit
    code is 1 if the memory is still above 80%.
    """
    result = open_memory().compact(dry_run=dry_run)

    lines = _describe_dry_run(result) if dry_run else _describe_compaction(result)
    lines += result.notes
    exit_code = print_result(result, lambda: "\n".join(lines), EXIT_OK if result.is_enough else EXIT_FINDINGS)
    if not dry_run:
        print_commit_reminder()
    return exit_code


def _describe_dry_run(result: Compaction) -> list[str]:
    lines = [f"  drop: {one_line(text)}" for text in _unnamed(result)]
    lines += [f"  clear: {one_line(text)}" for text in result.cleared]
    lines.append(f"Dry run: {_format_removals(result)}. The memory would have {_format_size(result)}.")
    return lines


def _describe_compaction(result: Compaction) -> list[str]:
    dropped = _unnamed(result)
    lines = [f"  dropped: {shorten(text)}" for text in dropped[-_MAX_LISTED:]]  # the most useful are last
    if len(dropped) > _MAX_LISTED:
        lines.append(f"  … and {len(dropped) - _MAX_LISTED} that were less needed")
    lines.append(f"{_format_removals(result)}. The memory has {_format_size(result)}.")
    if result.dropped or result.cleared:
        lines.append("`gitmemory search` still finds all that was removed.")
    return lines


def _unnamed(result: Compaction) -> list[str]:
    """Return the dropped entries that the notes do not name."""
    return result.dropped[: len(result.dropped) - result.named]


def _format_removals(result: Compaction) -> str:
    parts = [f"{format_count(len(result.dropped), 'entry')} dropped"]
    if result.folded:
        parts.append(f"{result.folded} summed up")
    parts.append(f"{format_count(len(result.cleared), 'done item')} cleared")
    return ", ".join(parts)


def _format_size(result: Compaction) -> str:
    return f"{format_count(result.lines, 'line')} and {result.bytes:,} bytes"
