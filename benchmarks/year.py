"""Simulate a year of runs through the library.

DAYS is 365 by default, and at least 31. Each day has 17 runs. The files and the brief should stay within their size
limits, and the brief should not get slower as the history grows.
"""

import os
import shutil
import statistics
import time
from collections import Counter
from datetime import UTC, timedelta

import click

from benchmarks.harness.scratch import init_gitmemory, make_empty_repository, scratch_folder, sh
from benchmarks.harness.timing import format_times, report
from benchmarks.harness.writer import Writer
from gitmemory import Memory
from gitmemory.core.base import clock

RUNS_PER_DAY = 17
TIMING_ROUNDS = 31


def simulate_runs(repo, days):
    """Simulate the runs. Return the largest size of each file and of the brief, and the errors in a final audit."""
    writer = Writer()
    now = clock.now().astimezone(UTC)
    memory = Memory(repo, clock=lambda: now)
    maximums = Counter()

    for number in range(days * RUNS_PER_DAY):
        now += timedelta(days=1 / RUNS_PER_DAY)
        brief = memory.brief()
        simulate_agent(memory, writer, number, brief.next_action)
        for name, size in measure_sizes(repo, brief).items():
            maximums[name] = max(maximums[name], size)

        env = os.environ | {"GIT_AUTHOR_DATE": now.isoformat(timespec="seconds")}
        sh(repo, "git", "commit", "-q", "--no-verify", "-a", "-m", "run", env=env)

    maximums["errors in an audit"] = sum(finding.level == "error" for finding in memory.audit())
    return dict(maximums)


def measure_sizes(repo, brief):
    memory_bytes = (repo / "MEMORY.md").read_bytes()
    todo_bytes = (repo / "TODO.md").read_bytes()
    return {
        "lines": memory_bytes.count(b"\n"),
        "bytes": len(memory_bytes),
        "brief": len(brief.text),
        "to-do lines": todo_bytes.count(b"\n"),
    }


def simulate_agent(memory, writer, number, next_action):
    """Make the edits of one run.

    Every run adds an entry. Once a day, it also updates the state, the ledger and the to-do list. Once every two
    weeks, it records a killed idea.
    """
    text = writer.text(9)
    kind = writer.random.choice([None, "decision", "lesson"])
    written = memory.add(text, kind)

    if number % RUNS_PER_DAY == 0:
        memory.add(str(number), "state", "shop API", "Sales")
        memory.ledger_add("7.00", "Sale", f"order {number}")
        memory.todo_add(f"Task {number} {writer.text(4)}")
        if next_action:
            memory.todo_done(next_action)
    if number % (RUNS_PER_DAY * 14) == 0:
        memory.add(f"{writer.text(3)}, because no one bought", "killed")
    if any(finding.rule == "near-cap" for finding in written.findings):
        memory.compact()


def time_brief(repo):
    """Compare the time of the final brief with that in a copy that is reset to the end of the first month."""
    first_month_repo = shutil.copytree(repo, repo.with_name("young"), ignore=shutil.ignore_patterns("cache"))
    commits = sh(repo, "git", "rev-list", "--reverse", "HEAD").split()
    sh(first_month_repo, "git", "reset", "-q", "--hard", commits[30 * RUNS_PER_DAY])

    timings = {repo: [], first_month_repo: []}
    for _ in range(TIMING_ROUNDS):
        for folder, seconds in timings.items():
            started = time.perf_counter()
            Memory(folder).brief()
            seconds.append(time.perf_counter() - started)

    final_seconds = statistics.median(timings[repo])
    first_month_seconds = statistics.median(timings[first_month_repo])
    report(
        "brief at the end / after a month",
        final_seconds / first_month_seconds,
        detail=format_times(final_seconds, first_month_seconds),
    )


@click.command(help=__doc__)
@click.argument("days", type=click.IntRange(31), default=365)
def main(days):
    with scratch_folder() as folder:
        repo = init_gitmemory(make_empty_repository(folder / "agent"))
        print(f"At most: {simulate_runs(repo, days)}")
        time_brief(repo)
