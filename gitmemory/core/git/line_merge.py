"""Run git's line-based three-way merge on bytes. No repository is needed."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

from gitmemory.core.git.children import run_child
from gitmemory.core.git.repository import environment_without_repository

# `git merge-file` exits with the number of conflicts, capped at this value. A higher status means that it failed.
_MAX_CONFLICT_STATUS = 127


class MergedLines(NamedTuple):
    data: bytes
    is_clean: bool  # there were no conflicts


def merge_lines(base: bytes, ours: bytes, theirs: bytes, winner: Literal["ours", "theirs", ""] = "") -> MergedLines:
    """Merge with `git merge-file`. Conflicts get conflict markers, unless `winner` says which side to take.

    If git cannot merge the data at all, for example because it is binary, the result is `ours` and is not clean.
    """
    if theirs in (base, ours):
        return MergedLines(ours, is_clean=True)
    if ours == base:
        return MergedLines(theirs, is_clean=True)

    with tempfile.TemporaryDirectory(prefix="gitmemory-merge-") as folder:
        # Git uses the file names as the labels of its conflict markers.
        Path(folder, "ours").write_bytes(ours)
        Path(folder, "base").write_bytes(base)
        Path(folder, "theirs").write_bytes(theirs)

        options = [f"--{winner}"] if winner else []
        command = ["git", "merge-file", "--stdout", *options, "ours", "base", "theirs"]
        result = run_child(command, folder, environment_without_repository())

    if not 0 <= result.returncode <= _MAX_CONFLICT_STATUS:
        return MergedLines(ours, is_clean=False)
    return MergedLines(result.stdout, is_clean=result.returncode == 0)
