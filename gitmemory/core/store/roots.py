"""Find the files that belong to the other memories in a repository.

A repository can contain several memories. The root of each is the folder that contains its config.
"""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.base.names import EVIDENCE_FOLDER, MANAGED_FOLDERS
from gitmemory.core.base.root import Root
from gitmemory.core.store.store import Store


def list_other_memory_paths(store: Store) -> list[str]:
    """Return the paths that belong to other memories. A path that ends in a slash means everything in that folder.

    A memory beside or inside this one owns its whole folder. A memory above this one owns only its memory files, and
    the rest of its folder is shared.
    """
    paths: list[str] = []
    for root in store.repository.list_roots():
        if root == store.root:
            continue
        if root.contains(store.root):
            paths += _paths_of_outer_memory(store.with_root(root), store.root)
        else:
            paths.append(f"{root.folder}/")
    return paths


def _paths_of_outer_memory(outer_store: Store, inner_root: Root) -> list[str]:
    """Return the files and folders of an outer memory, except those that overlap with the inner memory's folder."""
    outer_root = outer_store.root
    layout = outer_store.layout_of(outer_store.head)
    managed_folders = [outer_root.path(f"{name}/") for name in (*MANAGED_FOLDERS, EVIDENCE_FOLDER)]
    paths = [outer_root.config_path, *layout.paths(), *layout.note_paths(outer_store.head), *managed_folders]

    inner_folder = f"{inner_root.folder}/"
    return [path for path in paths if not path.startswith(inner_folder) and not inner_folder.startswith(path)]


def is_under_any(path: str, files_and_folders: Sequence[str]) -> bool:
    """Return whether a path is one of these files, or is inside one of these folders. Folders end in a slash."""
    for candidate in files_and_folders:
        is_folder = candidate.endswith("/")
        if path == candidate or (is_folder and path.startswith(candidate)):
            return True
    return False
