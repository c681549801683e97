"""The first and the repeated questions on a workspace with many notes.

Usage: python benchmarks/workspaces.py [CLONE[:FILE] ...]

FILE is the one to blame, if the clone has no MEMORY.md. Only the clone's cache is changed. With no clone, it makes
workspaces of 300 and of 3,000 notes, and compares them.
"""

import shutil
import statistics
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

from benchmarks.harness import IMPORT_MISTLETOE, measure, report, scratch, sh
from benchmarks.notes import make_workspace
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.skills import skill_paths
from gitmemory.core.store.store import Store

ROUNDS = 3
TARGETS = {"blame": 25, "search": 30, "log": 15, "log --notes": 15, "diff": 15}
MOST_MEGABYTES = 200


def median_of(folder, command, before=lambda: None):
    runs = [(before(), measure(folder, command))[1] for _ in range(ROUNDS)]
    return statistics.median(seconds for seconds, _ in runs), max(peak for _, peak in runs)


def text_bytes(folder, files):
    """Of all the lines that were ever added to the files. It holds none, as a child's peak memory starts at ours."""
    with subprocess.Popen(["git", "log", "-p", "--format=", "--", *files], cwd=folder, stdout=subprocess.PIPE) as git:
        return sum(len(line) for line in git.stdout if line.startswith(b"+") and not line.startswith(b"+++ "))


def questions(folder, file=""):
    """Returns the seconds and the megabytes of each first question."""
    store = Store(Repository(folder))
    layout, cache = store.layout, folder / ".git/gitmemory/cache"
    files = [*layout.paths(), *(f":(glob){glob}" for glob in layout.note_globs)]
    last = date.fromisoformat(sh(folder, "git", "log", "-1", "--format=%as", "--", *files).strip())
    week = ["--since", str(last - timedelta(7))]
    commands = {"blame": [file] * bool(file), "search": ["release tests failed"], "log": week, "diff": week}
    commands["log --notes"] = week
    baseline, _ = median_of(folder, ["git", "log", "-p", "--", *files])
    start, _ = median_of(folder, IMPORT_MISTLETOE)
    print(f"{folder.name}: git log -p takes {baseline * 1000:.0f} ms, and import mistletoe {start * 1000:.0f} ms")
    found = {}
    for name, arguments in commands.items():
        command = ["gitmemory", *name.split(), *arguments]
        seconds, peak = found[name] = median_of(folder, command, lambda: shutil.rmtree(cache, ignore_errors=True))
        detail = f"{seconds:.2f} s, {peak:.0f} MB{', which is too much' * (peak > MOST_MEGABYTES)}"
        report(f"  first {name} / git log -p", seconds / baseline, TARGETS[name], detail)
        report(f"  repeat {name} / import mistletoe", median_of(folder, command)[0] / start, 2, "")
    for name, arguments in commands.items():
        measure(folder, ["gitmemory", *name.split(), *arguments])
    size, text = sum(place.stat().st_size for place in cache.rglob("*")), text_bytes(folder, files)
    text += sum(len(store.current.read(path)) for path in skill_paths(store.current))  # which `search` covers too
    report("  the cache after them all / the text", size / text, 3, f"{size / 1e6:.1f} MB against {text / 1e6:.1f} MB")
    return found


def main(folder, given):
    for each in given:
        clone, _, file = each.partition(":")
        questions(Path(clone).resolve(), file)
    if not given:
        for count in (300, 3000):
            make_workspace(folder / f"{count} notes", count, has_notes=True, is_adopted=False)
        few, many = questions(folder / "300 notes"), questions(folder / "3000 notes")
        for name in TARGETS:
            for at, what in enumerate(("time", "memory")):
                report(f"first {name}: {what} with ten times the notes", many[name][at] / few[name][at], 12, "")


if __name__ == "__main__":
    with scratch() as place:
        main(place, sys.argv[1:])
