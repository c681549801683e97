"""Fixtures for the commands on the memory."""

import pytest
from sample_memories import BROKEN, FRAMING, PRINTER, facts
from support import days_ago


@pytest.fixture
def shop(repo):
    repo.save(facts(BROKEN, PRINTER, FRAMING), day=days_ago(9))
    return repo
