"""Measure how time and memory grow with a file.

There are three parts, and all run by default. `sizes` times commands on ever larger files. `limits` times how fast a
file past a size limit is refused. `patterns` times long repetitive lines, which could make a regular expression slow.
"""

import shutil
import sys
from datetime import date
from itertools import pairwise

import click

from benchmarks.harness.scratch import make_empty_repository, scratch_folder, sh
from benchmarks.harness.timing import IMPORT_MISTLETOE, TimedCommand, measure, measure_alternately, report
from benchmarks.harness.writer import Writer

PARTS = ["sizes", "limits", "patterns"]
TARGET_RATIO = 12  # ten times the input should cost at most this many times as much
TIME_TARGET_RATIO = 11  # the same, for the time of `blame`, `check` and the merge
ROUNDS = 3  # single times vary by more than the distance to those targets
COMMANDS = {
    "check": ["gitmemory", "check"],
    "blame": ["gitmemory", "blame"],
    "ledger": ["gitmemory", "ledger"],
    "merge": [sys.executable, "-m", "gitmemory.cli.hook", "merge", "base", "ours", "theirs", "MEMORY.md"],
}
CHECK_WITH_2_GB_LIMIT = ["sh", "-c", "ulimit -v 2097152 && exec gitmemory check --all"]
# These texts are built only when needed, because a child's reported peak memory is never less than our own size.
OVERSIZED_TEXTS = {
    "bytes": lambda: "- some entry of no great length\n" * 3_000_000,
    "lines": lambda: "- a\n" * 2_000_000,
    "line length": lambda: "[a] " * 2_000_000,
    "nesting": lambda: "".join(f"{'  ' * depth}- a\n" for depth in range(2000)),
}
REPEATED_UNITS = [
    "[a] ",
    "1",
    "1,",
    "1 ",
    "(",
    "* ",
    "`",
    "a.",
    "a/",
    "a-",
    " ",
    "|",
    "<!--",
    "$1 ",
    "2026-01-01 ",
    "not ",
    "via ",
    "source: ",
    "sk-",
    "中",
]


def make_repository(folder, entries):
    """Make a repository whose memory and ledger have this many entries, and return its path.

    The memory has three versions, each of which rewords a tenth of the entries. "base" and "theirs" are committed, and
    "ours" is only on disk. Each version is also saved in a file of that name, as input for the merge.
    """
    writer = Writer()
    repo = make_empty_repository(folder / str(entries))
    log = [writer.entry(date(2026, 1, 1)) for _ in range(entries)]
    ledger = "| Date | Amount | Description | Source |\n|---|---|---|---|\n"
    for number in range(entries):
        ledger += f"| 2026-01-01 | +{number}.00 USD | {writer.text(8)} | order {number} |\n"

    for version in ("base", "theirs", "ours"):
        for entry in writer.random.sample(log, entries // 10):
            entry.words[0] = writer.random.choice(writer.words)
        memory = "".join(entry.line() for entry in log)
        (repo / version).write_text(memory)
        (repo / "MEMORY.md").write_text(memory)

        ledger += f"| 2026-01-02 | -1.00 USD | fee | invoice {version} |\n"
        (repo / "LEDGER.md").write_text(ledger)
        if version != "ours":
            sh(repo, "git", "add", "MEMORY.md", "LEDGER.md")
            sh(repo, "git", "commit", "-q", "-m", version)
    return repo


def drop_cache_and_state(repo):
    shutil.rmtree(repo / ".git/gitmemory", ignore_errors=True)


def time_sizes(repos):
    """Print how each command's cost grows from one repository to the next, which is ten times as large."""
    for name, command in COMMANDS.items():
        commands = [TimedCommand(repo, command, drop_cache_and_state, allowed_statuses=(0, 1)) for repo in repos]
        costs = measure_alternately(commands, ROUNDS)
        target = TARGET_RATIO if name == "ledger" else TIME_TARGET_RATIO
        for repo, (small, large) in zip(repos[1:], pairwise(costs), strict=True):
            sizes = f"{repo.name} entries / a tenth of them"
            report(f"{name}, time: {sizes}", large.seconds / small.seconds, target, f"{large.seconds:.1f} s")
            report(
                f"{name}, memory: {sizes}", large.megabytes / small.megabytes, TARGET_RATIO, f"{large.megabytes:.1f} MB"
            )


def time_limits(repo):
    baseline = measure(TimedCommand(repo, IMPORT_MISTLETOE)).seconds
    for limit, make_text in OVERSIZED_TEXTS.items():
        (repo / "MEMORY.md").write_text(make_text())
        seconds = measure(TimedCommand(repo, CHECK_WITH_2_GB_LIMIT, allowed_statuses=(2,))).seconds
        report(f"refusal past the limit on {limit} / import mistletoe", seconds / baseline, detail=f"{seconds:.2f} s")


def time_patterns(repo):
    """Print the three patterns whose time grows most."""
    results = []
    for unit in REPEATED_UNITS:
        short_seconds = time_repeated_line(repo, unit, 9_900)
        long_seconds = time_repeated_line(repo, unit, 99_000)
        results.append((long_seconds / short_seconds, long_seconds, unit))
    for ratio, seconds, unit in sorted(results)[-3:]:
        report(f"a full line of {unit!r} / a tenth of one", ratio, TARGET_RATIO, f"{seconds:.1f} s")


def time_repeated_line(repo, unit, length):
    """Return the seconds that `check` takes when each file has a line of `unit` repeated to `length` characters."""
    repeated = unit * (length // len(unit))
    for name in ("MEMORY.md", "TODO.md", "LEDGER.md", "HUMAN_DIRECTIVE.md"):
        (repo / name).write_text(f"- 2026-01-01 5% {repeated}x\n")
    return measure(TimedCommand(repo, CHECK_WITH_2_GB_LIMIT, allowed_statuses=(0, 1))).seconds


@click.command(help=__doc__)
@click.argument("parts", type=click.Choice(PARTS), nargs=-1)
@click.option(
    "--entries",
    type=click.IntRange(1),
    default=200,
    help="Entries in the smallest file. The largest has 100 times as many.",
)
def main(parts, entries):
    parts = parts or PARTS
    with scratch_folder() as folder:
        smallest = make_repository(folder, entries)
        if "sizes" in parts:
            medium = make_repository(folder, 10 * entries)
            largest = make_repository(folder, 100 * entries)
            time_sizes([smallest, medium, largest])
        if "limits" in parts:
            time_limits(smallest)
        if "patterns" in parts:
            time_patterns(smallest)
