"""Committing a set-up that `init` left uncommitted, so that the first run is held to it and cannot lose it."""

from __future__ import annotations

import shlex

from gitmemory.agent.runs.held import held_here
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.base.model import errors_in
from gitmemory.core.check.pending import check_pending
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.snapshots import Draft
from gitmemory.core.git.writing import commit_files, set_index
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import named
from gitmemory.runner.workspace import Workspace

_SUBJECT = "Adopt gitmemory"


def commit_set_up(workspace: Workspace) -> None:
    """While no config is committed, commit it and the memory files that git does not have yet, as the owner's work.

    Raise if the commit hook would refuse them.
    """
    store = workspace.open_store()
    if store.head.is_file(store.root.config):
        return
    files = {path: store.work_tree.read(path) for path in _new_files(store)}
    if not files:
        return
    if errors := errors_in(check_pending(store, Draft(files, store.head), _SUBJECT)):
        first = errors[0]
        command = f"git add -- {shlex.join(files)} && git commit -m {shlex.quote(_SUBJECT)}"
        raise UsageError(
            f"the set-up is not committed, and {first.path}:{first.line} stops that: {first.message}. "
            f"Fix it, and run `{command}` at the top of the repository"
        )
    with write_lock(store.repository):
        commit = commit_files(store.objects, store.head.commit, files, _SUBJECT)
        if not commit:
            raise RepositoryError("someone committed while the set-up was being committed; start the run again")
        set_index(store.repository, commit, files.keys())
    workspace.notes.append(f"The set-up was not committed yet, so {named(files)} went into {commit[:8]} first.")


def _new_files(store: Store) -> list[str]:
    """Return the config and memory files that are in no commit. Leave out those that are ignored or held back."""
    candidates = {store.root.config, *store.layout.paths()}
    candidates -= {file.path for file in held_here(store.repository).files}
    unsaved = candidates.intersection(store.repository.unsaved())
    return sorted(path for path in unsaved if not store.head.entry(path)[0] and store.work_tree.is_file(path))
