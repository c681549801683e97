"""Secrets that a commit brings in, in any file."""

import pytest
from support import RARE_TOKEN


@pytest.mark.parametrize("added", ["- The key is {}\n", "  {}\n"])
def test_a_secret_that_is_added_far_down_a_long_note_is_found(repo, added):
    lines = "".join(f"- Line {number}\n" for number in range(200))
    repo.save({"notes/long.md": lines * 2})
    repo.save({"notes/long.md": lines + added.format(RARE_TOKEN) + lines})
    assert [(each.rule, each.line) for each in repo.memory.audit()] == [("secret", 201)]
