"""Putting the home branch, the index and the files where they should be, in one move that survives a kill."""

import json

import pytest
from scripted_runs import owners_view
from support import mostly_slow, run, told

from gitmemory.agent.runs.context import RunContext
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store
from gitmemory.runner.reconcile.moves import finish_pending_move
from gitmemory.runner.workspace import Workspace


def test_it_stops_no_pull(busy, origin, phone):
    busy.git("commit", "-q", "--allow-empty", "--only", "-m", "Not pushed yet")
    before = owners_view(busy)
    phone.git("pull", "-q")
    phone.memory.add("From the phone")
    phone.memory.directive_add("Close on Sundays.")
    phone.save({"plan.txt": "ONE\ntwo\nthree\n"})
    phone.git("push", "-q")
    assert "Close on Sundays." in run(busy, "cat").output
    assert owners_view(busy) == before and origin.head == busy.head and "From the phone" in busy.read()


@pytest.mark.slow
def test_an_edit_that_clashes_with_a_pull_stays_and_is_told(repo, origin, phone):
    repo.write("plan.txt", "mine\n")
    phone.save({"plan.txt": "theirs\n"})
    phone.git("push", "-q")
    run(repo, "true")
    assert (repo.read("plan.txt"), origin.git("show", "main:plan.txt")) == ("mine\n", "theirs")
    assert "plan.txt" in told(repo, "trouble")


@pytest.mark.parametrize("options", mostly_slow([[], ["--sparse-index"]]))
def test_a_sparse_checkout_stays_sparse_through_a_pull(repo, origin, phone, options):
    phone.save({"web/a.js": "one\n", "web/b.js": "one\n", "api/a.py": "one\n"})
    phone.git("push", "-q")
    repo.git("pull", "-q")
    repo.git("sparse-checkout", "set", "--cone", *options, "api")
    phone.save({"web/a.js": "two\n", "web/b.js": None, "web/c.js": "new\n", "api/a.py": "two\n"})
    phone.git("push", "-q")
    assert run(repo, "echo three >> api/a.py").notes == run(repo, "true").notes == []
    assert not (repo.path / "web").exists() and repo.status == ""
    assert origin.git("show", "main:web/a.js", "main:web/c.js", "main:api/a.py") == "two\nnew\ntwo\nthree"


def test_a_journal_written_by_another_release_is_finished(repo):
    old = repo.git("rev-parse", "HEAD").strip()
    new = repo.save({"plan.txt": "a plan\n"})
    repo.git("reset", "--hard", old)
    workspace = Workspace(Store(Repository(repo.path)), RunContext())
    move = {"home": "refs/heads/main", "old": old, "new": new, "disk_was": old, "disk": new, "staged": new}
    move |= {"why": "pull", "winds_up": True, "then": "{}"}
    workspace.state.folder.mkdir(parents=True, exist_ok=True)
    (workspace.state.folder / "move.json").write_text(json.dumps([move, "refs/heads/main"]))

    assert finish_pending_move(workspace)
    assert workspace.head == new and repo.read("plan.txt") == "a plan\n" and repo.status == ""
    assert workspace.state.baseline_file.read_text() == "{}"
