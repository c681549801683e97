"""A repository as the modules of runs/ take it."""

import pytest

from gitmemory.agent.runs.state import LocalState
from gitmemory.core.git.repository import Repository


@pytest.fixture
def repository(plain):
    return Repository(plain.path)


@pytest.fixture
def state(repository):
    return LocalState(repository)
