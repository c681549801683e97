"""Protect the files that git has no copy of from `git clean`.

These are the "private" files, which are ignored or very large, and the files that an earlier run held back from its
commit. Before the agent starts, each gets a hard link in the git folder. A hard link takes no space, and survives the
deletion of the original.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from gitmemory.agent.runs.held import load_held_files
from gitmemory.core.base.names import SESSION_FILE
from gitmemory.core.text.words import format_paths
from gitmemory.runner.reconcile.baseline import MAX_COPY_BYTES, Baseline
from gitmemory.runner.reconcile.reflogs import read_traced_git_commands
from gitmemory.runner.workspace import Workspace

# A folder with more files is nearly always installed or built, and linking it would slow down every run.
_MAX_FILES_PER_FOLDER = 1_000
_MAX_FILES = 20_000


def back_up_private_files(workspace: Workspace, baseline: Baseline) -> None:
    repository_root = workspace.repository.top
    backup_folder = _backup_folder(workspace)
    held_back_paths = [file.path for file in load_held_files(workspace.repository).files]
    paths = sorted({*baseline.private_paths, *held_back_paths}, key=_backup_priority)

    for file in islice(_expand_folders(repository_root, paths), _MAX_FILES):
        backup = backup_folder / file.relative_to(repository_root)
        with suppress(OSError):  # if a file without a backup is lost, that is still reported
            backup.parent.mkdir(parents=True, exist_ok=True)
            _link_or_copy(file, backup)


def restore_private_files(workspace: Workspace, baseline: Baseline) -> None:
    """Restore the files that `git clean`, `git reset` or `git stash` wiped. A file deleted by name stays deleted."""
    git_commands = read_traced_git_commands(workspace)
    backup_folder = _backup_folder(workspace)
    held_back_paths = [
        path for path in load_held_files(workspace.repository).all_paths if (backup_folder / path).is_file()
    ]

    restored_paths = []
    if "reset" in git_commands or "stash" in git_commands:
        restored_paths += _restore_reset_files(workspace, held_back_paths)

    if "clean" in git_commands or _looks_like_untraced_clean(workspace, baseline):
        restored_paths += _restore_deleted_files(workspace)
        lost_paths = [path for path in baseline.private_paths if not os.path.lexists(workspace.repository.top / path)]
        if lost_paths:
            workspace.report_problem(f"`git clean` removed {format_paths(lost_paths)}, of which no copy was kept.")

    if restored_paths:
        workspace.report_rescue(
            f"A git command wiped {format_paths(restored_paths)}, which is not in any commit, so it was put back."
        )


def _backup_priority(path: str) -> tuple[bool, bool, str]:
    """Sort single files first, then folders, and Python's caches last, in case not all of them can be backed up."""
    is_cache = "__pycache__" in path
    is_folder = path.endswith("/")
    return is_cache, is_folder, path


def _looks_like_untraced_clean(workspace: Workspace, baseline: Baseline) -> bool:
    """Return whether all private files are gone after a session, whose git commands may not have been traced."""
    repository = workspace.repository
    is_session = (repository.git_dir / SESSION_FILE).exists()
    return is_session and not any(os.path.lexists(repository.top / path) for path in baseline.private_paths)


def _restore_reset_files(workspace: Workspace, held_back_paths: Sequence[str]) -> list[str]:
    """Restore each held-back file that has been reset to its committed version, and return their paths."""
    store = workspace.open_store()
    restored_paths = []
    for path in held_back_paths:
        if store.head.is_file(path) and store.work_tree.read(path) == store.head.read(path):
            shutil.move(_backup_folder(workspace) / path, workspace.repository.top / path)
            restored_paths.append(path)
    return restored_paths


def _restore_deleted_files(workspace: Workspace) -> list[str]:
    """Restore each backed-up file that is missing from the work tree, and return their paths."""
    backup_folder = _backup_folder(workspace)
    restored_paths = []
    for backup in list(_walk_files(backup_folder)):
        path = backup.relative_to(backup_folder)
        file = workspace.repository.top / path
        is_behind_symlink = os.path.realpath(file.parent) != str(file.parent)
        if os.path.lexists(file) or is_behind_symlink:
            continue
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(backup, file)
            restored_paths.append(path.as_posix())
    return restored_paths


def _expand_folders(repository_root: Path, paths: Iterable[str]) -> Iterator[Path]:
    """Yield each of these files, and the files in each of these folders. Skip a folder that has too many."""
    for path in paths:
        file_or_folder = repository_root / path
        if file_or_folder.is_symlink() or not file_or_folder.is_dir():
            yield file_or_folder
            continue
        files = list(islice(_walk_files(file_or_folder), _MAX_FILES_PER_FOLDER + 1))
        if len(files) <= _MAX_FILES_PER_FOLDER:
            yield from files


def _walk_files(folder: Path) -> Iterator[Path]:
    """Yield every file and symlink under a folder, without following symlinks."""
    for parent, folder_names, file_names in os.walk(folder):
        for name in file_names:
            yield Path(parent, name)
        for name in folder_names:
            subfolder = Path(parent, name)
            if subfolder.is_symlink():
                yield subfolder


def _link_or_copy(file: Path, backup: Path) -> None:
    """Make a hard link. If the git folder is on another disk, as it can be for a linked work tree, make a copy."""
    if file.lstat().st_dev == backup.parent.stat().st_dev:
        os.link(file, backup, follow_symlinks=False)
    elif file.lstat().st_size <= MAX_COPY_BYTES:
        shutil.copy2(file, backup, follow_symlinks=False)


def _backup_folder(workspace: Workspace) -> Path:
    return workspace.state.run_folder / "uncopied"
