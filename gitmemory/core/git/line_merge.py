"""Git's three-way merge of lines. It needs no repository."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

from gitmemory.core.git.children import run_child
from gitmemory.core.git.repository import neutral_environment

_MOST_CONFLICTS = 127  # git's exit code counts the conflicts up to this; a higher one is a failure


class MergedLines(NamedTuple):
    data: bytes
    is_clean: bool


def merge_lines(base: bytes, ours: bytes, theirs: bytes, winner: Literal["ours", "theirs", ""] = "") -> MergedLines:
    """Return what `git merge-file` gives. Conflicts get git's markers, unless a `winner` settles them.

    Where git cannot merge at all, as with a binary file, the result is ours, and not clean.
    """
    if theirs in (base, ours):
        return MergedLines(ours, True)
    if ours == base:
        return MergedLines(theirs, True)
    with tempfile.TemporaryDirectory(prefix="gitmemory-merge-") as folder:
        versions = {"ours": ours, "base": base, "theirs": theirs}  # git labels its markers with the files' names
        for name, data in versions.items():
            Path(folder, name).write_bytes(data)
        options = [f"--{winner}"] if winner else []
        command = ["git", "merge-file", "--stdout", *options, *versions]
        done = run_child(command, folder, neutral_environment())
    if not 0 <= done.returncode <= _MOST_CONFLICTS:
        return MergedLines(ours, False)
    return MergedLines(done.stdout, done.returncode == 0)
