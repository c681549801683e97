"""Setting a file aside. It is moved, never deleted, and no brief or search reads it."""

from __future__ import annotations

import itertools
import os
from pathlib import Path

from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.disk import shortened, write_lock
from gitmemory.core.store.store import Store


def quarantine(store: Store, path: str) -> str:
    """Returns where it now is."""
    root = store.repository.top
    source = root / path
    needed = [root / each for each in (*store.layout.paths(), store.root.config, ".git", store.root.quarantine)]
    if not os.path.lexists(source):
        raise UsageError(f"there is no file {path}")
    if any(place.is_relative_to(source) for place in needed) or path.startswith((".git/", f"{store.root.quarantine}/")):
        raise UsageError(f"{path} cannot be quarantined: it is a memory file, the config, git's own, or there already")
    with write_lock(store.repository):
        target = free_place(store, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
    for each in [target, *(target.rglob("*") if target.is_dir() and not target.is_symlink() else ())]:
        if each.is_file() and not each.is_symlink():
            each.chmod(each.stat().st_mode & ~0o111)
    return target.relative_to(root).as_posix()


def free_place(store: Store, path: str) -> Path:
    """A place in the quarantine that overwrites nothing."""
    first = store.work_tree.place(f"{store.root.quarantine}/{store.root.inner(path) or path}/..") / shortened(
        Path(path).name
    )
    places = itertools.chain([first], (first.with_name(f"{first.name}.{number}") for number in itertools.count(2)))
    return next(place for place in places if not os.path.lexists(place))
