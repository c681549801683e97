"""Keeping the files that git holds no copy of from `git clean`: ignored ones, very large ones, and those held back.

Each gets a second name in the git folder, a hard link, which takes no room and outlives the deletion of the first.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from gitmemory.agent.runs.held import held_here
from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.names import SESSION
from gitmemory.core.text.words import named
from gitmemory.runner.reconcile.baseline import LARGEST_KEPT, Baseline
from gitmemory.runner.reconcile.reflogs import git_commands
from gitmemory.runner.workspace import Workspace

_LARGEST_FOLDER = 1_000  # files; a larger one is nearly always installed or built, and linking it would slow each run
_MOST_FILES = 20_000


def link_uncopied(workspace: Workspace, baseline: Baseline) -> None:
    root, links = workspace.repository.top, _links(workspace)
    held = [file.path for file in held_here(workspace.repository).files]
    entries = sorted({*baseline.private, *held}, key=lambda path: ("__pycache__" in path, path.endswith("/"), path))
    for place in islice((each for entry in entries for each in _files_of(root / entry)), _MOST_FILES):
        link = links / place.relative_to(root)
        with suppress(OSError):  # its loss is still told
            link.parent.mkdir(parents=True, exist_ok=True)
            _link(place, link)


def put_back_cleaned(workspace: Workspace, baseline: Baseline) -> None:
    """Put back the files that a git command swept away. A file that the agent deletes by name stays deleted."""
    root, links, commands = workspace.repository.top, _links(workspace), git_commands(workspace)
    held = [path for path in held_here(workspace.repository).paths_then if (links / path).is_file()]
    back = _undo_reset(workspace, held) if commands & {"reset", "stash"} else []
    if "clean" in commands or _is_swept_unseen(workspace, baseline):
        for link in list(_files_under(links)):
            place = root / link.relative_to(links)
            if not os.path.lexists(place) and os.path.realpath(place.parent) == str(place.parent):
                with suppress(OSError):
                    place.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(link, place)
                    back.append(place.relative_to(root).as_posix())
        if lost := [path for path in baseline.private if not os.path.lexists(root / path)]:
            workspace.tell(EventKind.TROUBLE, f"`git clean` removed {named(lost)}, of which no copy was kept.")
    if back:
        workspace.rescued(f"Git took {named(sorted(back))} off the disk. No commit holds that, so it was put back.")


def _is_swept_unseen(workspace: Workspace, baseline: Baseline) -> bool:
    """A session's commands may leave no trace. If every such file is gone, that is taken for a `git clean`."""
    repository = workspace.repository
    is_session = (repository.git_dir / SESSION).exists()
    return is_session and not any(os.path.lexists(repository.top / path) for path in baseline.private)


def _undo_reset(workspace: Workspace, held: Sequence[str]) -> list[str]:
    """A tracked file that was held back is then as it was committed."""
    store, back = workspace.open_store(), []
    for path in held:
        if store.head.is_file(path) and store.work_tree.read(path) == store.head.read(path):
            shutil.move(_links(workspace) / path, workspace.repository.top / path)
            back.append(path)
    return back


def _files_of(entry: Path) -> list[Path]:
    if entry.is_symlink() or not entry.is_dir():
        return [entry]
    files = list(islice(_files_under(entry), _LARGEST_FOLDER + 1))
    return files if len(files) <= _LARGEST_FOLDER else []


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in files)
        yield from filter(Path.is_symlink, (Path(parent, name) for name in folders))


def _link(place: Path, link: Path) -> None:
    if place.lstat().st_dev == link.parent.stat().st_dev:
        os.link(place, link, follow_symlinks=False)
    elif place.lstat().st_size <= LARGEST_KEPT:  # a linked worktree's git folder may be on another disk
        shutil.copy2(place, link, follow_symlinks=False)


def _links(workspace: Workspace) -> Path:
    return workspace.state.run_folder / "uncopied"
