"""The `gitmemory import` command."""

from __future__ import annotations

import click

from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK
from gitmemory.cli.output import print_commit_reminder
from gitmemory.cli.shared import format_option, open_memory, print_result
from gitmemory.core.text.words import format_count


@click.command("import")
@click.argument("file", type=click.Path())
@format_option()
def import_file(file: str) -> int:
    """Import a memory from a JSON or YAML file.

    FILE is a JSON brain (with keys such as "goals"), a JSON notebook (with keys such as "current_state") or a YAML
    store of facts.

    Items that are already in the memory are skipped, so it is safe to import a file again. The exit code is 1 if some
    items could not be imported.
    """
    result = open_memory().import_file(file)

    lines = [f"{format_count(result.added, 'item')} added, {result.already_there} already there."]
    if result.unknown_keys:
        lines.append(f"Unknown keys, not imported: {', '.join(result.unknown_keys)}")
    if result.unread_dates:
        lines.append(f"Marked as imported today, as these dates name no single day: {', '.join(result.unread_dates)}")
    lines += [f"Not imported: {reason}" for reason in result.skipped]
    if result.waiting:
        lines.append(
            f"No room under the memory's size limit for {result.waiting} more. "
            "Commit, run `gitmemory compact`, and import again."
        )

    exit_code = EXIT_FINDINGS if result.skipped or result.waiting else EXIT_OK
    print_result(result, lambda: "\n".join(lines))
    print_commit_reminder()
    return exit_code
