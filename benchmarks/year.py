"""Play a year of runs through the library.

There are 365 DAYS by default, and at least 31, of 17 runs each. The caps and the budget should hold, and the brief
should not slow with age.
"""

import os
import shutil
import statistics
import time
from collections import Counter
from datetime import UTC, timedelta

import click

from benchmarks.harness.scratch import adopt, new_repository, scratch, sh
from benchmarks.harness.timing import both_times, report
from benchmarks.harness.writer import Writer
from gitmemory import Memory
from gitmemory.core.base import clock

RUNS_A_DAY = 17


def play(repo, days):
    """Return the largest sizes that any run saw, and the number of errors in an audit."""
    writer = Writer()
    now = clock.now().astimezone(UTC)
    memory = Memory(repo, clock=lambda: now)
    most = Counter()
    for number in range(days * RUNS_A_DAY):
        now += timedelta(days=1 / RUNS_A_DAY)
        brief = memory.brief()
        work(memory, writer, number, brief.next_action)
        text = (repo / "MEMORY.md").read_bytes()
        todo = (repo / "TODO.md").read_bytes()
        sizes = {
            "lines": text.count(b"\n"),
            "bytes": len(text),
            "brief": len(brief.text),
            "to-do lines": todo.count(b"\n"),
        }
        for name, size in sizes.items():
            most[name] = max(most[name], size)
        dated = os.environ | {"GIT_AUTHOR_DATE": now.isoformat(timespec="seconds")}
        sh(repo, "git", "commit", "-q", "--no-verify", "-a", "-m", "run", env=dated)
    most["errors in an audit"] = sum(finding.level == "error" for finding in memory.audit())
    return dict(most)


def work(memory, writer, number, next_action):
    """Do the work of one run. The first of a day does more, and the first of a fortnight kills an idea."""
    written = memory.add(writer.text(9), writer.random.choice([None, "decision", "lesson"]))
    if number % RUNS_A_DAY == 0:
        memory.add(str(number), "state", "shop API", "Sales")
        memory.ledger_add("7.00", "Sale", f"order {number}")
        memory.todo_add(f"Task {number} {writer.text(4)}")
        if next_action:
            memory.todo_done(next_action)
    if number % (RUNS_A_DAY * 14) == 0:
        memory.add(f"{writer.text(3)}, because no one bought", "killed")
    if any(finding.rule == "near-cap" for finding in written.findings):
        memory.compact()


def time_brief(repo):
    """Time the brief at the end, in turn with that of a copy wound back to the end of the first month."""
    young = shutil.copytree(repo, repo.with_name("young"), ignore=shutil.ignore_patterns("cache"))
    commits = sh(repo, "git", "rev-list", "--reverse", "HEAD").split()
    sh(young, "git", "reset", "-q", "--hard", commits[30 * RUNS_A_DAY])
    timings = {repo: [], young: []}
    for _ in range(31):
        for folder, seconds in timings.items():
            started = time.perf_counter()
            Memory(folder).brief()
            seconds.append(time.perf_counter() - started)
    late = statistics.median(timings[repo])
    early = statistics.median(timings[young])
    report("brief at the end / after a month", late / early, detail=both_times(late, early))


@click.command(help=__doc__)
@click.argument("days", type=click.IntRange(31), default=365)
def main(days):
    with scratch() as folder:
        repo = adopt(new_repository(folder / "agent"))
        print(f"At most: {play(repo, days)}")
        time_brief(repo)
