"""Keeping runs on different machines apart, by a ref on the remote."""

import os
import signal

import pytest
from scripted_runs import follow_advice, serve_with, start_runner
from support import TODAY, problems, run, told


def test_the_lease_keeps_another_machine_out_until_it_expires(repo, origin, tmp_path):
    other = origin.clone(tmp_path / "other")
    runner, agent = start_runner(repo, "echo x > work.txt; exec sleep 60")
    runner.kill()
    os.kill(agent, signal.SIGKILL)
    runner.wait()
    assert "holds the lease" in run(other, "true").notes[-1]
    assert other.at_time(f"{TODAY.year + 2}-01-01T00:00Z").run(["true"]).outcome == "complete"
    assert run(repo, "true").outcome == "complete" and origin.git("show", "HEAD:work.txt") == "x"
    assert origin.git("for-each-ref", "refs/gitmemory") == ""


@pytest.mark.slow
def test_a_lease_that_cannot_be_deleted_is_made_to_expire(repo, origin, phone):
    serve_with(origin, "case $3 in *[!0]*) exit 0;; esac; exit 1")
    assert [run(each, "true").outcome for each in (repo, phone, repo)] == ["complete"] * 3


@pytest.mark.slow
def test_a_lease_that_cannot_be_given_up_shows(repo, origin):
    serve_with(origin, "case $1$2 in refs/gitmemory/*[1-9]*) exit 1;; esac")
    run(repo, "true")
    assert problems(repo) == ["lease"] and "could not be given up" in told(repo, "trouble")
    serve_with(origin, "true")
    assert follow_advice(repo).returncode == 0 and origin.git("for-each-ref", "refs/gitmemory") == ""
    assert problems(repo) == []


@pytest.mark.slow
def test_a_lease_that_cannot_be_taken_shows_and_stops_no_run(repo, origin):
    serve_with(origin, '[ "$1" = refs/heads/main ]')
    assert run(repo, "true").commit == origin.head and problems(repo) == ["lease"]
    repo.configure('[run]\noverlap = "merge"')
    run(repo, "true")
    assert problems(repo) == []


@pytest.mark.slow
def test_a_lease_from_a_clock_that_was_ahead_is_taken_over(repo, origin, phone):
    serve_with(origin, "case $1$2 in refs/gitmemory/*[1-9]*) exit 1;; esac")
    phone.at_time("2090-01-01T00:00Z").run(["true"])
    serve_with(origin, "true")
    assert run(repo, "true").outcome == "complete" and "clock" in told(repo, "rescue")
