"""`near-cap` is printed once in a run."""

import pytest
from support import bullets, phrases


@pytest.fixture
def nearly_full(repo):
    words = phrases(0)
    repo.save("## Log\n" + bullets(*(f"2026-01-01 {next(words)}" for _ in range(16))))
    repo.configure("[caps.memory]\nlines = 20")
    return repo


@pytest.mark.slow
def test_a_run_is_warned_once_and_always_told_of_a_refusal(nearly_full):
    repo = nearly_full
    first = {"GITMEMORY_RUN": "one"}
    assert "near-cap" in repo.cli("add", "Packed parcels", env=first).stderr
    assert "near-cap" not in repo.cli("add", "Ordered ink", env=first).stderr
    assert "near-cap" in repo.cli("check", env=first).stdout
    commit = repo.run("git", "commit", "-am", "Work", env=first)
    assert commit.returncode == 0 and "near-cap" not in commit.stderr

    second = {"GITMEMORY_RUN": "two"}
    assert "near-cap" in repo.cli("add", "Swept the floor", env=second).stderr
    for _ in range(2):
        assert "size-cap" in repo.cli("add", "Fed the cat", env=second).stderr


def test_the_owner_is_warned_each_time(nearly_full):
    for text in "Packed parcels", "Ordered ink":
        assert [finding.rule for finding in nearly_full.memory.add(text).findings] == ["near-cap"]
