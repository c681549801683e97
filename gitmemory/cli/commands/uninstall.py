"""The `gitmemory uninstall` command."""

from __future__ import annotations

import click

from gitmemory.cli.output import capitalize_first
from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@format_option()
def uninstall() -> int:
    """Remove gitmemory's hooks and settings from this repository.

    This also removes gitmemory from the settings of agent programs such as Claude Code. The memory files and the config
    are kept.
    """
    steps = open_memory().uninstall()
    text = "\n".join(capitalize_first(step) for step in steps)
    return print_result({"done": steps}, lambda: text or "Nothing was installed.")
