"""Stress the runner with kills and parallel clones.

There are three trials, and all run by default. `kills` kills runs at random moments. `merge` and `lock` run many
clones at once, under the policy of that name for overlapping runs.
"""

import contextlib
import itertools
import json
import os
import random
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import click

from benchmarks.harness.scratch import make_shared_store, scratch_folder, sh
from gitmemory.core.base import clock

TRIALS = ["kills", "merge", "lock"]
VICTIMS = ["agent", "runner", "both"]
LOCK_TIMEOUT = 30  # seconds; an agent that outlived its runner holds the lock until it ends

# The agents are shell scripts. $1 is the trial's folder, $2 a unique token, and $3 the date.
# After this agent writes a token to the memory, it lists the token in the file `written`.
BUSY_AGENT = """
echo $$ > "$1/agent"
for step in a b c d e f; do
    echo "- $3 Token $2$step was written" >> MEMORY.md && echo "$2$step" >> "$1/written"
    echo "$2$step" >> work.txt
    case $step in b | e) git add -A && git commit -q -m step ;; *) sleep 0.05 ;; esac
done
"""
# This agent logs its start and end in the file `turns`, which shows whether two runs overlapped.
FLEET_AGENT = """
echo "start $2" >> "$1/turns"
gitmemory add "Token $2 was written" && gitmemory ledger add 1.00 Sale --source "order $2"
echo "end $2" >> "$1/turns"
"""


def make_agent_command(script, folder, token):
    return ["sh", "-c", script, "sh", str(folder), token, str(clock.today())]


def run_agent(repo, command):
    """Run a command under `gitmemory run`. Return the run's outcome, or its stderr if it printed no outcome."""
    process = subprocess.run(
        ["gitmemory", "run", "--format", "json", "--", *command], cwd=repo, capture_output=True, text=True
    )
    if not process.stdout:
        return process.stderr
    return json.loads(process.stdout)["outcome"]


def run_check(repo, *command):
    """Run a command. Return an empty list if it succeeds, or else a list with its output."""
    process = subprocess.run(command, cwd=repo, capture_output=True, text=True)
    if process.returncode == 0:
        return []
    return [process.stdout + process.stderr]


def kill(victim, runner_pid, agent_file):
    """Send SIGKILL to the victim: "agent", "runner" or "both". "both" also kills the runner's git processes.

    `runner_pid` is None if the runner has already exited. `agent_file` contains the agent's process id.
    """
    with contextlib.suppress(ProcessLookupError, ValueError):  # it has exited, or has not yet written its id
        if victim == "runner" and runner_pid:
            os.kill(runner_pid, signal.SIGKILL)
        if victim == "both" and runner_pid:
            os.killpg(runner_pid, signal.SIGKILL)
        if victim != "runner":
            os.killpg(int(agent_file.read_text()), signal.SIGKILL)


def run_kill_trial(folder, count, seed):
    """Kill `count` runs at random moments, and check that the next run saves their work. Return the problems."""
    repo = make_shared_store(folder, "lock")
    store = folder / "store.git"
    rng = random.Random(seed)
    (folder / "written").touch()

    # Time one whole run, so that the kills can be spread over that length of time.
    started = time.monotonic()
    run_agent(repo, make_agent_command(BUSY_AGENT, folder, "first"))
    run_seconds = time.monotonic() - started

    problems = []
    for number in range(count):
        (folder / "agent").write_text("")
        command = ["gitmemory", "run", "--", *make_agent_command(BUSY_AGENT, folder, f"k{number}")]
        runner = subprocess.Popen(command, cwd=repo, stderr=subprocess.DEVNULL, start_new_session=True)
        victim = rng.choice(VICTIMS)
        time.sleep(rng.uniform(0, run_seconds))
        kill(victim, runner.pid, folder / "agent")
        runner.wait()

        outcome = run_when_unlocked(repo)
        saved = sh(store, "git", "show", "HEAD:MEMORY.md")
        written = (folder / "written").read_text().split()
        lost = [token for token in written if saved.count(f"Token {token} ") != 1]
        if outcome != "complete" or lost or has_uncommitted_changes(repo):
            problems.append(f"kill {number} of the {victim}: the next run was {outcome}; lost {lost}")

    for repository in (repo, store):
        problems += run_check(repository, "git", "fsck", "--full", "--no-dangling")
    return problems


def has_uncommitted_changes(repo):
    return bool(sh(repo, "git", "status", "--porcelain"))


def run_when_unlocked(repo):
    """Start empty runs until one gets the lock, and return its outcome."""
    deadline = time.monotonic() + LOCK_TIMEOUT
    while True:
        outcome = run_agent(repo, ["true"])
        if outcome != "skipped" or time.monotonic() >= deadline:
            return outcome


def run_fleet_trial(folder, overlap, clones, runs):
    """Have `clones` clones of one remote each complete `runs` runs, all at the same time. Return the problems."""
    make_shared_store(folder, overlap)
    store = folder / "store.git"

    def run_clone(clone_number):
        return complete_runs(folder, clone_number, runs, max_retry_delay=clones / 2)

    with ThreadPoolExecutor(clones) as pool:
        problems = [problem for problem in pool.map(run_clone, range(clones)) if problem]

    problems += find_lost_or_repeated_tokens(store, clones, runs)
    if overlap == "lock":
        turns = (folder / "turns").read_text().splitlines()
        problems += find_overlaps(turns)
    problems += run_check(store, "gitmemory", "audit")
    return problems


def complete_runs(folder, clone_number, runs, max_retry_delay):
    """Make a clone and complete `runs` runs in it, retrying any that is skipped. Return the first problem, or None."""
    clone = folder / f"clone{clone_number}"
    sh(folder, "git", "clone", "-q", "store.git", clone.name)

    for run_number in range(runs):
        command = make_agent_command(FLEET_AGENT, folder, make_token(clone_number, run_number))
        outcome = run_agent(clone, command)
        while outcome == "skipped":
            time.sleep(random.uniform(0, max_retry_delay))
            outcome = run_agent(clone, command)
        if outcome != "complete":
            return f"clone {clone_number}: {outcome}"
    return None


def make_token(clone_number, run_number):
    return f"t{clone_number}x{run_number}"


def find_lost_or_repeated_tokens(store, clones, runs):
    """Yield a problem for each run whose token is not exactly once in both the memory and the ledger."""
    memory = sh(store, "git", "show", "HEAD:MEMORY.md")
    ledger = sh(store, "git", "show", "HEAD:LEDGER.md")
    for clone_number, run_number in itertools.product(range(clones), range(runs)):
        token = make_token(clone_number, run_number)
        counts = (memory.count(f"Token {token} "), ledger.count(f"order {token} "))
        if counts != (1, 1):
            yield f"{token} is in the memory and the ledger {counts} times"


def find_overlaps(turns):
    """Yield a problem for each "start TOKEN" line that is not directly followed by "end TOKEN"."""
    for start_line, next_line in zip(turns[::2], turns[1::2], strict=True):
        token = start_line.split()[1]
        if next_line != f"end {token}":
            yield f"{token} overlapped"


@click.command(help=__doc__)
@click.argument("trials", type=click.Choice(TRIALS), nargs=-1)
@click.option("--kills", "kill_count", type=click.IntRange(1), default=200, help="How many runs to kill.")
@click.option("--clones", type=click.IntRange(1), default=8, help="How many clones run at once.")
@click.option("--runs", type=click.IntRange(1), default=25, help="How many runs each clone completes.")
def main(trials, kill_count, clones, runs):
    for trial in trials or TRIALS:
        with scratch_folder() as folder:
            if trial == "kills":
                title = f"{kill_count} kills"
                problems = run_kill_trial(folder, kill_count, seed=2)
            else:
                title = f"{clones} clones of {runs} runs under {trial}"
                problems = run_fleet_trial(folder, trial, clones, runs)
        print(f"{title}: {problems or 'nothing went wrong'}", flush=True)
