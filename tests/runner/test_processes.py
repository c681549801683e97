"""The processes that an agent leaves behind."""

import os

import psutil
from support import run, wait_until


def test_a_process_that_the_agent_leaves_is_ended_or_named(repo):
    script = "(trap '' TERM; exec sleep 60) & echo $!; setsid sleep 61 & echo $!; sleep 0.2"
    result = run(repo, script)
    helper, daemon = map(int, result.output.split())
    os.kill(daemon, 9)
    assert (
        f"(sleep {helper}) running, which the run stopped" in result.notes[0] and f"(sleep {daemon})" in result.notes[1]
    )
    wait_until(lambda: not psutil.pid_exists(helper) or psutil.Process(helper).status() == psutil.STATUS_ZOMBIE)
