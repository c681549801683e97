"""The `gitmemory publish` command."""

from __future__ import annotations

import click

from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path())
@format_option()
def publish(files: tuple[str, ...]) -> int:
    """Commit a file that was wrongly held back as a secret.

    A file that seems to contain a secret is kept out of commits. Use this if you have checked that it is safe to push.
    It commits only these files, unchanged, and runs no hook. The push hooks and `gitmemory audit` then allow what looks
    like a secret in them, even after later edits. The agent cannot use this command.
    """
    commit = open_memory().publish(*files)
    message = f"Committed as {commit[:8]}. The next run pushes it, or you can run `git push`."
    return print_result({"commit": commit}, lambda: message)
