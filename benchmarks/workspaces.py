"""Time cold and warm queries among many notes.

Each CLONE is a repository to measure, in which only the cache is changed. FILE is the file to blame, if the clone has
no MEMORY.md. With no CLONE, it generates two workspaces, one with ten times the notes of the other, and compares them.
"""

import subprocess
from datetime import date, timedelta
from pathlib import Path

import click

from benchmarks.harness.histories import make_notes_history
from benchmarks.harness.scratch import CACHE, drop_cache, scratch_folder, sh
from benchmarks.harness.timing import IMPORT_MISTLETOE, TimedCommand, measure, measure_alternately, report
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.skills import skill_paths
from gitmemory.core.store.store import Store

ROUNDS = 3
# The highest acceptable ratio of each query, with no cache, to `git log -p`.
TARGETS = {"blame": 25, "search": 30, "log": 15, "log --notes": 15, "diff": 15}
MAX_MEGABYTES = 200


def measure_median(repo, command, before=None):
    (cost,) = measure_alternately([TimedCommand(repo, command, before)], ROUNDS)
    return cost


def count_added_bytes(repo, paths):
    """Return the size of all the lines that were ever added to the files.

    The lines are streamed, because a child's reported peak memory is never less than our own size.
    """
    with subprocess.Popen(["git", "log", "-p", "--format=", "--", *paths], cwd=repo, stdout=subprocess.PIPE) as git:
        return sum(len(line) for line in git.stdout if line.startswith(b"+") and not line.startswith(b"+++ "))


def make_queries(repo, paths, file):
    """Return the commands to time, by name."""
    last_commit_date = sh(repo, "git", "log", "-1", "--format=%as", "--", *paths).strip()
    week_before = date.fromisoformat(last_commit_date) - timedelta(days=7)
    last_week = ["--since", str(week_before)]

    blame = ["gitmemory", "blame"]
    if file:
        blame.append(file)
    return {
        "blame": blame,
        "search": ["gitmemory", "search", "release tests failed"],
        "log": ["gitmemory", "log", *last_week],
        "diff": ["gitmemory", "diff", *last_week],
        "log --notes": ["gitmemory", "log", "--notes", *last_week],
    }


def time_workspace(repo, file=""):
    """Time each query with and without a cache. Return the Cost of each without a cache, by name."""
    store = Store(Repository(repo))
    note_pathspecs = [f":(glob){glob}" for glob in store.layout.note_globs]
    paths = [*store.layout.paths(), *note_pathspecs]
    commands = make_queries(repo, paths, file)

    git_log = measure_median(repo, ["git", "log", "-p", "--", *paths]).seconds
    start_up = measure_median(repo, IMPORT_MISTLETOE).seconds
    print(f"{repo.name}: git log -p takes {git_log * 1000:.0f} ms, and import mistletoe {start_up * 1000:.0f} ms")

    costs = {}
    for name, command in commands.items():
        first = measure_median(repo, command, drop_cache)
        detail = f"{first.seconds:.2f} s, {first.megabytes:.0f} MB"
        if first.megabytes > MAX_MEGABYTES:
            detail += ", which is too much"
        report(f"  first {name} / git log -p", first.seconds / git_log, TARGETS[name], detail)
        costs[name] = first

        repeat = measure_median(repo, command)
        report(f"  repeat {name} / import mistletoe", repeat.seconds / start_up, target=2)

    for command in commands.values():  # fill the cache for every query
        measure(TimedCommand(repo, command))
    report_cache_size(repo, store, paths)
    return costs


def report_cache_size(repo, store, paths):
    """Print the size of the cache as a ratio to the size of the text that it covers."""
    cache_bytes = sum(path.stat().st_size for path in (repo / CACHE).rglob("*"))
    text_bytes = count_added_bytes(repo, paths)
    for path in skill_paths(store.current_snapshot):  # `search` covers skills too
        text_bytes += len(store.current_snapshot.read(path))

    detail = f"{cache_bytes / 1e6:.1f} MB against {text_bytes / 1e6:.1f} MB"
    report("  the cache after them all / the text", cache_bytes / text_bytes, target=3, detail=detail)


def time_growth(folder, notes):
    small = make_notes_history(folder / f"{notes} notes", notes)
    large = make_notes_history(folder / f"{10 * notes} notes", 10 * notes)
    small_costs = time_workspace(small)
    large_costs = time_workspace(large)

    for name in TARGETS:
        time_ratio = large_costs[name].seconds / small_costs[name].seconds
        memory_ratio = large_costs[name].megabytes / small_costs[name].megabytes
        report(f"first {name}: time with ten times the notes", time_ratio, target=12)
        report(f"first {name}: memory with ten times the notes", memory_ratio, target=12)


@click.command(help=__doc__)
@click.argument("clones", metavar="[CLONE[:FILE]]...", nargs=-1)
@click.option("--notes", type=click.IntRange(2), default=300, help="The size of the smaller made-up workspace.")
def main(clones, notes):
    with scratch_folder() as folder:
        if not clones:
            time_growth(folder, notes)
        for argument in clones:
            clone, _, file = argument.partition(":")
            time_workspace(Path(clone).resolve(), file)
