"""Replace an unreadable config or memory file with its last valid version, so that a run can start.

If the broken version is committed, it is moved to the quarantine folder. If it is an uncommitted edit by the owner,
the edit is shelved: it is taken off the disk for the duration of the run, and put back afterwards.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace

from gitmemory.core.base.errors import ConfigError, FileError, NewerFormatError
from gitmemory.core.base.names import CHARTER_TRAILER
from gitmemory.core.check.unreadable import find_unreadable_files, replace_unreadable_files
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.store.preconditions import require_unlocked
from gitmemory.core.store.store import Store, read_config
from gitmemory.core.text.words import format_paths
from gitmemory.runner.merging import free_quarantine_path
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.moves import Move, advance_branch, apply_move
from gitmemory.runner.workspace import Workspace


def replace_broken_committed_files(workspace: Workspace) -> None:
    """Commit the last valid version of each file that is unreadable in HEAD, and quarantine the broken version."""
    store = workspace.open_store()
    trees = workspace.trees
    head = store.head.commit or ""
    _require_known_format(store.head)
    if not head:
        return
    read_errors = find_unreadable_files(store, store.head)
    if not read_errors:
        return
    require_unlocked(store, store.head, read_errors)  # a file that is still encrypted is not broken

    last_valid = replace_unreadable_files(store, store.head)
    quarantine_paths = {
        path: free_quarantine_path(workspace, head, f"{workspace.context.run}/{path}") for path in read_errors
    }
    files = {}
    for path, quarantine_path in quarantine_paths.items():
        files[path] = trees.write_blob(last_valid.read(path) or b"", path)
        # Copy the bytes as git stores them, since the filter that encrypts the file may not cover the quarantine.
        broken_text = os.fsdecode(store.head.read_stored(path) or b"")
        files[quarantine_path] = trees.write_blob(os.fsencode(workspace.gate.mask(broken_text)))

    trailers = {}
    if workspace.root.config_path in read_errors:
        trailers[CHARTER_TRAILER] = "a file that could not be read is back at its last sound version"
    commit = workspace.create_commit(
        trees.with_files(head, files), [head], f"Set aside {format_paths(read_errors)}", trailers
    )
    with write_lock(workspace.repository):
        has_moved = advance_branch(workspace, head, commit, "set a broken file aside")
    if not has_moved:
        return

    for path, error in read_errors.items():
        workspace.report_rescue(
            f"{path} is back at its last valid version, because {error}. "
            f"The broken version is in {quarantine_paths[path]}."
        )


def require_startable(
    workspace: Workspace, closing: ClosingState, store: Store, read_errors: Mapping[str, str]
) -> None:
    """Raise if a file is broken and shelving the owner's edits would not fix it.

    That happens if the file has no valid version at all, or is too large to shelve.
    """
    _require_known_format(store.current_snapshot)
    for path, error in read_errors.items():
        if path in closing.owner_edited_paths(workspace.trees):
            continue
        if path == workspace.root.config_path:
            raise ConfigError(error)
        raise FileError(error)


def shelve_broken_edits(workspace: Workspace, closing: ClosingState, read_errors: Mapping[str, str]) -> None:
    """Take the owner's uncommitted edits to unreadable files off the disk, until the run's work is committed."""
    checkpoint = closing.checkpoint
    broken_paths = list(read_errors)
    committed_files = workspace.trees.blobs_at(checkpoint.base, broken_paths)
    move = Move(
        home_branch=closing.baseline.home_branch,
        old_commit=checkpoint.base,
        new_commit=checkpoint.base,
        old_disk_tree=checkpoint.owner_tree,
        new_disk_tree=workspace.trees.with_files(checkpoint.owner_tree, committed_files),
        staged_tree=checkpoint.staged_tree,
        reflog_message="lift",
        closing_json=replace(closing, shelved_paths=broken_paths).as_json(),
    )
    if not apply_move(workspace, move):
        return

    closing.shelved_paths = broken_paths
    for path, error in read_errors.items():
        workspace.report_rescue(
            f"This run uses the committed {path}, because {error}. The owner's version comes back when the run ends."
        )


def _require_known_format(snapshot: Snapshot) -> None:
    """Raise if the config is for a later release. Such a config is not broken, and must not be replaced."""
    try:
        read_config(snapshot)
    except NewerFormatError:
        raise
    except ConfigError:
        return
