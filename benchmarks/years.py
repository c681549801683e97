"""A run, the brief, `status` and `runs` with ten times the ledger, and with ten times the run records.

Usage: python benchmarks/years.py [ledger|records]
"""

import shutil
import statistics
import subprocess
import sys
from datetime import UTC, timedelta

from benchmarks.fleet import commit, record
from benchmarks.harness import Writer, adopt, line, measure, report, scratch, sh
from gitmemory.core.base import clock

ROWS, RECORDS, KEPT_RECORDS, DAYS = (1_000, 10_000), (300, 3_000), 50, 1_000
CONFIG, BUDGET = "format = 2\n", '[budget]\nlimit = "900000 USD"\n'
BOOK = 'gitmemory ledger add "+7.00 USD" Sale --source "order n_$$"'
BOOKINGS = {
    "ledger add": ["sh", "-c", BOOK],
    "a run that books and commits": ["gitmemory", "run", "--", "sh", "-c", f"{BOOK} && git commit -qam Book"],
    "a run that only books": ["gitmemory", "run", "--", "sh", "-c", BOOK],
}
LEDGERS = {  # the config, whether it has a running balance, and the rows to a commit
    "one commit": (CONFIG, False, max(ROWS)),
    "many commits": (CONFIG, False, 10),
    "a budget": (CONFIG + BUDGET, False, max(ROWS)),
    "a running balance": (CONFIG, True, max(ROWS)),
}
READERS = {
    "brief": ["gitmemory", "brief"],
    "status": ["gitmemory", "status"],
    "runs": ["gitmemory", "runs"],
    "run -- true": ["gitmemory", "run", "--", "true"],
}


def moments(count):
    start = clock.now().astimezone(UTC) - timedelta(days=DAYS)
    return [start + timedelta(days=DAYS * number / count) for number in range(count)]


def bookings(count, config, has_balance, step):
    """Two rows in three are sales, and one in a hundred is reversed."""
    writer, balance = Writer(), 0
    rows = [
        f"| Date | Amount | Description | Source |{' Balance |' * has_balance}\n",
        f"|{'---|' * (4 + has_balance)}\n",
    ]
    for number, now in enumerate(moments(count), 1):
        if number % 100:
            cents, words, order = writer.random.randint(1, 9999) * (1 if number % 3 else -1), writer.phrase(4), number
        else:
            cents, words = -cents, ["Refund"]
        balance += cents
        stated = f" {balance / 100:.2f} USD |" * has_balance
        rows.append(f"| {now.date()} | {cents / 100:+.2f} USD | {' '.join(words)} | order g_{order} |{stated}\n")
        if number % step == 0 or number == count:
            yield commit(now, "Book", {"LEDGER.md": "# Ledger\n\n" + "".join(rows), ".gitmemory.toml": config})


def recorded_runs(count, kept):
    writer, log, runs = Writer(), [], []
    config = f"{CONFIG}{BUDGET}[run]\nkeep_records = {kept}\n"
    for now in moments(count):
        runs.append(run := f"{now:%Y%m%dT%H%M%S}-000abcd")
        log = [line(writer.entry(now.date())), *log[:99]]
        files = {"MEMORY.md": f"# Memory\n\n## Log\n{''.join(log)}", ".gitmemory.toml": config}
        files[f"runs/{run}.md"] = record(run, now, " ".join(writer.phrase(60)))
        files |= {f"runs/{each}.md": None for each in runs[-kept - 1 : -kept]}
        yield commit(now, f"Run {run}\n\nMemory-Run: {run}\nMemory-Cost: 0.42\n", files)


def make(folder, commits):
    sh(folder.parent, "git", "init", "-q", folder.name)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as git:
        git.stdin.writelines(commits)
    sh(folder, "git", "reset", "-q", "--hard")
    adopt(folder)
    return folder


def drop_cache(folder):
    shutil.rmtree(folder / ".git/gitmemory/cache", ignore_errors=True)


def grow(title, folders, command, target=2, rounds=5, before=lambda folder: None):
    """Time a command in the small and the large repository in turn."""
    times = {folder: [] for folder in folders}
    for _ in range(rounds):
        for folder in folders:
            before(folder)
            times[folder].append(measure(folder, command, allowed=(0, 1) if "status" in command else (0,))[0])
    small, large = map(statistics.median, times.values())
    report(f"  {title}", large / small, target, f"{large * 1000:.0f} ms against {small * 1000:.0f} ms")


def ledger(place):
    for number, (title, shape) in enumerate(LEDGERS.items()):
        print(f"{ROWS[1]:,} ledger rows / {ROWS[0]:,}, with {title}")
        folders = [make(place / f"ledger-{number}-{count}", bookings(count, *shape)) for count in ROWS]
        grow("the first run, with no cache", folders, BOOKINGS["a run that only books"], None, 1, drop_cache)
        for name, command in reversed(BOOKINGS.items()):
            grow(name, folders, command, rounds=3)


def records(place):
    for title, kept in (("in the tree", 10 * max(RECORDS)), ("pruned into the history", KEPT_RECORDS)):
        print(f"{RECORDS[1]:,} run records / {RECORDS[0]:,}, {title}")
        folders = [make(place / f"records-{kept}-{count}", recorded_runs(count, kept)) for count in RECORDS]
        for name, command in READERS.items():
            grow(f"the first {name}, with no cache", folders, command, None, 1, drop_cache)
            grow(name, folders, command)
        grow("runs --format json", folders, [*READERS["runs"], "--format", "json"], None)


if __name__ == "__main__":
    with scratch() as folder:
        for part in (ledger, records):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(folder)
