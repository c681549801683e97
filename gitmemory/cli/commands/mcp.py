"""The `gitmemory mcp` command."""

from __future__ import annotations

import click

from gitmemory.api.memory import Memory
from gitmemory.cli.shared import open_memory


@click.command()
def mcp() -> None:
    """Start an MCP server for the memory.

    Any agent that supports the Model Context Protocol can then read and write the memory. The server uses standard
    input and output.
    """
    from gitmemory.integrations.mcp.server import serve

    memory_without_progress_bar = Memory(open_memory().path)
    serve(memory_without_progress_bar)
