"""Measure how time and memory grow with a file.

It also times the answer to a file that is past a limit, and to lines that are built to be slow. By default it runs
all three parts.
"""

import shutil
import sys
from datetime import date
from itertools import pairwise

import click

from benchmarks.harness.scratch import new_repository, scratch, sh
from benchmarks.harness.timing import IMPORT_MISTLETOE, Timed, measure, report
from benchmarks.harness.writer import Writer

PARTS = ["sizes", "limits", "patterns"]
TARGET = 12  # for ten times the input
COMMANDS = {
    "check": ["gitmemory", "check"],
    "blame": ["gitmemory", "blame"],
    "ledger": ["gitmemory", "ledger"],
    "merge": [sys.executable, "-m", "gitmemory.cli.hook", "merge", "base", "ours", "theirs", "MEMORY.md"],
}
CAPPED = ["sh", "-c", "ulimit -v 2097152 && exec gitmemory check --all"]
PAST_LIMITS = {  # made when needed, since a child's peak memory starts at its parent's
    "bytes": lambda: "- some entry of no great length\n" * 3_000_000,
    "lines": lambda: "- a\n" * 2_000_000,
    "line length": lambda: "[a] " * 2_000_000,
    "nesting": lambda: "".join(f"{'  ' * depth}- a\n" for depth in range(2000)),
}
REPEATED = [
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
    """Make a history of two versions, and a third on disk, each of which rewords one entry in ten."""
    writer = Writer()
    repo = new_repository(folder / str(entries))
    log = [writer.entry(date(2026, 1, 1)) for _ in range(entries)]
    ledger = "| Date | Amount | Description | Source |\n|---|---|---|---|\n"
    for number in range(entries):
        ledger += f"| 2026-01-01 | +{number}.00 USD | {writer.text(8)} | order {number} |\n"
    for version in ("base", "theirs", "ours"):
        for entry in writer.random.sample(log, entries // 10):
            entry.words[0] = writer.random.choice(writer.words)
        for name in (version, "MEMORY.md"):
            (repo / name).write_text("".join(entry.line() for entry in log))
        ledger += f"| 2026-01-02 | -1.00 USD | fee | invoice {version} |\n"
        (repo / "LEDGER.md").write_text(ledger)
        if version != "ours":
            sh(repo, "git", "add", "MEMORY.md", "LEDGER.md")
            sh(repo, "git", "commit", "-q", "-m", version)
    return repo


def drop_cache_and_state(repo):
    shutil.rmtree(repo / ".git/gitmemory", ignore_errors=True)


def time_sizes(repos):
    for name, command in COMMANDS.items():
        costs = [measure(Timed(repo, command, drop_cache_and_state, allowed=(0, 1))) for repo in repos]
        for repo, (small, large) in zip(repos[1:], pairwise(costs), strict=True):
            sizes = f"{repo.name} entries / a tenth of them"
            report(f"{name}, time: {sizes}", large.seconds / small.seconds, TARGET, f"{large.seconds:.1f} s")
            report(f"{name}, memory: {sizes}", large.megabytes / small.megabytes, TARGET, f"{large.megabytes:.1f} MB")


def time_limits(repo):
    baseline = measure(Timed(repo, IMPORT_MISTLETOE)).seconds
    for limit, make_text in PAST_LIMITS.items():
        (repo / "MEMORY.md").write_text(make_text())
        seconds = measure(Timed(repo, CAPPED, allowed=(2,))).seconds
        report(f"refusal past the limit on {limit} / import mistletoe", seconds / baseline, detail=f"{seconds:.2f} s")


def time_patterns(repo):
    """Print the three patterns whose time grows most."""
    results = []
    for unit in REPEATED:
        short = seconds_for_line(repo, unit, 9_900)
        long = seconds_for_line(repo, unit, 99_000)
        results.append((long / short, long, unit))
    for ratio, seconds, unit in sorted(results)[-3:]:
        report(f"a full line of {unit!r} / a tenth of one", ratio, TARGET, f"{seconds:.1f} s")


def seconds_for_line(repo, unit, length):
    repeated = unit * (length // len(unit))
    for name in ("MEMORY.md", "TODO.md", "LEDGER.md", "HUMAN_DIRECTIVE.md"):
        (repo / name).write_text(f"- 2026-01-01 5% {repeated}x\n")
    return measure(Timed(repo, CAPPED, allowed=(0, 1))).seconds


@click.command(help=__doc__)
@click.argument("parts", type=click.Choice(PARTS), nargs=-1)
@click.option("--entries", type=click.IntRange(1), default=200, help="In the smallest file. The largest has 100 times.")
def main(parts, entries):
    parts = parts or PARTS
    with scratch() as folder:
        smallest = make_repository(folder, entries)
        if "sizes" in parts:
            time_sizes([smallest, make_repository(folder, 10 * entries), make_repository(folder, 100 * entries)])
        if "limits" in parts:
            time_limits(smallest)
        if "patterns" in parts:
            time_patterns(smallest)
