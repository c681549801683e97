"""A commit's id looks like a key, and is none."""

import pytest
from made_up_secrets import HEX
from support import TODAY, bullets


def test_a_commit_of_the_repository_is_no_token(repo):
    commit = repo.head
    repo.write("MEMORY.md", bullets(f"{TODAY} Fixed the expired token: {commit}"))
    assert repo.commit().returncode == 0
    assert "error[secret]" not in repo.cli("audit").stdout
    assert f"token: {commit}" in repo.cli("search", "expired").stdout


@pytest.mark.slow
def test_a_token_that_only_begins_as_a_commit_does_is_refused(repo):
    repo.write("MEMORY.md", bullets(f"{TODAY} Fixed the expired token: {repo.head[:12]}{HEX[:28]}"))
    assert "error[secret]" in repo.commit().stderr
