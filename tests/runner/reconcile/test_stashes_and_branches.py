"""Branches, stashes and loose commits: the owner's are put back, and the run's are kept."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from scripted_runs import owners_view
from support import Repo, run, told, wait_until


def test_the_next_brief_says_where_rescued_work_is(repo):
    run(repo, "echo half-built > risky.txt; git stash -uq")
    command = repo.memory.brief().alerts[0].split("`")[1]
    assert repo.run("sh", "-c", command).returncode == 0 and repo.read("risky.txt") == "half-built\n"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["back home", "stash drop"])
def test_a_runner_killed_while_it_tidies_leaves_the_owners_stash_on_top(busy, tmp_path, monkeypatch, command):
    before, git = owners_view(busy), tmp_path / "deadly" / "git"
    git.parent.mkdir()
    git.write_text(
        f'#!/bin/sh\ncase "$*" in *"{command}"*) kill -9 $PPID; exit 1;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    git.chmod(0o755)
    commit = "echo $1 > $1.txt; git add $1.txt; git commit -qm $1"
    script = f"work() {{ {commit}; }}; git stash -q; work home; git checkout -qb side; work away"
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(git.parent), prepend=os.pathsep)
        assert busy.cli("run", "--", "sh", "-c", script).returncode == -9
    run(busy, "true")
    assert owners_view(busy) == before
    assert "left commits on the branch side" in told(busy, "trouble")


@pytest.mark.slow
def test_a_branch_stays_the_owners_after_a_run_has_committed_on_it(busy):
    run(busy, "git checkout -q draft; git commit -q --allow-empty -m more")
    run(busy, "git branch -qD draft")
    assert busy.git("show", "draft:branch.txt") == "private branch"


def test_what_the_owner_does_in_another_worktree_during_a_run_stays_done(repo, tmp_path):
    repo.git("worktree", "add", "-qb", "mine", str(tmp_path / "desk"))
    desk = Repo(tmp_path / "desk")
    desk.write("old.txt", "old")
    desk.git("stash", "-qu", "-m", "an old one")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, repo, "touch ../started; while [ ! -e ../go ]; do sleep 0.05; done")
        wait_until((tmp_path / "started").exists)
        desk.git("stash", "pop", "-q")
        desk.git("stash", "-qu", "-m", "my draft")
        tip = desk.save({"a.txt": "a"})
        (tmp_path / "go").touch()
    assert running.result().notes == [] and desk.head == tip
    assert desk.git("stash", "list", "--format=%s") == "On mine: my draft"
