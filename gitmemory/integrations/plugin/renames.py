"""Find the auto memory that a project left behind when its folder was moved or renamed.

Claude Code names a project's auto memory after the project's path, so a moved project starts with an empty one. To
recognize the project at its new path, the plugin saves a small record about it next to the memory's history.
"""

from __future__ import annotations

import json
import os
import shlex
from pathlib import Path
from typing import Any

from gitmemory.core.base.claude_home import HISTORIES_FOLDER, get_claude_home
from gitmemory.core.base.errors import RepositoryError
from gitmemory.integrations.plugin.folder import (
    AutoMemory,
    derive_project_name,
    find_main_folder,
    get_default_folder,
    read_json_object,
)

_RECORD_FILE = "project.json"
_MAX_RECORDED_NAMES = 20


def remember_project(memory: AutoMemory, project: Path, may_refresh: bool) -> None:
    """Save the record of which project a memory belongs to.

    With `may_refresh`, also update a record that has no commit, in case the project has gained its first one since.
    """
    folder = find_main_folder(project)
    if not memory.history.is_dir() or memory != _get_default_memory(folder):
        return

    old_record = read_json_object(memory.history / _RECORD_FILE)
    is_path_recorded = old_record.get("path") == str(folder)
    should_refresh = may_refresh and not old_record.get("commit")
    if is_path_recorded and not should_refresh:
        return

    record = {
        "path": str(folder),
        "commit": _find_commit(folder, "HEAD"),
        "inode": folder.stat().st_ino,
        "names": _list_visible_names(folder)[:_MAX_RECORDED_NAMES],
    }
    if record != old_record:
        from gitmemory.core.git.disk import write_atomically

        write_atomically(memory.history / _RECORD_FILE, json.dumps(record).encode())


def describe_moved_memory(memory: AutoMemory, project: Path) -> str:
    """If a project has no memory yet but left one at an old path, return advice on how to copy it. Else return ""."""
    folder = find_main_folder(project)
    if memory != _get_default_memory(folder) or memory.history.is_dir() or memory.read_fingerprints():
        return ""

    old_folder = _find_old_folder(folder)
    if not old_folder:
        return ""

    source = shlex.quote(f"{_get_default_memory(old_folder).folder}/.")
    target = shlex.quote(str(memory.folder))
    return (
        f"This project seems to have moved from {old_folder}, and its auto memory was left behind. "
        f"To copy it here, with its history: `mkdir -p {target} && cp -Rn {source} {target}`"
    )


def _find_old_folder(folder: Path) -> Path | None:
    """Return the path that a project had before it moved, if it left a memory with some files there."""
    record_files = (get_claude_home() / HISTORIES_FOLDER).glob(f"*/{_RECORD_FILE}")
    for record_file in sorted(record_files, key=os.path.getmtime, reverse=True):
        record = read_json_object(record_file)
        old_folder = Path(record.get("path", folder))
        if old_folder.exists():
            continue
        if _get_default_memory(old_folder).read_fingerprints() and _is_same_project(record, folder):
            return old_folder
    return None


def _get_default_memory(project_folder: Path) -> AutoMemory:
    return AutoMemory(get_default_folder(derive_project_name(project_folder)).resolve())


def _is_same_project(record: dict[str, Any], folder: Path) -> bool:
    if record.get("commit"):
        return _find_commit(folder, record["commit"]) is not None

    # A move keeps the folder's inode. But inodes are reused, so require a familiar file name too.
    has_recorded_name = not set(record.get("names", [])).isdisjoint(_list_visible_names(folder))
    return record.get("inode") == folder.stat().st_ino and has_recorded_name


def _list_visible_names(folder: Path) -> list[str]:
    return sorted(child.name for child in folder.iterdir() if not child.name.startswith("."))


def _find_commit(folder: Path, revision: str) -> str | None:
    if not (folder / ".git").exists():
        return None

    from gitmemory.core.git.repository import Repository

    try:
        return Repository(folder).find_commit(revision)
    except RepositoryError:
        return None
