"""`gitmemory hook`."""

from __future__ import annotations

import sys

import click

from gitmemory.base.errors import UsageError


@click.command()
@click.argument("client")
def hook(client: str) -> int:
    """Answer an agent client's hook, whose JSON is on standard input.

    CLIENT is claude, codex or gemini, as `init --agent` puts it in the client's settings; or plugin, for the Claude
    Code plugin.
    """
    if client == "plugin":  # which runs in every folder, and so loads little
        from gitmemory.cli import plugin

        return plugin.answer(sys.stdin.buffer.read())
    from gitmemory.cli.sessions import answer
    from gitmemory.clients import CLIENTS

    if client not in CLIENTS:
        raise UsageError(f'there is no client "{client}"; there are {", ".join(CLIENTS)} and plugin')
    return answer(CLIENTS[client], sys.stdin.buffer.read())
