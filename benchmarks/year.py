"""A year of 17 runs a day through the library: the caps and the budget hold, and the brief does not slow with age.

Usage: python benchmarks/year.py [DAYS, over 30]
"""

import shutil
import statistics
import sys
import time
from datetime import UTC, timedelta

from benchmarks.harness import Writer, adopt, report, scratch, sh
from gitmemory import Memory
from gitmemory.core.base import clock

RUNS_A_DAY = 17


def live(folder, days):
    """Returns the largest memory and brief that any run saw."""
    sh(folder, "git", "init", "-q", "agent")
    repo, writer, now = folder / "agent", Writer(), clock.now().astimezone(UTC)
    adopt(repo)
    memory = Memory(repo, clock=lambda: now)
    most = {"lines": 0, "bytes": 0, "brief": 0, "to-do lines": 0}
    for run in range(days * RUNS_A_DAY):
        now += timedelta(days=1 / RUNS_A_DAY)
        brief = memory.brief()
        written = memory.add(" ".join(writer.phrase(9)), writer.random.choice([None, "decision", "lesson"]))
        if run % RUNS_A_DAY == 0:
            memory.add(str(run), "state", "shop API", "Sales")
            memory.ledger_add("7.00", "Sale", f"order {run}")
            memory.todo_add(f"Task {run} {' '.join(writer.phrase(4))}")
            if brief.next_action:
                memory.todo_done(brief.next_action)
        if run % (RUNS_A_DAY * 14) == 0:
            memory.add(f"{' '.join(writer.phrase(3))}, because no one bought", "killed")
        if any(finding.rule == "near-cap" for finding in written.findings):
            memory.compact()
        data, todo = (repo / "MEMORY.md").read_bytes(), (repo / "TODO.md").read_bytes()
        sizes = (data.count(b"\n"), len(data), len(brief.text), todo.count(b"\n"))
        most = {name: max(value, size) for (name, value), size in zip(most.items(), sizes, strict=True)}
        stamp = f"GIT_AUTHOR_DATE={now.isoformat(timespec='seconds')}"
        sh(repo, "env", stamp, "git", "commit", "-q", "--no-verify", "-a", "-m", "run")
    most["errors in an audit"] = sum(finding.level == "error" for finding in memory.audit())
    return most


def ageing(repo):
    """Time the brief at the end, in turn with that of a copy wound back to the end of the first month."""
    young = shutil.copytree(repo, repo.with_name("young"), ignore=shutil.ignore_patterns("cache"))
    sh(young, "git", "reset", "-q", "--hard", sh(repo, "git", "rev-list", "--reverse", "HEAD").split()[30 * RUNS_A_DAY])
    timings = {repo: [], young: []}
    for each in [repo, young] * 31:
        started = time.perf_counter()
        Memory(each).brief()
        timings[each].append(time.perf_counter() - started)
    late, early = map(statistics.median, timings.values())
    report(
        "brief at the end / after a month", late / early, None, f"{late * 1000:.0f} ms against {early * 1000:.0f} ms"
    )


if __name__ == "__main__":
    with scratch() as place:
        print(f"At most: {live(place, int([*sys.argv, 365][1]))}")
        ageing(place / "agent")
