"""The `gitmemory publish` command."""

from __future__ import annotations

import click

from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path())
@format_option()
def publish(files: tuple[str, ...]) -> int:
    """Commit a file that gitmemory kept out of commits as unsafe.

    A run leaves a file uncommitted if, for example, the file seems to contain a secret. Use this command once you have
    checked that the file is safe to push. The command commits only the given files, unchanged, and runs no hook. The
    push hooks and `gitmemory audit` then allow what looks like a secret in them, even after later edits. The agent
    cannot use this command.
    """
    commit = open_memory().publish(*files)
    message = f"Committed as {commit[:8]}. The next run pushes it, or you can run `git push`."
    return print_result({"commit": commit}, lambda: message)
