"""Let the owner commit a file that a run refused to commit, or that the secret scan rejects by mistake."""

from __future__ import annotations

import os
from collections.abc import Sequence

from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import PUBLISH_TRAILER
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import find_unfinished_operation, move_ref
from gitmemory.core.git.repository import Repository
from gitmemory.core.git.trees import Trees
from gitmemory.core.git.writing import commit_tree, reset_index_paths, should_sign_commits
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_paths, one_line


def publish(store: Store, paths: Sequence[str]) -> str:
    """Commit just these files as they are on disk, and return the commit's id.

    The commit has a trailer for each file, which tells every later secret scan to accept it.
    """
    repository = store.repository
    repository.require_work_tree()
    if store.author.is_agent:
        raise UsageError(
            "only the owner can publish a file that a run refused to commit, and only from outside a run. "
            "Ask the owner with `gitmemory ask TEXT`"
        )
    if not paths:
        raise UsageError(
            "name the files to publish; `gitmemory status` lists the files that a run held back (left uncommitted)"
        )
    if operation := find_unfinished_operation(repository):
        raise UsageError(f"nothing was published, because {operation.title} is open; {operation.how_to_end}")

    subject = one_line(f"Publish {format_paths(paths)}")
    trailers = "".join(f"{PUBLISH_TRAILER}: {' '.join(path.split())}\n" for path in paths)
    message = f"{subject}\n\n{trailers}"

    trees = Trees(store.objects)
    with write_lock(repository):
        while True:  # try again if someone else commits first
            head = repository.head() or ""
            tree = trees.with_disk_files(head, paths)
            unchanged_paths = set(paths) - trees.changed_blobs(head, tree).keys()
            if unchanged_paths:
                explanation = _explain_unchanged(repository, trees, head, min(unchanged_paths))
                raise UsageError(f"nothing was published, because {explanation}")

            commit = commit_tree(repository, tree, [head], message, should_sign_commits(repository))
            if move_ref(repository, "HEAD", commit, head, f"commit: {subject}"):
                reset_index_paths(repository, commit, paths)
                return commit


def _explain_unchanged(repository: Repository, trees: Trees, head: str, path: str) -> str:
    """Return why there is nothing to commit for a path."""
    if trees.blob_at(head, path):
        return f"{path} is already committed"
    if os.path.lexists(repository.top / path):
        return f"{path} is not a file"
    return f"{path} does not exist"
