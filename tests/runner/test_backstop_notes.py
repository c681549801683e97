"""The backstop saves a note."""

import pytest
from sample_histories import LATER, with_note
from support import AWS_KEY, run


@pytest.fixture
def noted(repo):
    return with_note(repo)


@pytest.mark.slow
def test_the_backstop_masks_a_secret_and_saves_the_note(noted):
    noted.adopt()
    run(noted, f"echo '- The key is {AWS_KEY}' > {LATER}")
    assert noted.git("show", f"HEAD:{LATER}") == "- The key is [REDACTED]" and noted.status == ""
