"""Anthropic's memory tool, called as a model calls it."""

import pytest


@pytest.fixture
def call(repo):
    tool = repo.memory.anthropic_tool()
    return lambda command, path="", **more: tool.call({"command": command, "path": f"/memories/{path}", **more})
