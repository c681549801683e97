"""Clones in the states that several of the runner's tests start from."""

import pytest
from scripted_runs import BUDGET
from support import DISCLOSED


@pytest.fixture
def busy(repo, origin):
    """A clone in which the owner has work of every kind, each with the word "private"."""
    repo.save({"plan.txt": "one\ntwo\nthree\n", "old.txt": "old\n", ".gitignore": "*.env\n"})
    repo.git("push", "-q")
    repo.git("checkout", "-qb", "draft")
    repo.save({"branch.txt": "private branch\n"})
    repo.git("checkout", "-q", "main")
    repo.append("old.txt", "private stash\n")
    repo.git("stash", "-q")
    repo.write("staged.txt", "private staged\n")
    repo.git("add", "staged.txt")
    repo.append("staged.txt", "private unstaged\n")
    repo.append("plan.txt", "private edit\n")
    repo.write("diary/today.txt", "private thoughts, long enough to be known by them\n")
    repo.write("shop.env", "private settings\n")
    repo.memory.add("A private guess")
    repo.memory.ledger_add("5", "A private sale", "till")
    return repo


@pytest.fixture
def limited(repo):
    repo.save({".gitmemory.toml": f"format = 2\n{BUDGET}"}, DISCLOSED)
    return repo
