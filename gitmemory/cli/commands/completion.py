"""`gitmemory completion`."""

from __future__ import annotations

import click

_FOR_GIT = """
_git_memory() {
    local COMP_WORDS=(gitmemory "${COMP_WORDS[@]:2}") COMP_CWORD=$((COMP_CWORD - 1))
    _gitmemory_completion gitmemory
}
"""


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a completion script for your shell.

    For bash, add this to ~/.bashrc: eval "$(gitmemory completion bash)"
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    writer = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    script = writer(click.get_current_context().find_root().command, {}, "gitmemory", "_GITMEMORY_COMPLETE").source()
    click.echo(script + _FOR_GIT * (shell == "bash"))
