"""Check that a memory exists and can be read, before a command answers a question about it.

If the memory was not found or is encrypted, "no results" would be a false answer, so these checks raise an error.
"""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterable, Sequence

from gitmemory.core.base.config import DEFAULT_FILES, NO_CONFIG
from gitmemory.core.base.encryption import describe_locked_file
from gitmemory.core.base.errors import FileError, UsageError
from gitmemory.core.base.globs import base_folder
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO
from gitmemory.core.git.commits import commits_touching
from gitmemory.core.git.snapshots import CommitSnapshot, Snapshot
from gitmemory.core.store.deletions import describe_deleted_memory
from gitmemory.core.store.discovery import find_likely_files
from gitmemory.core.store.next_steps import find_next_steps
from gitmemory.core.store.store import Store


def has_memory(store: Store) -> bool:
    """Return whether a memory file or a note exists."""
    layout = store.layout
    memory_paths = layout.paths(MEMORY) + layout.paths(DATA)
    if any(store.current_snapshot.find_path(path) for path in memory_paths):
        return True
    return bool(layout.note_paths(store.current_snapshot))


def has_any_file(store: Store) -> bool:
    """Return whether a file of any role exists. A charter like CLAUDE.md does not count: any project may have one."""
    if has_memory(store):
        return True
    paths = [file.path for file in store.layout.files if file.role is not CHARTER]
    return any(store.current_snapshot.find_path(path) for path in paths)


def find_likely_memory_files(store: Store) -> list[str]:
    """Return the files that look like an agent's memory but have no role, the most likely first."""
    return [path for path in find_likely_files(store.repository) if not store.layout.role_of(path)]


def require_memory(store: Store) -> None:
    """Raise UsageError if no memory was found, unless there is good reason to believe that it really is empty."""
    if has_memory(store):
        return

    likely_paths = find_likely_memory_files(store)
    is_set_up = store.config.format != NO_CONFIG or has_any_file(store)
    if is_set_up and not likely_paths:
        return
    if not _history_has_memory(store):
        raise UsageError(_describe_missing_memory(store, likely_paths))


def _history_has_memory(store: Store) -> bool:
    tip = store.head.commit
    memory_paths = store.layout.paths(MEMORY)
    if not tip or not memory_paths:
        return False
    return bool(commits_touching(store.repository, ["-1", tip], memory_paths))


def _describe_missing_memory(store: Store, likely_paths: Sequence[str]) -> str:
    """Return an error message that says that no memory was found, and suggests where it may be."""
    memory_path = store.layout.primary_path(MEMORY)
    missing = f"file {memory_path}" if memory_path else "memory file"
    problem = f"there is no {missing}, and no other memory was recognised"

    relative_roots = [store.root.relative_path(root.folder) for root in store.repository.list_roots()]
    subfolders = [folder for folder in relative_roots if folder]
    if subfolders:
        advice = f"`gitmemory -C {shlex.quote(subfolders[0])} blame` reads the first of them"
        return f"{problem} here. Subfolders with a memory: {', '.join(subfolders)}. {advice}"

    deletion = describe_deleted_memory(store)
    if not likely_paths:
        return deletion or f"{problem}; `gitmemory blame FILE` reads any file, and `gitmemory init` starts a memory"
    if deletion:
        problem = f"{deletion}. No other memory was recognised"

    best_folder, best_name = posixpath.split(likely_paths[0])
    if best_name == DEFAULT_FILES[MEMORY.name]:
        quoted_folder = shlex.quote(store.root.relative_path(best_folder))
        read_command = f"gitmemory -C {quoted_folder} blame"
        adopt_command = f"gitmemory init {quoted_folder}"
    else:
        quoted_path = shlex.quote(store.root.relative_path(likely_paths[0]))
        read_command = f"gitmemory blame {quoted_path}"
        adopt_command = f"gitmemory init --memory {quoted_path}"
    advice = f"`{read_command}` reads the first of them, and `{adopt_command}` sets it up as the memory"
    return f"{problem}. Likely files: {', '.join(likely_paths)}. {advice}"


def require_todo_list(store: Store) -> None:
    """Raise UsageError if there is no to-do list. With a config, that is fine: the first item will create the file."""
    path = store.layout.primary_path(TODO)
    if path and store.current_snapshot.find_path(path):
        return
    if store.config.format != NO_CONFIG or find_next_steps(store):
        return

    message = f"there is no file {path}, so no to-do list was read"
    likely_paths = find_likely_files(store.repository, TODO.name)
    if likely_paths:
        quoted_path = shlex.quote(store.root.relative_path(likely_paths[0]))
        message += f". Likely files: {', '.join(likely_paths)}. `gitmemory blame {quoted_path}` reads the first of them"
    raise UsageError(message)


def require_unlocked(store: Store, snapshot: Snapshot, paths: Iterable[str]) -> None:
    """Raise FileError if the last committed version of one of these files cannot be decrypted in this clone."""
    committed = snapshot if isinstance(snapshot, CommitSnapshot) else store.head
    filters = store.objects.filters
    for path in paths:
        if not _may_have_filter(store, posixpath.dirname(path)) or not committed.is_file(path):
            continue
        _mode, blob = committed.entry(path)
        content = committed.read(path) or b""
        if filters.is_locked(path, content) or filters.smudge_fails(blob, path):
            raise FileError(describe_locked_file(path))


def require_readable_history(store: Store, snapshot: Snapshot, path: str | None) -> None:
    """Raise FileError if a file cannot be decrypted. Without a path, check all the memory files and the last note."""
    if path:
        require_unlocked(store, snapshot, [path])
        return

    layout = store.layout_of(snapshot)
    require_unlocked(store, snapshot, layout.paths())
    if any(_may_have_filter(store, base_folder(glob)) for glob in layout.note_globs):
        require_unlocked(store, snapshot, layout.note_paths(snapshot)[-1:])


def _may_have_filter(store: Store, folder: str) -> bool:
    if store.repository.is_bare:  # it has no .gitattributes files on disk to check
        return True
    return store.objects.filters.folder_has_filter(folder)
