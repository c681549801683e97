"""Whatever the agent does with git: nothing is lost or wrongly published, the next run starts, and it is all told."""

import pytest
from scripted_runs import assert_sound, is_told
from support import mostly_slow, run

from benchmarks.simulation import simulate


@pytest.mark.parametrize(
    "script",
    mostly_slow(
        [
            "git checkout -qb side; @; git add .; git commit -qm side",
            "git checkout -qb side; @",
            "git checkout -qb side; @; git add .; git commit -qm side; git checkout -q main",
            "git checkout -qb side; @; git add .; git commit -qm side; git checkout -q main; git branch -qD side",
            "git checkout -qb side; @; git branch -qD main",
            "git checkout -q --detach; @",
            "git checkout -q --detach; @; git add .; git commit -qm side; git checkout -q main",
            "git checkout -q --orphan side; git rm -qrf .; @",
            "git checkout -qb side; @; git add .; git commit -qm side; git checkout -q --orphan new; git rm -qrf .; git branch -qD side",
            "git branch -m trunk; @",
            "@; git stash -u",
            "@; git add .; git commit -qm side; git reset -q --hard HEAD~",
            "@; git add .; git commit -qm side; git rm -q risky.txt; git commit -q --amend --allow-empty -m other",
            "git checkout -qb side; @; git add .; git commit -qm side; git push -q origin side:main",
        ]
    ),
)
def test_work_left_elsewhere_is_kept_and_not_published(repo, origin, script):
    run(repo, script.replace("@", "echo half-built > risky.txt"))
    run(repo, "git gc -q --prune=now")
    assert "half-built" in repo.history("--all") and "half-built" not in origin.history("main")
    assert is_told(repo) and repo.git("stash", "list") == ""
    assert_sound(repo, origin)


@pytest.mark.slow
def test_a_branch_that_the_agent_merges_is_its_work(repo, origin):
    run(repo, "git checkout -qb side; echo done > work.txt; git add .; git commit -qm work")
    assert run(repo, "git merge -q --no-edit side").notes == [] and origin.git("show", "main:work.txt") == "done"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_simulation(tmp_path, seed):
    assert simulate(tmp_path, seed, runs=8) == ""
