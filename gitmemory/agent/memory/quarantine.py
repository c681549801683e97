"""The `quarantine` command: move a suspect file to a folder where the agent is not shown it. Nothing is deleted."""

from __future__ import annotations

import os
import stat
from pathlib import Path

from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.disk import truncate_file_name, write_lock
from gitmemory.core.store.store import Store

_EXECUTE_BITS = stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH


def quarantine(store: Store, path: str) -> str:
    """Move a file or folder into the quarantine folder, make it non-executable, and return its new path."""
    repository_root = store.repository.top
    source = repository_root / path
    if not os.path.lexists(source):
        raise UsageError(f"there is no file {path}")
    if _is_protected(store, path):
        raise UsageError(
            f"{path} cannot be quarantined: it is a memory file, the config, a part of .git, or already in quarantine"
        )

    with write_lock(store.repository):
        target = unused_quarantine_path(store, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
    _clear_execute_bits(target)
    return target.relative_to(repository_root).as_posix()


def unused_quarantine_path(store: Store, path: str) -> Path:
    """Return an unused path in the quarantine folder for this file, adding ".2", ".3" and so on if necessary."""
    relative_path = store.root.relative_path(path) or path
    folder = store.work_tree.disk_path(f"{store.root.quarantine_folder}/{relative_path}/..")
    preferred = folder / truncate_file_name(Path(path).name)

    candidate = preferred
    number = 2
    while os.path.lexists(candidate):
        candidate = preferred.with_name(f"{preferred.name}.{number}")
        number += 1
    return candidate


def _is_protected(store: Store, path: str) -> bool:
    """Return whether the path is or contains something that must stay, or is inside .git or the quarantine folder."""
    if path.startswith((".git/", f"{store.root.quarantine_folder}/")):
        return True

    repository_root = store.repository.top
    essential_paths = [*store.layout.paths(), store.root.config_path, ".git", store.root.quarantine_folder]
    return any((repository_root / essential).is_relative_to(repository_root / path) for essential in essential_paths)


def _clear_execute_bits(target: Path) -> None:
    paths = [target]
    if target.is_dir() and not target.is_symlink():
        paths += target.rglob("*")

    for path in paths:
        if path.is_file() and not path.is_symlink():
            path.chmod(path.stat().st_mode & ~_EXECUTE_BITS)
