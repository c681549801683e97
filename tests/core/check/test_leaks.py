"""Secrets that a commit brings in, in any file."""

import pytest
from support import GITHUB_TOKEN, PASSWORD, RARE_TOKEN


@pytest.mark.parametrize("added", ["- The key is {}\n", "  {}\n"])
def test_a_secret_that_is_added_far_down_a_long_note_is_found(repo, added):
    lines = "".join(f"- Line {number}\n" for number in range(200))
    repo.save({"notes/long.md": lines * 2})
    repo.save({"notes/long.md": lines + added.format(RARE_TOKEN) + lines})
    assert [(each.rule, each.line) for each in repo.memory.audit()] == [("secret", 201)]


@pytest.mark.parametrize(
    "added", [f"send({RARE_TOKEN!r})\n", f"send({GITHUB_TOKEN!r})\n", f"password = {PASSWORD!r}\n"]
)
def test_a_secret_that_is_added_to_old_code_is_reported_once(repo, added):
    lines = "".join(f"step({number})\n" for number in range(20))
    repo.save({"app.py": lines})
    repo.save({"app.py": lines + added})
    repo.save({"app.py": lines + added + "stop()\n"})
    assert [(finding.rule, finding.line) for finding in repo.memory.audit()] == [("secret", 21)]
