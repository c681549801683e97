"""The hook, the brief and a repeat blame, as ratios to another release's, timed in turn.

Usage: python benchmarks/against.py PATH      PATH is the other release's `gitmemory` command.
"""

import os
import shutil
import statistics
import sys
from pathlib import Path

from benchmarks.harness import COMMIT, Writer, adopt, make_history, measure, report, rotate_entry, scratch

_ROUNDS, _TARGET = 21, 1.2


class Release:
    """One release, with a copy of the history that it has adopted."""

    def __init__(self, programs, history, folder):
        self.folder, self._writer = shutil.copytree(history, folder), Writer(seed=11)
        self._path = f"{programs}{os.pathsep}{os.environ['PATH']}"

    def adopt(self):
        os.environ["PATH"] = self._path
        adopt(self.folder)

    def seconds(self, command):
        os.environ["PATH"] = self._path
        if command is COMMIT:
            rotate_entry(self.folder, self._writer)
        return measure(self.folder, command)[0]


def main(other):
    with scratch() as place:
        history = make_history(place / "history", 10_000)
        programs = {"ours": Path(sys.executable).parent, "theirs": Path(other).absolute().parent}
        releases = [Release(each, history, place / name) for name, each in programs.items()]
        for release in releases:
            release.adopt()
            release.seconds(["gitmemory", "blame"])
        for title, command in (
            ("git commit through the hooks", COMMIT),
            ("brief", ["gitmemory", "brief"]),
            ("repeat blame", ["gitmemory", "blame"]),
        ):
            rounds = [[release.seconds(command) for release in releases] for _ in range(_ROUNDS)]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            detail = f"{ours * 1000:.0f} ms against {theirs * 1000:.0f} ms"
            report(f"{title}, 10,000 commits / the other release", ours / theirs, _TARGET, detail)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
