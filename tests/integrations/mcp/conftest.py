"""A running MCP server."""

import subprocess

import pytest
from mcp_server import Server


@pytest.fixture
def server(repo):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["gitmemory", "mcp"], cwd=repo.path, encoding="utf-8", **pipes) as process:
        yield Server(process)
