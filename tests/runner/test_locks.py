"""Keeping two runs out of one work tree."""

import time

import pytest
from scripted_runs import events, is_alive, start_runner
from support import run


def test_pause_and_a_held_lock_skip_with_exit_zero(repo):
    repo.cli("pause", "holiday")
    assert "holiday" in repo.cli("run", "--", "false").stderr
    repo.cli("resume")
    runner, _ = start_runner(repo, "echo x > work.txt; while [ ! -e .git/go ]; do sleep 0.05; done")
    assert [repo.cli("run", "--", "false").returncode for _ in range(3)] == [0] * 3
    assert [each.rule for each in repo.memory.doctor()] == ["skip-streak"]
    repo.write(".git/go", "")
    assert runner.wait() == 0 and events(repo) == ["skip", "fire", "skip", "skip", "skip", "complete"]


@pytest.mark.slow
def test_an_agent_that_outlives_its_runner_holds_the_lock_until_its_deadline(repo):
    runner, agent = start_runner(repo, "echo said; echo x > work.txt; exec sleep 60", "--timeout", "3")
    runner.kill()
    runner.wait()
    assert run(repo, "true").outcome == "skipped" and [each.rule for each in repo.memory.doctor()] == ["unclosed-run"]
    time.sleep(3)
    assert run(repo, "true").outcome == "complete" and not is_alive(agent)
    assert repo.git("show", "HEAD~:work.txt") == "x" and repo.memory.search("said")[0].kind == "run"
    assert events(repo) == ["fire", "skip", "recover", "fire", "complete"]
