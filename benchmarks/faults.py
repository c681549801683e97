"""The runner under kills, and under many clones at once. Each trial returns what went wrong.

Usage: python benchmarks/faults.py [kills|merge|lock]      200 kills, then 8 clones of 25 runs under each policy.
"""

import contextlib
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import adopt, scratch, sh

# The agent notes each token in a file outside the repository, once it has written it.
BUSY_AGENT = """
echo $$ > "$1/agent"
for step in a b c d e f; do
    echo "- $(date +%F) Token $2$step was written" >> MEMORY.md && echo "$2$step" >> "$1/written"
    echo "$2$step" >> work.txt
    case $step in b | e) git add -A && git commit -q -m step ;; *) sleep 0.05 ;; esac
done
"""
FLEET_AGENT = """
echo "start $2" >> "$1/turns"
gitmemory add "Token $2 was written" && gitmemory ledger add 1.00 Sale --source "order $2"
echo "end $2" >> "$1/turns"
"""


def shared_store(folder, overlap):
    """A bare remote with the memory in it."""
    seed = folder / "seed"
    sh(folder, "git", "init", "-q", "--bare", "store.git")
    sh(folder, "git", "clone", "-q", "store.git", "seed")
    caps = "[caps.memory]\nlines = 9999\nbytes = 999999\n"
    (seed / ".gitmemory.toml").write_text(
        f'format = 2\n{caps}[run]\noverlap = "{overlap}"\n[rules]\nentry-order = "off"\n'
    )
    adopt(seed)
    sh(seed, "git", "push", "-q", "origin", "HEAD")
    return seed


def run(repo, *command):
    done = subprocess.run(
        ["gitmemory", "run", "--format", "json", "--", *command], cwd=repo, capture_output=True, text=True
    )
    return json.loads(done.stdout)["outcome"] if done.stdout else done.stderr


def kills(folder, count, seed):
    """Kill the agent, the runner, or both along with any git at work, at a random moment of a run."""
    repo, rng, problems = shared_store(folder, "lock"), random.Random(seed), []
    (folder / "written").touch()
    started = time.monotonic()
    run(repo, "sh", "-c", BUSY_AGENT, "sh", str(folder), "first")
    length = time.monotonic() - started
    for number in range(count):
        (folder / "agent").write_text("")
        command = ["gitmemory", "run", "--", "sh", "-c", BUSY_AGENT, "sh", str(folder), f"k{number}"]
        runner = subprocess.Popen(command, cwd=repo, stderr=subprocess.DEVNULL, start_new_session=True)
        victim = rng.choice(["agent", "runner", "both"])
        time.sleep(rng.uniform(0, length))
        with contextlib.suppress(ProcessLookupError, ValueError):
            if victim != "agent":
                (os.kill if victim == "runner" else os.killpg)(runner.pid, signal.SIGKILL)
            if victim != "runner":
                os.killpg(int((folder / "agent").read_text()), signal.SIGKILL)
        runner.wait()
        deadline = time.monotonic() + 30  # an agent that outlived its runner holds the lock until it ends
        while (outcome := run(repo, "true")) == "skipped" and time.monotonic() < deadline:
            pass
        saved = sh(folder / "store.git", "git", "show", "HEAD:MEMORY.md")
        lost = [token for token in (folder / "written").read_text().split() if saved.count(f"Token {token} ") != 1]
        if outcome != "complete" or lost or sh(repo, "git", "status", "--porcelain"):
            problems.append(f"kill {number} of the {victim}: the next run was {outcome}; lost {lost}")
    for each in (repo, folder / "store.git"):
        checked = subprocess.run(["git", "fsck", "--full", "--no-dangling"], cwd=each, capture_output=True, text=True)
        problems += [checked.stdout + checked.stderr] * bool(checked.returncode)
    return problems


def fleet(folder, overlap, clones, runs):
    """Each clone starts runs until it has completed its share."""
    shared_store(folder, overlap)

    def work(clone):
        sh(folder, "git", "clone", "-q", "store.git", f"clone{clone}")
        for number in range(runs):
            command = ("sh", "-c", FLEET_AGENT, "sh", str(folder), f"t{clone}x{number}")
            while (outcome := run(folder / f"clone{clone}", *command)) == "skipped":
                time.sleep(random.uniform(0, clones / 2))
            if outcome != "complete":
                return [f"clone {clone}: {outcome}"]
        return []

    with ThreadPoolExecutor(clones) as pool:
        problems = [problem for found in pool.map(work, range(clones)) for problem in found]
    store = folder / "store.git"
    memory, ledger = (sh(store, "git", "show", f"HEAD:{name}") for name in ("MEMORY.md", "LEDGER.md"))
    for clone, number in itertools.product(range(clones), range(runs)):
        token = f"t{clone}x{number}"
        if (counts := (memory.count(f"Token {token} "), ledger.count(f"order {token} "))) != (1, 1):
            problems.append(f"{token} is in the memory and the ledger {counts} times")
    turns = [line.split() for line in (folder / "turns").read_text().splitlines()]
    if overlap == "lock":
        problems += [
            f"{one[1]} overlapped" for one, two in zip(turns[::2], turns[1::2], strict=True) if two != ["end", one[1]]
        ]
    audit = subprocess.run(["gitmemory", "audit"], cwd=store, capture_output=True, text=True)
    return problems + [audit.stdout + audit.stderr] * bool(audit.returncode)


if __name__ == "__main__":
    trials = {
        "200 kills": lambda folder: kills(folder, 200, seed=2),
        "8 clones of 25 runs under merge": lambda folder: fleet(folder, "merge", 8, 25),
        "8 clones of 25 runs under lock": lambda folder: fleet(folder, "lock", 8, 25),
    }
    for title, trial in trials.items():
        if not title.endswith(tuple(sys.argv[1:] or [""])):
            continue
        with scratch() as place:
            print(f"{title}: {trial(place) or 'nothing went wrong'}", flush=True)
