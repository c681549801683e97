"""The `gitmemory completion` command."""

from __future__ import annotations

import click

# Git's bash completion calls a function of this name to complete `git memory`.
_BASH_FUNCTION_FOR_GIT = """
_git_memory() {
    local COMP_WORDS=(gitmemory "${COMP_WORDS[@]:2}") COMP_CWORD=$((COMP_CWORD - 1))
    _gitmemory_completion gitmemory
}
"""


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a tab completion script for your shell.

    For bash, add this to ~/.bashrc: eval "$(gitmemory completion bash)"

    The script for bash also completes `git memory`.
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    completer_class = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    program = click.get_current_context().find_root().command
    script = completer_class(program, {}, "gitmemory", "_GITMEMORY_COMPLETE").source()
    if shell == "bash":
        script += _BASH_FUNCTION_FOR_GIT
    click.echo(script)
