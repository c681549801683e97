"""`memory.session()`: a run in the caller's own process."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest
from support import AWS_KEY, Repo, mostly_slow, needs, run, told, wait_until

from gitmemory import Memory, Refused, Skipped, UsageError
from gitmemory.agent.runs.records import RunRecord

PROGRAM = """import pathlib, signal, time
from gitmemory import Memory
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
memory = Memory()
with memory.session():
    memory.add("Saw a walrus")
    pathlib.Path(".git/ready").touch()
    time.sleep(60)
"""


def record(repo):
    return RunRecord.parse(max(repo.path.glob("runs/2*.md")).read_bytes())


def of_the_process():
    return Path.cwd(), dict(os.environ)


def handlers():
    return [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]


def at_work(repo):
    process = subprocess.Popen([sys.executable, "-c", PROGRAM], cwd=repo.path, stderr=subprocess.PIPE, text=True)
    wait_until((repo.path / ".git/ready").exists)
    return process


def test_it_pulls_records_and_pushes_and_leaves_the_process_as_it_was(repo, origin, phone, capfd):
    phone.memory.directive_add("Count the walruses.")
    phone.git("push", "-q")
    memory = repo.memory  # once, since that sets git's dates in this process
    usual = handlers()
    before, _ = of_the_process(), capfd.readouterr()
    with memory.session(task="Feed them") as session:
        assert of_the_process() == before
        assert all(words in session.prompt for words in ("Count the walruses.", "# Task\nFeed them", "# Brief for"))
        memory.add("Walruses: 6", source="the zoo")
        session.output, session.cost, session.input_tokens = f"Six. {AWS_KEY}", 0.25, 900
    assert of_the_process() == before and capfd.readouterr() == ("", "")
    assert handlers() == usual
    assert (session.outcome, session.commit, repo.status) == ("complete", origin.head, "")
    kept = record(repo)
    assert (kept.run, kept.output, kept.cost, kept.input_tokens) == (
        session.run,
        "Six. [REDACTED]",
        Decimal("0.25"),
        900,
    )
    assert repo.memory.log()[0].run == session.run and repo.memory.audit() == []


@pytest.mark.parametrize(
    ("error", "outcome"),
    mostly_slow(
        [
            (ValueError(f"No fish for {AWS_KEY}"), "failed"),
            (OSError("No fish"), "failed"),
            (UsageError("No fish"), "failed"),
            (SystemExit(3), "failed"),
            (SystemExit(0), "complete"),
            (KeyboardInterrupt(), "interrupted"),
        ]
    ),
)
def test_an_exception_is_recorded_and_raised_again(repo, origin, error, outcome):
    with pytest.raises(type(error)) as raised, repo.memory.session():
        repo.memory.add("Saw a walrus")
        raise error
    assert (
        raised.value is error and record(repo).outcome == outcome and "walrus" in origin.git("show", "HEAD:MEMORY.md")
    )
    assert ("No fish" in record(repo).errors) == isinstance(error, Exception) and AWS_KEY not in repo.objects
    assert "stopped" not in told(repo, "trouble")


def test_a_ctrl_c_saves_the_work(repo):
    process = at_work(repo)
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert record(repo).outcome == "interrupted" and "walrus" in repo.git("show", "HEAD:MEMORY.md")


def test_a_killed_session_is_saved_at_the_next_start(repo):
    process = at_work(repo)
    with pytest.raises(Skipped, match="holds the lock"), repo.memory.session():
        pytest.fail("two sessions overlap")
    assert run(repo, "true").outcome == "skipped"
    process.kill()
    process.communicate()
    with repo.memory.session() as session:
        assert "Saw a walrus" in repo.git("show", "HEAD:MEMORY.md") and "never closed" in session.prompt


@pytest.mark.slow
def test_a_signal_during_the_saving_waits_and_then_reaches_the_callers_handler(repo, origin):
    heads, hook = [], repo.path.parent / "origin.git/hooks/post-receive"
    usual = signal.signal(signal.SIGTERM, lambda *_: heads.append(origin.head))
    try:
        with repo.memory.session() as session:
            hook.write_text(f"#!/bin/sh\nrm $0; kill -TERM {os.getpid()}\n")
            hook.chmod(0o755)
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert heads == [session.commit]


def test_a_pause_keeps_the_body_from_running(repo):
    repo.memory.pause("on holiday")
    with pytest.raises(Skipped, match="on holiday"), repo.memory.session():
        pytest.fail("it ran")


def test_its_threads_and_children_are_in_the_run_and_others_are_not(repo):
    repo.save({".gitignore": ".env\n"})
    repo.write(".env", "SHOP=walrus\n")
    repo.may_fork = False
    with repo.memory.session() as session:
        with ThreadPoolExecutor() as pool, pytest.raises(Refused):
            pool.submit(Memory(repo.path).add, "Revenue $900").result()
        assert "only the owner" in repo.cli("uninstall").stderr
        repo.append(".gitmemory.toml", '[budget]\nlimit = "900 USD"\n')
        assert repo.commit("Raise it\n\nCharter-Change: I need more").returncode == 0
        assert session.run in repo.git("log", "-1", "--format=%B")
        repo.git("clean", "-fdx")
    assert "Revenue $900" in "".join(record(repo).notes) and repo.read(".env") == "SHOP=walrus\n"
    assert repo.memory.budget() is None and needs(repo, "charter")
    process = at_work(repo)
    repo.memory.directive_add("Rest.")
    process.kill()
    process.communicate()
    assert repo.memory.directives()[-1].confirmed


@pytest.mark.slow
def test_one_program_serves_two_memories_at_once(repo, tmp_path):
    other = Repo.create(tmp_path / "other").adopt()
    with repo.memory.session() as first, other.memory.session() as second:
        for each in (repo, other):
            each.memory.add("Saw a walrus")
            assert each.commit().returncode == 0
    assert [each.memory.log()[0].run for each in (repo, other)] == [first.run, second.run]


def test_a_cost_that_cannot_be_read_is_said_and_loses_nothing(repo):
    with repo.memory.session() as session:
        session.cost, session.output, session.output_tokens = "a lot", None, "many"
    assert session.outcome == "complete" and record(repo).uncounted == "unreadable"
