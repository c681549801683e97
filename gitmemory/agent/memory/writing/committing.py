"""Commit what a single command wrote, and list the memory's uncommitted files."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from gitmemory.agent.writer import Written
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import find_unfinished_operation
from gitmemory.core.git.writing import commit_files, reset_index_paths
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_paths

Result = TypeVar("Result", bound=Written)


def uncommitted_files(store: Store) -> list[str]:
    """Return the files of this memory that differ from the last commit."""
    layout = store.layout
    return [
        path for path in store.repository.uncommitted_paths(layout.checked_globs()) if layout.is_checked_by_rules(path)
    ]


def write_and_commit(store: Store, write: Callable[[Store], Result], subject: str) -> Result:
    """Call `write`, and commit the files that it changed.

    Inside an agent's run nothing is committed, because the run commits all its work at the end. If the commit would
    include unrelated edits, the change is left uncommitted and the result's notes say why.
    """
    if store.author.is_agent:
        return write(store)

    store.repository.require_work_tree()
    before = _read_uncommitted_files(store)
    written = write(store)

    with write_lock(store.repository):
        store = store.reopen()
        after = _read_uncommitted_files(store)
        changed = {path: data for path, data in after.items() if path not in before or before[path] != data}
        if not changed:
            return written

        already_edited = sorted(changed.keys() & before.keys())
        if already_edited:
            return _note_not_committed(written, f"{format_paths(already_edited)} had other uncommitted changes")
        operation = find_unfinished_operation(store.repository)
        if operation:
            return _note_not_committed(written, f"{operation.title} is in progress")

        commit = commit_files(store.objects, store.head.commit, changed, subject)
        if not commit:
            return _note_not_committed(written, "another commit was made at the same moment")
        reset_index_paths(store.repository, commit, changed.keys())
    return replace(written, commit=commit)


def _read_uncommitted_files(store: Store) -> dict[str, bytes | None]:
    return {path: store.work_tree.read(path) for path in uncommitted_files(store)}


def _note_not_committed(written: Result, reason: str) -> Result:
    return replace(written, notes=[*written.notes, f"The change was written but not committed, because {reason}."])
