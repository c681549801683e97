"""Writing and pruning run records. Old ones leave the tree, not the history."""

import pytest
from scripted_runs import events
from support import run


@pytest.mark.slow
def test_old_records_leave_the_tree_and_not_the_history(repo):
    repo.configure("[run]\nkeep_records = 2")
    for animal in ("walrus", "zebra", "otter", "heron"):
        run(repo, f"echo saw a {animal}")
    assert len(list(repo.path.glob("runs/*"))) == 2 and events(repo).count("complete") == 4
    assert [(hit.text, hit.live) for hit in repo.memory.search("walrus")] == [("saw a walrus", False)]
    assert [hit["text"] for hit in repo.json("search", "saw", "--runs", "1")["results"]] == ["saw a heron"]


def test_pruning_takes_only_records(repo):
    names = ["runs/2024-marathon.md", "runs/20240101T090000-marathon.md"]
    repo.save(dict.fromkeys(names, "# Training\n"))
    repo.configure("[run]\nkeep_records = 1")
    run(repo, "true")
    last = run(repo, "true").run
    assert repo.git("ls-files", "runs").split() == [*names, f"runs/{last}.md"]
