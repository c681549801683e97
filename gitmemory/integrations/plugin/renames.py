"""Finding the auto memory that a project left behind. The client names it after the path, so a rename loses it."""

from __future__ import annotations

import json
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitmemory.core.base.errors import RepositoryError
from gitmemory.integrations.plugin.folder import (
    HISTORIES,
    AutoMemory,
    clients_home,
    main_folder,
    project_name,
    table_in,
    usual_folder,
)

_RECORD = "project.json"  # in a history: its project's path, and how to know that project under another
_MOST_NAMES = 20


def remember_project(memory: AutoMemory, project: Path, may_refresh: bool) -> None:
    """Record whose memory this is. With `may_refresh`, also note a first commit that was made since."""
    folder = main_folder(project)
    if not memory.history.is_dir() or memory != _named_after(folder):
        return
    known = table_in(memory.history / _RECORD)
    if known.get("path") == str(folder) and (known.get("commit") or not may_refresh):
        return
    record = {
        "path": str(folder),
        "commit": _find_commit(folder, "HEAD"),
        "inode": folder.stat().st_ino,
        "names": _visible_names(folder)[:_MOST_NAMES],
    }
    if record != known:
        from gitmemory.core.git.disk import write_whole

        write_whole(memory.history / _RECORD, json.dumps(record).encode())


def left_behind(memory: AutoMemory, project: Path) -> str:
    """Return where this project's memory was left and how to bring it here, or "" if none was or it has a new one."""
    folder = main_folder(project)
    if memory != _named_after(folder) or memory.history.is_dir() or memory.stamps():
        return ""
    records = (clients_home() / HISTORIES).glob(f"*/{_RECORD}")
    for record in map(table_in, sorted(records, key=os.path.getmtime, reverse=True)):
        former = Path(record.get("path", folder))
        if former.exists() or not _named_after(former).stamps() or not _is_same_project(record, folder):
            continue
        source = shlex.quote(f"{_named_after(former).folder}/.")
        target = shlex.quote(str(memory.folder))
        return (
            f"This project seems to have moved from {former}, and its auto memory was left behind. "
            f"To bring that here, with its history: `mkdir -p {target} && cp -Rn {source} {target}`"
        )
    return ""


def _named_after(folder: Path) -> AutoMemory:
    return AutoMemory(usual_folder(project_name(folder)).resolve())


def _is_same_project(record: dict[str, Any], folder: Path) -> bool:
    """Go by a commit or, with none, by the folder's inode and a name in it, since inodes are used again."""
    if record.get("commit"):
        return _find_commit(folder, record["commit"]) is not None
    has_a_known_name = not set(record.get("names", [])).isdisjoint(_visible_names(folder))
    return record.get("inode") == folder.stat().st_ino and has_a_known_name


def _visible_names(folder: Path) -> list[str]:
    return sorted(place.name for place in folder.iterdir() if not place.name.startswith("."))


def _find_commit(folder: Path, revision: str) -> str | None:
    if not (folder / ".git").exists():
        return None
    from gitmemory.core.git.repository import Repository

    with suppress(RepositoryError):
        return Repository(folder).find(revision)
    return None
