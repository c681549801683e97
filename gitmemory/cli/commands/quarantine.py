"""The `gitmemory quarantine` command."""

from __future__ import annotations

import click

from gitmemory.cli.output import print_commit_reminder
from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@click.argument("path", type=click.Path())
@format_option()
def quarantine(path: str) -> int:
    """Move a suspicious file or folder out of the agent's way.

    PATH is moved to the quarantine folder and made non-executable. Nothing is deleted, but `gitmemory brief` and
    `gitmemory search` never read that folder.
    """
    new_path = open_memory().quarantine(path)
    exit_code = print_result({"path": new_path}, lambda: f"Moved to {new_path}")
    print_commit_reminder()
    return exit_code
