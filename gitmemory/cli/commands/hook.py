"""The `gitmemory hook` command."""

from __future__ import annotations

import sys

import click

from gitmemory.cli.exits import print_reply
from gitmemory.core.base.errors import UsageError


@click.command()
@click.argument("client")
def hook(client: str) -> int:
    """Handle a hook event from an agent program.

    A program such as Claude Code runs this command, with the event as JSON on standard input. CLIENT is "claude",
    "codex" or "gemini" (set up by `gitmemory init --agent`), or "plugin" for the Claude Code plugin.
    """
    if client == "plugin":  # the plugin's hooks run in every folder, so they must import as little as possible
        from gitmemory.integrations.plugin import hooks as plugin_hooks

        return print_reply(plugin_hooks.handle_hook(sys.stdin.buffer.read()))

    from gitmemory.agent.clients import CLIENTS
    from gitmemory.integrations.session_hooks import handle_hook

    if client not in CLIENTS:
        raise UsageError(f'there is no client "{client}"; there are {", ".join(CLIENTS)} and plugin')
    return print_reply(handle_hook(CLIENTS[client], sys.stdin.buffer.read()))
