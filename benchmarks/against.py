"""Compare this release's speed with another's.

OTHER is the other release's `gitmemory` command. Each ratio is this release's time divided by the other's.
"""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.harness.histories import make_careless_history, make_steady_history, reset_memory_below_cap
from benchmarks.harness.scratch import GIT_COMMIT, drop_cache, init_gitmemory, prepend_to_path, scratch_folder, sh
from benchmarks.harness.timing import TimedCommand, compare, measure
from benchmarks.harness.writer import Writer

_TARGET_RATIO = 1.2
_AUDITED_COMMITS = 250


@dataclass(frozen=True)
class Case:
    """A command to time in both releases. `before` and `allowed_statuses` are as in TimedCommand."""

    title: str
    command: list
    rounds: int = 21
    before: Callable | None = None
    allowed_statuses: tuple = (0,)
    history: str = "steady"  # the name of the repository that it runs in


def make_cases():
    """Return the cases, by name, in the order in which they run. Every call gives the same sequence of edits."""
    writer = Writer(seed=11)

    def write_uncommitted_entry(repo):
        sh(repo, "git", "checkout", "-q", "MEMORY.md")
        writer.rotate_entry(repo)

    audit = ["gitmemory", "audit"]
    return {
        "first-blame": Case("first blame", ["gitmemory", "blame"], rounds=3, before=drop_cache),
        "blame": Case("repeat blame", ["gitmemory", "blame"]),
        "search": Case("search", ["gitmemory", "search", Writer().words[500]], rounds=11),
        "commit": Case("git commit through the hooks", GIT_COMMIT, before=writer.rotate_entry),
        "brief": Case("brief", ["gitmemory", "brief"]),
        "status": Case("status", ["gitmemory", "status"], rounds=11, allowed_statuses=(0, 1)),
        "run": Case("run -- true", ["gitmemory", "run", "--", "true"], rounds=9),
        "check": Case("check, of one new entry", ["gitmemory", "check"], rounds=11, before=write_uncommitted_entry),
        "add": Case("add", ["gitmemory", "add", Writer(seed=12).text(9)], rounds=11, before=reset_memory_below_cap),
        "audit": Case(
            "audit with a cold cache", audit, rounds=3, before=drop_cache, allowed_statuses=(0, 1), history="careless"
        ),
    }


class Release:
    """One release, with its own copy of the histories."""

    def __init__(self, bin_folder, histories, folder):
        self._folder = shutil.copytree(histories, folder)
        self._env = os.environ | {"PATH": prepend_to_path(bin_folder)}
        self._cases = make_cases()
        init_gitmemory(folder / "steady", self._env)
        sh(folder / "steady", "gitmemory", "--help", env=self._env)  # compile most of its modules to bytecode

    def get_command(self, name):
        case = self._cases[name]
        return TimedCommand(self._folder / case.history, case.command, case.before, case.allowed_statuses, self._env)


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--only", type=click.Choice(list(make_cases())), multiple=True, help="Time only this command. May be repeated."
)
@click.option("--commits", type=click.IntRange(1), default=10_000, help="The length of the history.")
@click.option("--rounds", type=click.IntRange(1), help="How often to time each command (default: 3 to 21 times).")
def main(other, only, commits, rounds):
    if other.name != "gitmemory":  # with any other name, PATH would find this release both times
        raise click.BadParameter("it must be a command named gitmemory", param_hint="OTHER")

    audit_commits = min(commits, _AUDITED_COMMITS)
    with scratch_folder() as folder:
        histories = folder / "histories"
        histories.mkdir()
        make_steady_history(histories / "steady", commits)
        make_careless_history(histories / "careless", audit_commits)

        ours = Release(Path(sys.executable).parent, histories, folder / "ours")
        theirs = Release(other.absolute().parent, histories, folder / "theirs")
        print(f"This release / {other}, at {commits:,} commits; audit at {audit_commits}", flush=True)

        for name, case in make_cases().items():
            if only and name not in only:
                continue
            if case.before is not drop_cache:  # fill the caches
                measure(ours.get_command(name))
                measure(theirs.get_command(name))
            compare(case.title, ours.get_command(name), theirs.get_command(name), _TARGET_RATIO, rounds or case.rounds)
