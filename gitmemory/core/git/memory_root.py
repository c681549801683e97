"""Choose the memory that a command works on, from the folder in which the command was started.

A repository can contain several memories. The root of a memory is the folder that contains its config and its files.
"""

from __future__ import annotations

import os
from pathlib import Path

from gitmemory.core.base.author import author_in_environment
from gitmemory.core.base.layouts import tool_folders
from gitmemory.core.base.names import CONFIG_PATH, STANDARD_PATHS
from gitmemory.core.base.root import TOP_ROOT, Root

_DEFAULT_MEMORY_FILE = STANDARD_PATHS["memory"][0]


def find_memory_root(start_folder: Path, top: Path) -> Root:
    """Return the root of the memory that a command started in `start_folder` should use. `top` is the work tree."""
    root_folder = _nearest_memory_folder(start_folder, top)
    nearest_root = TOP_ROOT if root_folder == top else Root(root_folder.relative_to(top).as_posix())

    # During a run, the agent keeps the run's memory even if it changes to a folder further up.
    run_root = Root(author_in_environment().root)
    if nearest_root.contains(run_root) and (top / run_root.folder).is_dir():
        return run_root
    return nearest_root


def _nearest_memory_folder(start_folder: Path, top: Path) -> Path:
    """Search upwards for a folder with a config or, if there is none, with a MEMORY.md. Fall back to `top`."""
    folders = [folder for folder in (start_folder, *start_folder.parents) if folder.is_relative_to(top)]
    for folder in folders:
        if os.path.lexists(folder / CONFIG_PATH):
            return folder

    if (top / _DEFAULT_MEMORY_FILE).exists():
        return top
    for folder in folders:
        # A folder such as memory/ is part of the layout above it, and not a memory of its own.
        if (folder / _DEFAULT_MEMORY_FILE).exists() and folder.name not in tool_folders():
            return folder
    return top
