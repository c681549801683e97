"""Refusing to answer from a history that is encrypted, where the answer would be "nothing" or "new today"."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from gitmemory.core.base.encryption import why_locked
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.globs import fixed_folder
from gitmemory.core.git.snapshots import Committed, Snapshot
from gitmemory.core.store.store import Store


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
