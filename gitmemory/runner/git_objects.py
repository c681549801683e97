"""Small questions about commits and blobs that several steps of a run ask."""

from __future__ import annotations

from gitmemory.core.base.names import RUN_TRAILER
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.trees import Blob, Trees
from gitmemory.core.text.trailers import read_trailer_values

REGULAR_FILE_MODE = "100644"


def is_regular_file(blob: Blob) -> bool:
    """Return whether a tree entry is a file (mode 100644 or 100755), rather than a symlink, a submodule or absent."""
    return blob.mode.startswith("100")


def is_merge(commit: Commit) -> bool:
    return len(commit.parents) > 1


def is_run_commit(commit: Commit) -> bool:
    """Return whether any run made the commit, according to its trailers."""
    return bool(read_trailer_values(commit.message, RUN_TRAILER))


def first_parent(commit: Commit) -> str:
    """Return the id of the commit's first parent, or "" for a root commit."""
    return commit.parents[0] if commit.parents else ""


def files_changed_by(trees: Trees, commit: Commit) -> dict[str, Blob]:
    """Return the new version of each file that differs from all of the commit's parents."""
    changes_by_parent = [trees.changed_blobs(parent, commit.id) for parent in commit.parents or [""]]
    first_changes, *other_changes = changes_by_parent
    return {path: blob for path, blob in first_changes.items() if all(path in changes for changes in other_changes)}
