"""Time first and repeated questions among many notes.

FILE is the one to blame, if the clone has no MEMORY.md. Only the clone's cache is changed. With no clone, it makes two
workspaces, one with ten times the notes of the other, and compares them.
"""

import subprocess
from datetime import date, timedelta
from pathlib import Path

import click

from benchmarks.harness.histories import notes_history
from benchmarks.harness.scratch import CACHE, drop_cache, scratch, sh
from benchmarks.harness.timing import IMPORT_MISTLETOE, Timed, in_turn, measure, report
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.skills import skill_paths
from gitmemory.core.store.store import Store

ROUNDS = 3
TARGETS = {"blame": 25, "search": 30, "log": 15, "log --notes": 15, "diff": 15}
MOST_MEGABYTES = 200


def median_cost(repo, command, before=None):
    (cost,) = in_turn([Timed(repo, command, before)], ROUNDS)
    return cost


def added_bytes(repo, paths):
    """Return the size of all the lines that were ever added to the files.

    It keeps none of them, as a child's peak memory starts at ours.
    """
    with subprocess.Popen(["git", "log", "-p", "--format=", "--", *paths], cwd=repo, stdout=subprocess.PIPE) as git:
        return sum(len(line) for line in git.stdout if line.startswith(b"+") and not line.startswith(b"+++ "))


def questions(repo, paths, file):
    """Return the commands to time, by name."""
    last_day = date.fromisoformat(sh(repo, "git", "log", "-1", "--format=%as", "--", *paths).strip())
    last_week = ["--since", str(last_day - timedelta(7))]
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
    """Return the Cost of each first question, by name."""
    store = Store(Repository(repo))
    paths = [*store.layout.paths(), *(f":(glob){glob}" for glob in store.layout.note_globs)]
    commands = questions(repo, paths, file)
    git_log = median_cost(repo, ["git", "log", "-p", "--", *paths]).seconds
    start_up = median_cost(repo, IMPORT_MISTLETOE).seconds
    print(f"{repo.name}: git log -p takes {git_log * 1000:.0f} ms, and import mistletoe {start_up * 1000:.0f} ms")

    costs = {}
    for name, command in commands.items():
        first = median_cost(repo, command, drop_cache)
        detail = f"{first.seconds:.2f} s, {first.megabytes:.0f} MB"
        if first.megabytes > MOST_MEGABYTES:
            detail += ", which is too much"
        report(f"  first {name} / git log -p", first.seconds / git_log, TARGETS[name], detail)
        report(f"  repeat {name} / import mistletoe", median_cost(repo, command).seconds / start_up, 2)
        costs[name] = first

    for command in commands.values():
        measure(Timed(repo, command))
    cache = sum(path.stat().st_size for path in (repo / CACHE).rglob("*"))
    text = added_bytes(repo, paths)
    text += sum(len(store.current.read(path)) for path in skill_paths(store.current))  # which `search` covers too
    detail = f"{cache / 1e6:.1f} MB against {text / 1e6:.1f} MB"
    report("  the cache after them all / the text", cache / text, 3, detail)
    return costs


def time_growth(folder, notes):
    small = notes_history(folder / f"{notes} notes", notes)
    large = notes_history(folder / f"{10 * notes} notes", 10 * notes)
    few = time_workspace(small)
    many = time_workspace(large)
    for name in TARGETS:
        report(f"first {name}: time with ten times the notes", many[name].seconds / few[name].seconds, 12)
        report(f"first {name}: memory with ten times the notes", many[name].megabytes / few[name].megabytes, 12)


@click.command(help=__doc__)
@click.argument("clones", metavar="[CLONE[:FILE]]...", nargs=-1)
@click.option("--notes", type=click.IntRange(2), default=300, help="The size of the smaller made-up workspace.")
def main(clones, notes):
    with scratch() as folder:
        if not clones:
            time_growth(folder, notes)
        for argument in clones:
            clone, _, file = argument.partition(":")
            time_workspace(Path(clone).resolve(), file)
