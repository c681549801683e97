"""Repair git's own files after an agent has damaged or changed them: locks, the index, HEAD, the config and hooks."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from gitmemory.core.base import clock
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.locks import find_locks
from gitmemory.core.git.writing import rebuild_damaged_index
from gitmemory.core.install.framework import LEGACY_SUFFIX
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.workspace import Workspace, short_branch_name

_HOOKS_USED_BY_RUNS = ("pre-commit", "commit-msg", "prepare-commit-msg", "pre-push", "reference-transaction")
# The git settings, or their prefixes, that decide where files are and where pushes go.
_LOCATION_SETTINGS = ("core.bare", "core.worktree", "core.hookspath", "includeif.", "url.")
# The content of a valid HEAD file: "ref: refs/heads/main", or a commit id.
_VALID_HEAD = re.compile(rb"(?:ref: refs/\S+|[0-9a-f]{40,64})\s*")


def back_up_git_files(workspace: Workspace) -> None:
    """Copy git's config and hooks, so that `restore_git_files` can undo the agent's changes to them."""
    backup_folder = _backup_folder(workspace)
    for name, file in _protected_git_files(workspace).items():
        if file.is_file():
            backup_folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, backup_folder / name)


def restore_git_files(workspace: Workspace, closing: ClosingState, died_at: float | None) -> None:
    """Repair HEAD, and undo the agent's changes to git's config and hooks.

    For a run that died, `died_at` is its time of death. Later changes were made by the owner, and are kept.
    """
    _repair_head_file(workspace, closing)
    backup_folder = _backup_folder(workspace)
    if not backup_folder.exists():
        return

    for name, file in _protected_git_files(workspace).items():
        backup = backup_folder / name
        exists = os.path.lexists(file)
        if _content_and_executable_bit(backup) == _content_and_executable_bit(file):
            continue
        if died_at and exists and clock.change_time(file.lstat()) > died_at:
            continue
        is_project_hook = name == "pre-commit" or name.endswith(LEGACY_SUFFIX)
        if is_project_hook and not backup.exists():
            continue  # the agent is allowed to install the project's own hooks
        if name == "config" and exists and not _is_config_change_harmful(workspace, closing, backup, file):
            continue
        _restore_file(workspace, name, file, backup)


def remove_obstacles(workspace: Workspace) -> None:
    """Remove whatever would keep git from working, or a run record from being written."""
    repository = workspace.repository
    for lock in find_locks(repository):
        if lock.holder_pid:
            workspace.report_problem(
                f"Process {lock.holder_pid} holds git's {lock.file.name}, so the lock file was left alone."
            )
        else:
            lock.file.unlink(missing_ok=True)
            workspace.report_rescue(f"A stale {lock.file.name} was removed.")

    if rebuild_damaged_index(repository):
        workspace.report_rescue("Git's index was damaged, and was rebuilt.")

    for path in (workspace.root.runs_folder, workspace.root.quarantine_folder):
        folder = repository.top / path
        if not os.path.lexists(folder):
            continue
        is_usable = folder.is_dir() and folder.resolve().is_relative_to(repository.top)
        if not is_usable:
            new_name = f"{folder.name}.{workspace.context.run}"
            folder.rename(folder.with_name(new_name))
            workspace.report_rescue(f"{folder.name} was not a folder in this repository, so it was renamed {new_name}.")


def _repair_head_file(workspace: Workspace, closing: ClosingState) -> None:
    head_file = workspace.repository.git_dir / "HEAD"
    if head_file.is_file() and _VALID_HEAD.fullmatch(head_file.read_bytes()):
        return
    home_branch = closing.baseline.home_branch
    content = f"ref: {home_branch}\n" if home_branch else f"{closing.checkpoint.base}\n"
    write_atomically(head_file, os.fsencode(content))
    workspace.report_rescue("Git's HEAD file was damaged, and was written again.")


def _restore_file(workspace: Workspace, name: str, file: Path, backup: Path) -> None:
    """Put the backup, if there is one, in the file's place. Keep the agent's version next to it."""
    description = "Git's config" if name == "config" else f"The {name} hook"
    message = f"{description} was put back as it was before the run."
    if os.path.lexists(file):
        run_version = file.with_name(f"{name}.{workspace.context.run}")
        file.replace(run_version)
        message += f" The run's version is beside it, as {run_version.name}."
    if backup.exists():
        write_atomically(file, backup.read_bytes(), backup.stat().st_mode)
    workspace.report_rescue(message)


def _protected_git_files(workspace: Workspace) -> dict[str, Path]:
    """Return git's config and hook files by name. Hooks inside the work tree are ordinary files, and are left out."""
    repository = workspace.repository
    hooks_dir = repository.hooks_dir
    files = {"config": repository.common_dir / "config"}
    if hooks_dir.is_relative_to(repository.top) and not hooks_dir.is_relative_to(repository.common_dir):
        return files

    for hook in _HOOKS_USED_BY_RUNS:
        for name in (hook, hook + LEGACY_SUFFIX):  # the pre-commit framework moves an existing hook to the second name
            files[name] = hooks_dir / name
    return files


def _content_and_executable_bit(file: Path) -> tuple[bytes, bool] | None:
    if not file.is_file():
        return None
    return file.read_bytes(), os.access(file, os.X_OK)


def _is_config_change_harmful(workspace: Workspace, closing: ClosingState, old_file: Path, new_file: Path) -> bool:
    """Return whether git's config has become unreadable, or redirects files, hooks or pushes.

    Adding a remote or a branch is harmless. Changing an existing remote or hook, or the home branch, is not.
    """
    old_settings = _read_git_config(workspace, old_file)
    new_settings = _read_git_config(workspace, new_file)
    if old_settings is None or new_settings is None:
        return True

    home_name = short_branch_name(closing.baseline.home_branch)
    protected_prefixes = set(_LOCATION_SETTINGS)
    for key, _ in old_settings:
        if key.startswith(("remote.", "hook.", f"branch.{home_name}.")):
            section = key.rpartition(".")[0]  # "remote.origin" for the key "remote.origin.url"
            protected_prefixes.add(f"{section}.")

    changed_keys = {key for key, _ in old_settings.symmetric_difference(new_settings)}
    return any(key.startswith(tuple(protected_prefixes)) for key in changed_keys)


def _read_git_config(workspace: Workspace, file: Path) -> set[tuple[str, str]] | None:
    """Return the (key, value) pairs in a git config file, or None if git cannot read it."""
    listing = workspace.repository.git_or_none("config", "--list", "-z", "--file", str(file))
    if listing is None:
        return None
    settings = set()
    for row in listing.split("\0"):
        key, _, value = row.partition("\n")
        settings.add((key, value))
    return settings


def _backup_folder(workspace: Workspace) -> Path:
    return workspace.state.run_folder / "git"
