"""Committing what one command wrote, and finding what commands have left uncommitted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from gitmemory.agent.writer import Written
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import open_operation
from gitmemory.core.git.writing import commit_files, set_index
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import named

Result = TypeVar("Result", bound=Written)


def uncommitted_files(store: Store) -> list[str]:
    """Return the files of this memory that differ from the last commit."""
    return [path for path in store.repository.unsaved() if store.layout.is_guarded(path)]


def write_and_commit(store: Store, write: Callable[[Store], Result], subject: str) -> Result:
    """Call a writer, and commit the files that it changed. A run commits its own work, so there it only writes.

    If the commit would take in other edits, leave the change uncommitted, and say why in the result's notes.
    """
    if store.author.is_agent:
        return write(store)
    store.repository.require_work_tree()
    before = _uncommitted_contents(store)
    written = write(store)

    with write_lock(store.repository):
        store = store.reopened()
        after = _uncommitted_contents(store)
        changed = {path: data for path, data in after.items() if path not in before or before[path] != data}
        if not changed:
            return written
        if already_edited := sorted(changed.keys() & before.keys()):
            return _not_committed(written, f"{named(already_edited)} had other uncommitted changes")
        if operation := open_operation(store.repository):
            return _not_committed(written, f"{operation.title} is open")
        commit = commit_files(store.objects, store.head.commit, changed, subject)
        if not commit:
            return _not_committed(written, "another commit was made at the same moment")
        set_index(store.repository, commit, changed.keys())
    return replace(written, commit=commit)


def _uncommitted_contents(store: Store) -> dict[str, bytes | None]:
    return {path: store.work_tree.read(path) for path in uncommitted_files(store)}


def _not_committed(written: Result, reason: str) -> Result:
    return replace(written, notes=[*written.notes, f"This was written but not committed, because {reason}."])
