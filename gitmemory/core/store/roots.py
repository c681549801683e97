"""The other memories of a repository, and which files are theirs."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.base.names import EVIDENCE, FOLDERS
from gitmemory.core.base.root import Root
from gitmemory.core.store.store import Store


def others_paths(store: Store) -> list[str]:
    """The files of the other roots. A folder, which ends in a slash, stands for all in it.

    A root beside or inside this one has its whole folder. One above it has only its memory, and shares the rest.
    """
    paths: list[str] = []
    for root in store.repository.roots():
        if not root.holds(store.root):
            paths.append(root.path(""))
        elif root != store.root:
            paths += _memory_of(store.with_root(root), store.root)
    return paths


def _memory_of(outer: Store, inner: Root) -> list[str]:
    layout, root = outer.layout_of(outer.head), outer.root
    folders = (root.path(f"{name}/") for name in (*FOLDERS, EVIDENCE))
    paths = [root.config, *layout.paths(), *layout.notes(outer.head), *folders]
    return [path for path in paths if not inner.inner(path) and not inner.path("").startswith(path)]


def is_among(path: str, others: Sequence[str]) -> bool:
    return any(path == other or (other.endswith("/") and path.startswith(other)) for other in others)
