"""`gitmemory import`."""

from __future__ import annotations

import click

from gitmemory.cli.exits import FINDINGS, FINE
from gitmemory.cli.shared import formats, memory, show
from gitmemory.cli.telling import report_uncommitted
from gitmemory.core.text.words import counted


@click.command("import")
@click.argument("file", type=click.Path())
@formats()
def import_file(file: str) -> int:
    """Bring in a memory that was kept as JSON or YAML."""
    result = memory().import_file(file)
    lines = [f"{counted(result.added, 'item')} added, {result.already_there} already there."]
    if result.unknown_keys:
        lines.append(f"Unknown keys, not imported: {', '.join(result.unknown_keys)}")
    if result.unread_dates:
        lines.append(f"Marked as imported today, as these dates name no single day: {', '.join(result.unread_dates)}")
    lines += [f"Not imported: {why}" for why in result.skipped]
    if result.waiting:
        lines.append(
            f"No room under the cap for {result.waiting} more. Commit, run `gitmemory compact`, and import again."
        )
    status = show(result, lambda: "\n".join(lines), FINDINGS if result.skipped or result.waiting else FINE)
    report_uncommitted()
    return status
