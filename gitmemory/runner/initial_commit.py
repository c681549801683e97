"""Commit the files that `gitmemory init` created, if the owner has not done so before the first run.

Once they are committed, the config binds the agent, and the run cannot lose them.
"""

from __future__ import annotations

import shlex

from gitmemory.agent.runs.held import load_held_files
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.base.model import only_errors
from gitmemory.core.check.pending import check_pending
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.snapshots import DraftSnapshot
from gitmemory.core.git.writing import commit_files, reset_index_paths
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_paths
from gitmemory.runner.workspace import Workspace

_COMMIT_SUBJECT = "Adopt gitmemory"


def commit_initial_setup(workspace: Workspace) -> None:
    """If no config is committed yet, commit the config and the new memory files as the owner's work.

    Raise UsageError if the commit hook would refuse them.
    """
    store = workspace.open_store()
    if store.head.is_file(store.root.config_path):
        return
    files = {path: store.work_tree.read(path) for path in _find_new_files(store)}
    if not files:
        return

    errors = only_errors(check_pending(store, DraftSnapshot(files, store.head), _COMMIT_SUBJECT))
    if errors:
        error = errors[0]
        command = f"git add -- {shlex.join(files)} && git commit -m {shlex.quote(_COMMIT_SUBJECT)}"
        raise UsageError(
            f"the set-up is not committed, and an error at {error.path}:{error.line} blocks the commit: "
            f"{error.message}. "
            f"Fix it, and run `{command}` in the repository root"
        )

    with write_lock(store.repository):
        commit = commit_files(store.objects, store.head.commit, files, _COMMIT_SUBJECT)
        if not commit:
            raise RepositoryError("someone committed while the set-up was being committed; start the run again")
        reset_index_paths(store.repository, commit, files.keys())
    workspace.notes.append(f"The set-up was not committed yet, so {format_paths(files)} went into {commit[:8]} first.")


def _find_new_files(store: Store) -> list[str]:
    """Return the config and memory files that HEAD lacks. Skip ignored files, and those an earlier run held back."""
    candidates = {store.root.config_path, *store.layout.paths()}
    candidates -= {file.path for file in load_held_files(store.repository).files}

    new_paths = []
    for path in sorted(candidates.intersection(store.repository.uncommitted_paths())):
        committed_mode, _blob_id = store.head.entry(path)
        if not committed_mode and store.work_tree.is_file(path):
            new_paths.append(path)
    return new_paths
