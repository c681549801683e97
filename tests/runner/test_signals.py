"""SIGINT, SIGTERM and SIGHUP, at each moment of a run, a tick and a session. Each program has a session of its own."""

import os
import pty
import signal
import subprocess
import sys
from signal import SIGHUP, SIGINT, SIGTERM

import psutil
import pytest
from scripted_runs import is_alive, start_runner
from support import mostly_slow, told, wait_until

from gitmemory.agent.runs.records import RunRecord

WORK = "echo walrus > work.txt"
WAIT = "touch ../waiting; while [ ! -e ../go ]; do sleep 0.02; done"
PRELUDE = """import asyncio, os, pathlib, signal, sys, threading, time
from gitmemory import Memory, Skipped
memory = Memory()
def wait():
    pathlib.Path("../waiting").touch()
    while not os.path.exists("../go"):
        time.sleep(0.02)
def work():
    pathlib.Path("work.txt").write_text("walrus")
    wait()
"""
SESSION = "with memory.session():\n    work()\nprint('went on')"
DAILY = "---\ncron: 0 0 * * *\ncreated: 2020-01-01T00:00:00Z\n---\nWork.\n"


@pytest.fixture
def stage(repo, origin, tmp_path):
    stage = Stage(repo, origin, tmp_path)
    yield stage
    stage.go()
    if stage.process:
        stage.process.kill()
        stage.process.communicate()


class Stage:
    """One program in a clone that takes the lease. It touches `waiting` at the moment to be tried."""

    def __init__(self, repo, origin, folder):
        self.repo, self.origin, self.folder = repo, origin, folder
        self.process = None

    def configure(self, more=""):
        self.repo.configure(f'[run]\noverlap = "lock"\n{more}')
        self.repo.git("push", "-q")

    def start(self, *command, ignored=(), terminal=None):
        def prepare():
            for number in (SIGINT, SIGTERM, SIGHUP):
                signal.signal(number, signal.SIG_IGN if number in ignored else signal.SIG_DFL)
            if terminal:
                os.close(os.open(os.ttyname(terminal), os.O_RDWR))  # a session leader so takes it as its own

        self.process = subprocess.Popen(
            command,
            cwd=self.repo.path,
            stdin=terminal or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=prepare,
        )
        wait_until(lambda: (self.folder / "waiting").exists() or self.process.poll() is not None)
        assert self.process.poll() is None, self.process.communicate()

    def start_program(self, program):
        self.start(sys.executable, "-u", "-c", PRELUDE + program)

    def wait_in_push(self):
        """Make the first push of the home branch wait, on the server."""
        script = f"#!/bin/sh\ngrep -q refs/heads/main || exit 0\necho push >> ../pushes\n{WAIT}\n"
        self.origin.write("hooks/pre-receive", script)
        (self.origin.path / "hooks/pre-receive").chmod(0o755)

    def signal_group(self, number):
        os.killpg(self.process.pid, number)

    def go(self):
        (self.folder / "go").touch()

    def end(self):
        """Return the exit status, once the remote is seen to hold no lease and to have all of the home branch."""
        self.output, self.errors = self.process.communicate(timeout=60)
        assert self.origin.git("for-each-ref", "--format=%(refname)") == "refs/heads/main", self.errors
        assert (self.origin.head, self.repo.status) == (self.repo.head, ""), self.errors
        return self.process.returncode

    def saved(self):
        """Return the outcome and the status in the one record, once the remote is seen to have the work."""
        assert self.origin.git("show", "main:work.txt") == "walrus"
        (path,) = self.repo.path.glob("runs/2*.md")
        record = RunRecord.parse(path.read_bytes())
        return record.outcome, record.status


def is_at_work(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("number", mostly_slow([SIGTERM, SIGINT, SIGHUP]))
def test_a_signal_to_the_group_while_the_agent_works(stage, number):
    stage.configure()
    stage.start("gitmemory", "run", "--", "sh", "-c", f"{WORK}; {WAIT}")
    children = psutil.Process(stage.process.pid).children(recursive=True)
    stage.signal_group(number)
    assert stage.end() == 128 + number and stage.saved() == ("interrupted", 128 + number)
    assert "interrupted, saved as" in stage.errors
    wait_until(lambda: not any(map(is_at_work, children)))


@pytest.mark.slow
def test_a_signal_to_every_process_as_systemd_sends_it(stage):
    stage.configure()
    stage.start("gitmemory", "run", "--", "sh", "-c", f"{WORK}; touch ../waiting; exec sleep 60")
    runner = psutil.Process(stage.process.pid)
    children = runner.children()
    assert any("cat-file" in child.cmdline() for child in children)
    for process in [runner, *children]:
        process.terminate()
    assert stage.end() == 143 and stage.saved() == ("interrupted", 143)


@pytest.mark.slow
def test_a_push_survives_signals_to_the_group(stage):
    stage.configure()
    stage.wait_in_push()
    stage.start("gitmemory", "run", "--", "sh", "-c", WORK)
    stage.signal_group(SIGINT)
    stage.signal_group(SIGTERM)
    stage.go()
    assert stage.end() == 130 and stage.saved() == ("complete", 0)
    assert (stage.folder / "pushes").read_text() == "push\n"


@pytest.mark.slow
def test_at_a_terminal_a_push_can_prompt_and_is_made_again_after_a_ctrl_c(stage):
    stage.configure()
    stage.wait_in_push()
    stage.repo.git("config", "remote.origin.receivepack", "(echo Passphrase: > /dev/tty); git-receive-pack")
    keyboard, terminal = pty.openpty()
    stage.start("gitmemory", "run", "--", "sh", "-c", WORK, terminal=terminal)
    os.set_blocking(keyboard, False)
    assert b"Passphrase:" in os.read(keyboard, 1000)
    os.write(keyboard, b"\x03")
    wait_until(lambda: (stage.folder / "pushes").read_text() == "push\npush\n")
    stage.go()
    assert stage.end() == 130 and stage.saved() == ("complete", 0)
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize(
    ("command", "status"),
    mostly_slow(
        [(["gitmemory", "run", "--", "sh", "-c", WORK], 143), ([sys.executable, "-c", PRELUDE + SESSION], -SIGTERM)]
    ),
    ids=["run", "session"],
)
def test_a_stop_during_the_checks_ends_them_and_starts_no_agent(stage, command, status):
    stage.configure(f"[checks]\nslow = '{WAIT}'\nlater = 'touch ../later'")
    stage.start(*command)
    stage.signal_group(SIGTERM)
    assert stage.end() == status and "before its agent started" in told(stage.repo, "skip")
    assert not (stage.repo.path / "work.txt").exists() and not (stage.folder / "later").exists()
    assert stage.repo.memory.doctor() == [] and "slow" not in stage.repo.cli("brief").stdout


@pytest.mark.slow
def test_a_stopped_tick_starts_no_further_schedule(stage):
    stage.repo.save({"schedules/daily.md": DAILY, "schedules/later.md": DAILY})
    stage.configure(f"command = '{WORK}'")
    stage.wait_in_push()
    stage.start("gitmemory", "tick")
    stage.signal_group(SIGTERM)
    stage.go()
    assert stage.end() == 143 and stage.saved() == ("complete", 0)


@pytest.mark.slow
def test_a_tick_that_is_stopped_as_it_catches_up_pushes_and_starts_nothing(stage):
    stage.configure(f"command = '{WORK}'")
    stage.repo.save({"schedules/daily.md": DAILY})
    stage.wait_in_push()
    stage.start("gitmemory", "tick")
    stage.signal_group(SIGHUP)
    stage.go()
    assert stage.end() == 129 and not list(stage.repo.memory.runs())


@pytest.mark.slow
def test_an_ignored_signal_stops_nothing(stage):
    stage.configure()
    stage.start("gitmemory", "run", "--", "sh", "-c", f"{WORK}; {WAIT}", ignored=[SIGHUP])
    stage.signal_group(SIGHUP)
    stage.go()
    assert stage.end() == 0 and stage.saved() == ("complete", 0)


@pytest.mark.parametrize(
    ("program", "number"),
    mostly_slow(
        [
            (SESSION, SIGTERM),
            (SESSION, SIGINT),
            (f"memory.run(['sh', '-c', '{WORK}; {WAIT}'])\nprint('went on')", SIGTERM),
            (
                "async def main():\n    with memory.session():\n        pathlib.Path('work.txt').write_text('walrus')\n"
                "        asyncio.get_running_loop().call_soon(pathlib.Path('../waiting').touch)\n"
                "        await asyncio.sleep(60)\nasyncio.run(main())",
                SIGHUP,
            ),
        ]
    ),
    ids=["ctrl-c", "session", "run", "asyncio"],
)
def test_a_program_saves_and_then_dies_of_the_signal(stage, program, number):
    stage.configure()
    stage.start_program(program)
    stage.process.send_signal(number)  # and then to the group, as timeout(1) does
    stage.signal_group(number)
    assert stage.end() == -number and stage.saved() == ("interrupted", 128 + number) and stage.output == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("handler", "status", "saved"),
    [("pathlib.Path('../go').touch()", 0, ("complete", 0)), ("sys.exit(7)", 7, ("interrupted", 143))],
)
def test_the_callers_handler_is_called_in_the_body_and_once(stage, handler, status, saved):
    stage.configure()
    stage.start_program(f"signal.signal(signal.SIGTERM, lambda *_: (print('heard'), {handler}))\n{SESSION}")
    stage.signal_group(SIGTERM)
    assert stage.end() == status and stage.saved() == saved and stage.output.count("heard") == 1


@pytest.mark.slow
def test_a_handler_that_the_body_sets_waits_for_the_push_and_stays(stage):
    stage.configure()
    stage.wait_in_push()
    stage.start_program(
        "def leave(*_):\n    print(signal.getsignal(signal.SIGTERM) is leave)\n    os._exit(7)\n"
        "with memory.session():\n    signal.signal(signal.SIGTERM, leave)\n"
        "    pathlib.Path('work.txt').write_text('walrus')"
    )
    stage.signal_group(SIGTERM)
    stage.go()
    assert stage.end() == 7 and stage.saved() == ("complete", 0) and stage.output == "True\n"


@pytest.mark.slow
def test_a_session_in_a_thread_ends_well_after_a_ctrl_c(stage):
    stage.configure()
    stage.start_program(
        "def serve():\n    with memory.session():\n        work()\n"
        "thread = threading.Thread(target=serve)\n"
        "try:\n    thread.start()\n    time.sleep(60)\nexcept KeyboardInterrupt:\n    pathlib.Path('../go').touch()"
    )
    stage.signal_group(SIGINT)
    assert stage.end() == 0 and stage.saved() == ("complete", 0)


@pytest.mark.slow
def test_two_sessions_are_both_saved_before_the_process_ends(stage, phone):
    stage.configure()
    phone.git("remote", "remove", "origin")
    stage.start_program(f"with memory.session(), Memory({str(phone.path)!r}).session():\n    work()")
    stage.signal_group(SIGTERM)
    assert stage.end() == -SIGTERM and stage.saved() == ("interrupted", 143)
    assert "interrupted" in told(phone, "fail")


@pytest.mark.slow
def test_a_forked_child_of_the_body_dies_of_a_signal_as_usual(stage):
    stage.configure()
    stage.start_program(
        "with memory.session():\n    if not (child := os.fork()):\n        signal.raise_signal(signal.SIGTERM)\n"
        "    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))\n    work()"
    )
    stage.go()
    assert stage.end() == 0 and stage.saved() == ("complete", 0) and stage.output == "-15\n"


@pytest.mark.slow
def test_a_runner_asked_to_stop_saves_first(repo):
    runner, agent = start_runner(repo, "echo x > work.txt; exec sleep 60")
    runner.terminate()
    assert runner.wait() == 128 + signal.SIGTERM and repo.status == "" and not is_alive(agent)
