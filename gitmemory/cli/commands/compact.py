"""`gitmemory compact`."""

from __future__ import annotations

import click

from gitmemory.cli.exits import FINDINGS, FINE
from gitmemory.cli.shared import formats, memory, show
from gitmemory.cli.telling import report_uncommitted
from gitmemory.core.text.words import counted, one_line


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would go, and write nothing.")
@formats()
def compact(dry_run: bool) -> int:
    """Shrink the memory to fit its cap; search still finds it all."""
    result = memory().compact(dry_run=dry_run)
    lines = [
        f"  {verb}: {one_line(text)}"
        for verb, texts in (("drop", result.dropped), ("clear", result.cleared))
        for text in texts
    ]
    done = f"{counted(len(result.dropped), 'entry')} dropped" + f", {result.folded} summed up" * bool(result.folded)
    done += f", {counted(len(result.cleared), 'done item')} cleared"
    size = (
        f"The memory {'would have' if dry_run else 'has'} {counted(result.lines, 'line')} and {result.bytes:,} bytes."
    )
    kept = ["`gitmemory search` still finds all that left."] if lines and not dry_run else []
    text = "\n".join([*lines * dry_run, f"{'Dry run: ' * dry_run}{done}. {size}", *kept, *result.notes])
    status = show(result, lambda: text, FINE if result.is_enough else FINDINGS)
    if not dry_run:
        report_uncommitted()
    return status
