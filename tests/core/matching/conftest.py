"""A history of texts, for the tests that need no repository."""

import pytest
from text_history import TextHistory


@pytest.fixture
def history():
    return TextHistory()
