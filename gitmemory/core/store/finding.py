"""Refusing to answer from a memory that was not found or is encrypted, where "nothing" would be a false answer."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterable, Sequence

from gitmemory.core.base.config import DEFAULT_FILES, NO_CONFIG
from gitmemory.core.base.encryption import why_locked
from gitmemory.core.base.errors import FileError, UsageError
from gitmemory.core.base.globs import fixed_folder
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO
from gitmemory.core.git.commits import touching
from gitmemory.core.git.snapshots import Committed, Snapshot
from gitmemory.core.store.elsewhere import likely_files
from gitmemory.core.store.store import Store


def has_memory(store: Store) -> bool:
    """Whether a memory file or a note is there."""
    layout = store.layout
    return any(map(store.current.spelled, [*layout.paths(MEMORY), *layout.paths(DATA)])) or bool(
        layout.notes(store.current)
    )


def has_any_file(store: Store) -> bool:
    """A charter alone is what any project may have."""
    others = (home.path for home in store.layout.homes if home.role is not CHARTER)
    return has_memory(store) or any(map(store.current.spelled, others))


def likely_memory(store: Store) -> list[str]:
    return [path for path in likely_files(store.repository) if not store.layout.role_of(path)]


def require_memory(store: Store) -> None:
    """An empty answer would be a false one. A memory that was adopted, or that the history holds, may well be empty."""
    if has_memory(store):
        return
    likely, tip = likely_memory(store), store.head.commit
    is_known = store.config.format != NO_CONFIG or has_any_file(store)
    if not likely and is_known:
        return
    if not (tip and store.layout.paths(MEMORY) and touching(store.repository, ["-1", tip], store.layout.paths(MEMORY))):
        raise UsageError(not_found(store, likely))


def not_found(store: Store, likely: Sequence[str]) -> str:
    opening = f"there is no file {store.layout.primary(MEMORY) or 'of memory'}, and no other memory was recognised"
    if inner := [*filter(None, (store.root.inner(root.folder) for root in store.repository.roots()))]:
        place = shlex.quote(inner[0])
        return f"{opening} here. Memories below: {', '.join(inner)}. `gitmemory -C {place} blame` reads the first"
    if not likely:
        return f"{opening}; `gitmemory blame FILE` reads any file, and `gitmemory init` starts one"
    folder, name = posixpath.split(likely[0])
    if name == DEFAULT_FILES[MEMORY.name]:
        place = shlex.quote(store.root.inner(folder))
        read, adopt = f"-C {place} blame", f"init {place}"
    else:
        file = shlex.quote(store.root.inner(likely[0]))
        read, adopt = f"blame {file}", f"init --memory {file}"
    advice = f"`gitmemory {read}` reads the first, and `gitmemory {adopt}` adopts it"
    return f"{opening}. Likely files: {', '.join(likely)}. {advice}"


def require_list(store: Store) -> None:
    """Beside an adopted memory, the list may yet be waiting for its first item."""
    path = store.layout.primary(TODO)
    if (path and store.current.spelled(path)) or store.config.format != NO_CONFIG:
        return
    message = f"there is no file {path}, so no to-do list was read"
    if likely := likely_files(store.repository, TODO.name):
        file = shlex.quote(store.root.inner(likely[0]))
        message += f". Likely files: {', '.join(likely)}. `gitmemory blame {file}` reads the first"
    raise UsageError(message)


def require_unlocked(store: Store, snapshot: Snapshot, paths: Iterable[str]) -> None:
    """Raise FileError if one of these files cannot be read as it was last committed."""
    tip = snapshot if isinstance(snapshot, Committed) else store.head
    filters = store.objects.filters
    for path in paths:
        if not (_may_be_filtered(store, posixpath.dirname(path)) and tip.is_file(path)):
            continue
        _, blob = tip.entry(path)
        if filters.is_locked(path, tip.read(path) or b"") or filters.fails_on(blob, path):
            raise FileError(why_locked(path))


def require_history(store: Store, snapshot: Snapshot, path: str | None) -> None:
    """Raise FileError if this file is locked or, with no path, if any memory file or the last note is."""
    if path:
        require_unlocked(store, snapshot, [path])
        return
    layout = store.layout_of(snapshot)
    require_unlocked(store, snapshot, layout.paths())
    if any(_may_be_filtered(store, fixed_folder(glob)) for glob in layout.note_globs):
        require_unlocked(store, snapshot, layout.notes(snapshot)[-1:])


def _may_be_filtered(store: Store, folder: str) -> bool:
    """A bare repository has no attributes on the disk to go by."""
    return store.repository.is_bare or store.objects.filters.are_named_for(folder)
