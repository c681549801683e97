"""Try the runner under kills, and under many clones at once.

By default it runs all three trials: the kills, and the clones under each policy for overlapping runs.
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

from benchmarks.harness.scratch import scratch, sh, shared_store
from gitmemory.core.base import clock

TRIALS = ["kills", "merge", "lock"]
VICTIMS = ["agent", "runner", "both"]
LOCK_TIMEOUT = 30  # seconds; an agent that outlived its runner holds the lock until it ends

# Each agent gets the trial's folder, a token and the date. This one notes each token there, once it has written it.
BUSY_AGENT = """
echo $$ > "$1/agent"
for step in a b c d e f; do
    echo "- $3 Token $2$step was written" >> MEMORY.md && echo "$2$step" >> "$1/written"
    echo "$2$step" >> work.txt
    case $step in b | e) git add -A && git commit -q -m step ;; *) sleep 0.05 ;; esac
done
"""
FLEET_AGENT = """
echo "start $2" >> "$1/turns"
gitmemory add "Token $2 was written" && gitmemory ledger add 1.00 Sale --source "order $2"
echo "end $2" >> "$1/turns"
"""


def agent_command(script, folder, token):
    return ["sh", "-c", script, "sh", str(folder), token, str(clock.today())]


def run(repo, command):
    """Return the outcome of a run or, if it printed none, its errors."""
    done = subprocess.run(
        ["gitmemory", "run", "--format", "json", "--", *command], cwd=repo, capture_output=True, text=True
    )
    if not done.stdout:
        return done.stderr
    return json.loads(done.stdout)["outcome"]


def problems_from(repo, *command):
    """Return what a command printed if it failed, as a list."""
    done = subprocess.run(command, cwd=repo, capture_output=True, text=True)
    if done.returncode == 0:
        return []
    return [done.stdout + done.stderr]


def kill(victim, runner_pid, agent_file):
    """Kill the agent, the runner, or both along with any git at work. `runner_pid` is None if the runner has ended."""
    with contextlib.suppress(ProcessLookupError, ValueError):  # it has ended, or has not yet written its id
        if victim == "runner" and runner_pid:
            os.kill(runner_pid, signal.SIGKILL)
        if victim == "both" and runner_pid:
            os.killpg(runner_pid, signal.SIGKILL)
        if victim != "runner":
            os.killpg(int(agent_file.read_text()), signal.SIGKILL)


def kills(folder, count, seed):
    """Kill runs at random moments. Return what went wrong."""
    repo = shared_store(folder, "lock")
    store = folder / "store.git"
    rng = random.Random(seed)
    (folder / "written").touch()
    started = time.monotonic()
    run(repo, agent_command(BUSY_AGENT, folder, "first"))
    run_seconds = time.monotonic() - started

    problems = []
    for number in range(count):
        (folder / "agent").write_text("")
        command = ["gitmemory", "run", "--", *agent_command(BUSY_AGENT, folder, f"k{number}")]
        runner = subprocess.Popen(command, cwd=repo, stderr=subprocess.DEVNULL, start_new_session=True)
        victim = rng.choice(VICTIMS)
        time.sleep(rng.uniform(0, run_seconds))
        kill(victim, runner.pid, folder / "agent")
        runner.wait()
        outcome = next_outcome(repo)
        saved = sh(store, "git", "show", "HEAD:MEMORY.md")
        written = (folder / "written").read_text().split()
        lost = [token for token in written if saved.count(f"Token {token} ") != 1]
        if outcome != "complete" or lost or sh(repo, "git", "status", "--porcelain"):
            problems.append(f"kill {number} of the {victim}: the next run was {outcome}; lost {lost}")
    for repository in (repo, store):
        problems += problems_from(repository, "git", "fsck", "--full", "--no-dangling")
    return problems


def next_outcome(repo):
    """Start empty runs until one gets the lock, and return its outcome."""
    deadline = time.monotonic() + LOCK_TIMEOUT
    while True:
        outcome = run(repo, ["true"])
        if outcome != "skipped" or time.monotonic() >= deadline:
            return outcome


def fleet(folder, overlap, clones, runs):
    """Have each clone start runs until it has completed its share. Return what went wrong."""
    shared_store(folder, overlap)
    store = folder / "store.git"

    def work(clone):
        sh(folder, "git", "clone", "-q", "store.git", f"clone{clone}")
        for number in range(runs):
            command = agent_command(FLEET_AGENT, folder, f"t{clone}x{number}")
            while (outcome := run(folder / f"clone{clone}", command)) == "skipped":
                time.sleep(random.uniform(0, clones / 2))
            if outcome != "complete":
                return f"clone {clone}: {outcome}"
        return None

    with ThreadPoolExecutor(clones) as pool:
        problems = [problem for problem in pool.map(work, range(clones)) if problem]
    memory = sh(store, "git", "show", "HEAD:MEMORY.md")
    ledger = sh(store, "git", "show", "HEAD:LEDGER.md")
    for clone, number in itertools.product(range(clones), range(runs)):
        token = f"t{clone}x{number}"
        counts = (memory.count(f"Token {token} "), ledger.count(f"order {token} "))
        if counts != (1, 1):
            problems.append(f"{token} is in the memory and the ledger {counts} times")
    if overlap == "lock":
        problems += overlaps((folder / "turns").read_text().splitlines())
    return problems + problems_from(store, "gitmemory", "audit")


def overlaps(turns):
    """Yield a problem for each agent whose start is not followed by its own end."""
    for start, following in zip(turns[::2], turns[1::2], strict=True):
        token = start.split()[1]
        if following != f"end {token}":
            yield f"{token} overlapped"


@click.command(help=__doc__)
@click.argument("trials", type=click.Choice(TRIALS), nargs=-1)
@click.option("--kills", "kill_count", type=click.IntRange(1), default=200, help="How many runs to kill.")
@click.option("--clones", type=click.IntRange(1), default=8, help="How many clones run at once.")
@click.option("--runs", type=click.IntRange(1), default=25, help="How many runs each clone completes.")
def main(trials, kill_count, clones, runs):
    for trial in trials or TRIALS:
        with scratch() as folder:
            if trial == "kills":
                title = f"{kill_count} kills"
                problems = kills(folder, kill_count, seed=2)
            else:
                title = f"{clones} clones of {runs} runs under {trial}"
                problems = fleet(folder, trial, clones, runs)
        print(f"{title}: {problems or 'nothing went wrong'}", flush=True)
