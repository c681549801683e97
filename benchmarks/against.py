"""Time another release in turn with this one.

OTHER is the other release's `gitmemory` command. Each ratio is this release's time over the other's.
"""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.harness.histories import careless_history, make_room, steady_history
from benchmarks.harness.scratch import COMMIT, adopt, drop_cache, path_with, scratch, sh
from benchmarks.harness.timing import Timed, compare, measure
from benchmarks.harness.writer import Writer

_TARGET = 1.2
_AUDITED_COMMITS = 250


@dataclass(frozen=True)
class Case:
    title: str
    command: list
    rounds: int = 21
    before: Callable | None = None
    allowed: tuple = (0,)
    history: str = "steady"  # the name of the repository that it runs in


def cases():
    """Return the cases, by name, in the order in which they run. Each call has a new writer with the same seed."""
    writer = Writer(seed=11)

    def uncommitted_entry(repo):
        sh(repo, "git", "checkout", "-q", "MEMORY.md")
        writer.rotate_entry(repo)

    audit = ["gitmemory", "audit"]
    return {
        "first-blame": Case("first blame", ["gitmemory", "blame"], rounds=3, before=drop_cache),
        "blame": Case("repeat blame", ["gitmemory", "blame"]),
        "search": Case("search", ["gitmemory", "search", Writer().words[500]], rounds=11),
        "commit": Case("git commit through the hooks", COMMIT, before=writer.rotate_entry),
        "brief": Case("brief", ["gitmemory", "brief"]),
        "status": Case("status", ["gitmemory", "status"], rounds=11, allowed=(0, 1)),
        "run": Case("run -- true", ["gitmemory", "run", "--", "true"], rounds=9),
        "check": Case("check, of one new entry", ["gitmemory", "check"], rounds=11, before=uncommitted_entry),
        "add": Case("add", ["gitmemory", "add", Writer(seed=12).text(9)], rounds=11, before=make_room),
        "audit": Case("audit with a cold cache", audit, 3, drop_cache, allowed=(0, 1), history="careless"),
    }


class Release:
    """One release, with its own copy of the histories."""

    def __init__(self, programs, histories, folder):
        self._folder = shutil.copytree(histories, folder)
        self._env = os.environ | {"PATH": path_with(programs)}
        self._cases = cases()
        adopt(folder / "steady", self._env)
        sh(folder / "steady", "gitmemory", "--help", env=self._env)  # which compiles most of its modules

    def timed(self, name):
        case = self._cases[name]
        return Timed(self._folder / case.history, case.command, case.before, case.allowed, self._env)


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(list(cases())), multiple=True, help="Time just this. May be repeated.")
@click.option("--commits", type=click.IntRange(1), default=10_000, help="The length of the history.")
@click.option("--rounds", type=click.IntRange(1), help="How often to time each, in place of 3 to 21 times.")
def main(other, only, commits, rounds):
    if other.name != "gitmemory":  # or PATH would find this release twice
        raise click.BadParameter("it must be a command named gitmemory", param_hint="OTHER")
    audited = min(commits, _AUDITED_COMMITS)
    with scratch() as folder:
        histories = folder / "histories"
        histories.mkdir()
        steady_history(histories / "steady", commits)
        careless_history(histories / "careless", audited)
        ours = Release(Path(sys.executable).parent, histories, folder / "ours")
        theirs = Release(other.absolute().parent, histories, folder / "theirs")
        print(f"This release / {other}, at {commits:,} commits; audit at {audited}", flush=True)
        for name, case in cases().items():
            if only and name not in only:
                continue
            if case.before is not drop_cache:  # fill the caches
                measure(ours.timed(name))
                measure(theirs.timed(name))
            compare(case.title, ours.timed(name), theirs.timed(name), _TARGET, rounds or case.rounds)
