"""A project in which Claude Code has the plugin."""

import pytest
from auto_memory import Client


@pytest.fixture
def client(plain):
    return Client(plain)
