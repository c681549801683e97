"""`gitmemory mcp`."""

from __future__ import annotations

import click

from gitmemory.api.memory import Memory
from gitmemory.cli.shared import memory


@click.command()
def mcp() -> None:
    """Serve the memory to any agent over MCP, on stdio."""
    from gitmemory.integrations.mcp.server import serve

    serve(Memory(memory().path))
