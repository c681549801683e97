"""`gitmemory init`."""

from __future__ import annotations

import click

from gitmemory.api.memory import Memory
from gitmemory.cli.shared import formats, memory, show
from gitmemory.install.steps import Created


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False))
@click.option("--pre-commit", is_flag=True, help="Run through the pre-commit framework, not native hooks.")
@click.option("--claude", is_flag=True, help="Also add the hooks and the MCP server to Claude Code's settings.")
@formats()
def init(folder: str, pre_commit: bool, claude: bool) -> int:
    """Create the missing memory files, and install the hooks.

    It overwrites nothing, and may be run again at any time. A new or empty DIR becomes a repository of its own.
    In a bare repository it installs the pre-receive hook.
    """
    done = Memory(memory().path / folder).init(pre_commit=pre_commit, claude=claude)
    advice = (
        ["", "Next: fill in the charter's goals and limits, then commit these files."]
        if any(isinstance(step, Created) for step in done)
        else []
    )
    return show(
        {"done": done},
        lambda: "\n".join([*(step[0].upper() + step[1:] for step in done), *advice]) or "Already set up.",
    )
