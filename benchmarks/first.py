"""Compare first answers with another release's.

OTHER is the other release's `gitmemory` command. Each CLONE is a real workspace, which is copied and not changed. FILE
is the file to blame, if the clone has no MEMORY.md. Each figure says how many times faster this release is.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import click

from benchmarks.harness.scratch import drop_cache, prepend_to_path, scratch_folder, sh
from benchmarks.harness.timing import TimedCommand, measure, measure_alternately

_AUDITED_COMMITS = 60
_TARGETS = {"blame": 2.5, "search": 2.5, "log": 2.5, "diff": 2.5, "status": 3, "check": 2.5, "audit": 2, "run": 2}


@dataclass(frozen=True)
class Workspace:
    """One release's own copy of a clone."""

    folder: Path
    env: dict

    @classmethod
    def copy(cls, clone, folder, bin_folder):
        shutil.copytree(clone, folder, symlinks=True)
        for remote in sh(folder, "git", "remote").split():  # a run would push to it
            sh(folder, "git", "remote", "remove", remote)
        return cls(folder, os.environ | {"PATH": prepend_to_path(bin_folder)})

    def adopt(self):
        """Set gitmemory up, which only a run needs."""
        sh(self.folder, "gitmemory", "init", env=self.env)
        sh(self.folder, "git", "add", "-A", "--sparse", env=self.env)
        sh(self.folder, "git", "commit", "-q", "--no-verify", "-m", "Adopt gitmemory", env=self.env)

    def get_command(self, arguments, before=None):
        return TimedCommand(self.folder, ["gitmemory", *arguments], before, allowed_statuses=(0, 1), env=self.env)


def make_arguments(clone, file):
    """Return the arguments of each command, by name. `log` and `diff` cover the memory's last week of commits."""
    last_day = sh(clone, "git", "log", "-1", "--format=%as", "--", file or "MEMORY.md").strip()
    last_week = ["--since", str(date.fromisoformat(last_day) - timedelta(days=7))]
    return {
        "blame": ["blame", file] if file else ["blame"],
        "search": ["search", "release tests failed"],
        "log": ["log", *last_week],
        "diff": ["diff", *last_week],
        "status": ["status"],
        "check": ["check", "--all"],
        "audit": ["audit", f"HEAD~{_AUDITED_COMMITS}..HEAD"],
        "run": ["run", "--", "true"],
    }


def print_row(title, ours, theirs, target=None):
    ratio = theirs.seconds / ours.seconds
    verdict = ""
    if target:
        verdict = f"{target:g}, met" if ratio >= target else f"{target:g}, MISSED"
    cpu_ratio = theirs.cpu_seconds / ours.cpu_seconds
    seconds = f"{ours.seconds:.2f} / {theirs.seconds:.2f}"
    megabytes = f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}"
    print(f"  {title:<15} {ratio:9.2f} {cpu_ratio:7.2f}  {verdict:<12} {seconds:>14} {megabytes:>10}", flush=True)


def time_workspace(workspaces, arguments_by_name, rounds):
    print(f"  {'':<15} {'Faster by':>9} {'In CPU':>7}  {'Target':<12} {'Seconds':>14} {'Peak MB':>10}")
    for name, arguments in arguments_by_name.items():
        if name == "run":
            try:
                for workspace in workspaces:
                    workspace.adopt()
            except subprocess.CalledProcessError as error:  # for example, the clone lacks some blobs
                print(f"  A run cannot be timed here: {error.stderr.strip()}")
                continue
        repeats = [workspace.get_command(arguments) for workspace in workspaces]
        for command in repeats:  # compile the bytecode, and fill the caches that belong to the user
            measure(command)

        if name == "run":
            print_row("repeat run", *measure_alternately(repeats, rounds), _TARGETS[name])
            continue
        firsts = [workspace.get_command(arguments, drop_cache) for workspace in workspaces]
        print_row(f"first {name}", *measure_alternately(firsts, rounds), _TARGETS[name])
        print_row(f"repeat {name}", *measure_alternately(repeats, rounds))


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("clones", metavar="CLONE[:FILE]...", nargs=-1, required=True)
@click.option("--only", type=click.Choice(list(_TARGETS)), multiple=True, help="Time only this. May be repeated.")
@click.option("--rounds", type=click.IntRange(1), default=3, help="How often to time each command.")
def main(other, clones, only, rounds):
    if other.name != "gitmemory":  # with any other name, PATH would find this release both times
        raise click.BadParameter("it must be a command named gitmemory", param_hint="OTHER")

    for argument in clones:
        clone, _, file = argument.partition(":")
        with scratch_folder() as folder:
            ours = Workspace.copy(clone, folder / "ours", Path(sys.executable).parent)
            theirs = Workspace.copy(clone, folder / "theirs", other.absolute().parent)
            arguments_by_name = make_arguments(ours.folder, file)
            if only:
                arguments_by_name = {name: arguments for name, arguments in arguments_by_name.items() if name in only}
            print(f"{clone}: this release / {other}", flush=True)
            time_workspace([ours, theirs], arguments_by_name, rounds)
