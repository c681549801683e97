"""Handle the run's files that the gate (the check before publishing) refuses.

In the files that gitmemory manages, such as memory files and run records, a secret is masked. Any other refused file
is "held back": it stays on the disk unchanged, and is left out of the commit.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from gitmemory.agent.runs.held import NESTED_REPOSITORY, UNREADABLE_FILE, HeldFile, save_held_files
from gitmemory.core.base.names import is_evidence
from gitmemory.core.git.content import read_filter_names
from gitmemory.core.git.disk import truncate_file_name, write_atomically
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_paths
from gitmemory.runner.conversation import is_conversation_file
from gitmemory.runner.reconcile.closing_state import ClosingState, find_run_edits, save_closing_state
from gitmemory.runner.workspace import Workspace


def mask_or_hold_files(
    workspace: Workspace, closing: ClosingState, paths: Sequence[str], is_final: bool = False
) -> Sequence[str]:
    """Mask the secrets in the managed files that the run edited, and hold back any file that the gate still refuses.

    `paths` are the run's edits, as `find_run_edits` lists them. Return those that are left to commit afterwards.
    Memory files are held back only in the final pass, because until then their last valid version may be restored.
    """
    store = workspace.open_store()
    layout = store.layout_of(store.head)
    has_masked = False

    managed_paths = [path for path in paths if _is_managed(layout, path)]
    if workspace.gate.scans_for_secrets(store.head):
        filtered_paths = read_filter_names(workspace.repository, managed_paths)
        for path in managed_paths:
            if path not in filtered_paths:  # a git filter may encrypt the file
                has_masked |= _mask_file(workspace, store, path)

    paths_to_check = [path for path in paths if is_final or path not in layout.paths()]
    objections = workspace.gate.check_files_on_disk(paths_to_check, store.head)
    hold_back(workspace, closing, objections)
    if has_masked or objections:  # a masked file may now be the same as the committed one
        return find_run_edits(workspace, closing)
    return paths


def hold_back(workspace: Workspace, closing: ClosingState, reasons_by_path: Mapping[str, str]) -> None:
    """Leave these files out of the run's commit."""
    if reasons_by_path:
        closing.held_back.update(reasons_by_path)
        save_closing_state(workspace.state, closing)


def report_held_files(workspace: Workspace, closing: ClosingState, uncommitted: Sequence[str]) -> list[HeldFile]:
    """Report and return the held files. Also save the list, for `status` to show and the next run to check again."""
    reasons_by_path = closing.held_back | _find_uncommittable_paths(workspace, closing, uncommitted)
    held_files = [HeldFile(path, reason) for path, reason in sorted(reasons_by_path.items())]
    save_held_files(workspace.repository, workspace.context.run, held_files, workspace.now)

    paths_by_reason: dict[str, list[str]] = {}
    for file in held_files:
        paths_by_reason.setdefault(file.why, []).append(file.path)

    outcome = "is lost with this clone" if workspace.is_throwaway else "stays on the disk as it is"
    for reason, paths in paths_by_reason.items():
        prefix = "each of " if len(paths) > 1 else ""
        workspace.report_unsaved(
            f"{prefix}{format_paths(paths)} {reason}, so it was held back from the run's commit. The file {outcome}."
        )
    return held_files


def _find_uncommittable_paths(
    workspace: Workspace, closing: ClosingState, uncommitted: Sequence[str]
) -> dict[str, str]:
    """Return the reason for each of the run's paths that git cannot commit."""
    reasons_by_path = {}
    for path in uncommitted:
        if closing.is_left_alone(path):
            continue
        file = workspace.repository.top / path
        if path.endswith("/"):
            reasons_by_path[path] = NESTED_REPOSITORY
        elif file.is_file() and not file.is_symlink() and not os.access(file, os.R_OK):
            reasons_by_path[path] = UNREADABLE_FILE
    return reasons_by_path


def _mask_file(workspace: Workspace, store: Store, path: str) -> bool:
    """Mask the new secrets in a text file, and return whether it had any.

    The original is kept in the git folder, where it cannot be committed.
    """
    if not store.work_tree.is_file(path):
        return False
    content = store.work_tree.read(path)
    if not content or b"\0" in content:
        return False
    if len(content) < (workspace.repository.top / path).stat().st_size:
        return False  # the file is too large to be read in full

    text = os.fsdecode(content)
    committed_text = os.fsdecode(store.head.read(path) or b"")
    masked_text = workspace.gate.mask(text, known=committed_text)
    if masked_text == text:
        return False

    backup = workspace.state.folder / "unmasked" / workspace.context.run / path
    backup = backup.with_name(truncate_file_name(backup.name))
    if not backup.exists():
        write_atomically(backup, content, mode=0o600)
    write_atomically(store.work_tree.disk_path(path), os.fsencode(masked_text))

    location = workspace.relative_to_git_dir(backup)
    workspace.report_rescue(f"A secret in {path} was masked. The original is in the git folder, under {location}.")
    return True


def _is_managed(layout: Layout, path: str) -> bool:
    """Return whether the path is a memory file, a run record, stored evidence or a conversation."""
    if layout.role_of(path) or layout.root.is_run_record(path):
        return True
    path_in_memory_folder = layout.root.relative_path(path)
    return is_evidence(path_in_memory_folder) or is_conversation_file(path_in_memory_folder)
