"""`gitmemory hook`."""

from __future__ import annotations

import sys

import click

from gitmemory.cli.exits import print_reply
from gitmemory.core.base.errors import UsageError


@click.command()
@click.argument("client")
def hook(client: str) -> int:
    """Answer an agent client's hook, whose JSON is on standard input.

    CLIENT is claude, codex or gemini, as `init --agent` puts it in the client's settings; or plugin, for the Claude
    Code plugin.
    """
    if client == "plugin":  # which runs in every folder, and so loads little
        from gitmemory.integrations.plugin import hooks as plugin

        return print_reply(plugin.answer(sys.stdin.buffer.read()))
    from gitmemory.agent.clients import CLIENTS
    from gitmemory.integrations.session_hooks import answer

    if client not in CLIENTS:
        raise UsageError(f'there is no client "{client}"; there are {", ".join(CLIENTS)} and plugin')
    return print_reply(answer(CLIENTS[client], sys.stdin.buffer.read()))
