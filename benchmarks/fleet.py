"""`status` over a fleet of agents, each with a year of 17 runs a day, a schedule, a budget and an open question.

Usage: python benchmarks/fleet.py [AGENTS [DAYS]]      By default 20 and 365.
"""

import shutil
import subprocess
import sys
from datetime import UTC, timedelta

from benchmarks.harness import IMPORT_MISTLETOE, Writer, adopt, compare, line, measure, scratch, sh
from gitmemory.core.base import clock

RUNS_A_DAY, KEPT_RECORDS, KEPT_ENTRIES = 17, 50, 150
CONFIG = 'format = 2\n[budget]\nlimit = "900 USD"\n[run]\ncommand = "true"\n'
SCHEDULE = "---\ncron: 0 4 * * *\n---\nReport the sales.\n"


def year_of_runs(seed, days):
    """Every run adds an entry and a record. Each day has a ledger row, and each fortnight a directive."""
    writer, runs, count = Writer(seed), [], days * RUNS_A_DAY
    log, ledger, directives = [], "| Date | Amount | Description | Source |\n|---|---|---|---|\n", ""
    for number in range(count):
        now = clock.now().astimezone(UTC) - timedelta(days=(count - number) / RUNS_A_DAY)
        day, run = now.date(), f"{now:%Y%m%dT%H%M%S}-000abcd"
        if number % (RUNS_A_DAY * 14) == 0:
            directives += f"## {day} — owner\n{' '.join(writer.phrase(12))}\n> ack: {day}\n\n"
            yield commit(now, "Directive", {"HUMAN_DIRECTIVE.md": directives})
        if number % RUNS_A_DAY == 0:
            ledger += f"| {day} | {'+7.00' if number % 3 else '-2.00'} USD | Trade | order g_{seed}_{number} |\n"
        log, runs = [line(writer.entry(day)), *log[: KEPT_ENTRIES - 1]], [*runs[-KEPT_RECORDS:], run]
        files = {"MEMORY.md": f"# Memory\n\n## Log\n{''.join(log)}", "LEDGER.md": ledger}
        files[f"runs/{run}.md"] = record(run, now, " ".join(writer.phrase(60)))
        files |= {f"runs/{each}.md": None for each in runs[:-KEPT_RECORDS]}
        files |= {} if number else {".gitmemory.toml": CONFIG, "schedules/report.md": SCHEDULE}
        yield commit(now, f"Run {run}\n\nMemory-Run: {run}\nMemory-Cost: 0.42\n", files)


def record(run, now, output):
    events = ", ".join(
        f'{{"event": "{each}", "run": "{run}", "time": "{now.isoformat()}"}}' for each in ("fire", "complete")
    )
    schedule = "schedule: report\n" if now.hour in (4, 5) else ""
    times = f'started: "{now.isoformat()}"\nended: "{now.isoformat()}"'
    fields = f"run: {run}\n{times}\noutcome: complete\ncost: 0.42\n{schedule}events: [{events}]"
    return f"---\n{fields}\n---\n## Output\n> {output}\n"


def commit(now, message, files):
    def data(text):
        return f"data {len(text.encode())}\n{text}\n"

    changes = (
        f"D {path}\n" if text is None else f"M 100644 inline {path}\n{data(text)}" for path, text in files.items()
    )
    stamp = f"committer agent <agent@example.com> {int(now.timestamp())} +0000"
    return f"commit refs/heads/main\n{stamp}\n{data(message)}{''.join(changes)}\n".encode()


def make_agent(place, seed, days):
    """Each has its own words, so that none is read faster for another having been read."""
    folder = place / f"agent-{seed}"
    sh(place, "git", "init", "-q", folder.name)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as git:
        git.stdin.writelines(year_of_runs(seed, days))
    sh(folder, "git", "reset", "-q", "--hard")
    adopt(folder)
    sh(place, "git", "clone", "-q", "--bare", folder.name, f"{folder.name}.git")
    sh(folder, "git", "remote", "add", "origin", f"{folder}.git")
    sh(folder, "gitmemory", "run", "--", "gitmemory", "ask", "May I buy the domain?")
    return folder


def main(place, agents=20, days=365):
    folders, status = [make_agent(place, seed, days) for seed in range(agents)], ["gitmemory", "status"]
    shutil.rmtree(folders[0] / ".git/gitmemory/cache")
    seconds, megabytes = measure(folders[0], status, allowed=(1,))
    print(f"The first status of one agent: {seconds:.1f} s, {megabytes:.0f} MB")
    compare("status of one agent / import mistletoe", folders[0], status, IMPORT_MISTLETOE, allowed=(1,))
    title = f"status of {agents} agents / import mistletoe"
    compare(title, place, [*status, *folders], IMPORT_MISTLETOE, 10, allowed=(1,))


if __name__ == "__main__":
    with scratch() as folder:
        main(folder, *map(int, sys.argv[1:]))
