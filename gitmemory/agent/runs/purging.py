"""After the owner's purge, deleting all that we keep in the git folder which may contain the purged text."""

from __future__ import annotations

import shutil
from collections.abc import Collection
from pathlib import Path

from gitmemory.agent.runs.journal import journal
from gitmemory.core.base.names import PURGE_TRAILER
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.refs import move_ref, refs_under
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store

_REFS = ("rescued", "replaced", "before", "agreed")  # under refs/gitmemory/
_FOLDERS = ("unmasked", "settings")  # in a work tree's state
_FILES = ("troubles.json", "checks.json", "events/*.json")  # in a root's state


def clear_after_new_purge(store: Store, run: str = "") -> bool:
    """Clear the clone if HEAD has a purge that it was not yet cleared for, and return whether it did."""
    known = _cleared_for(store.repository)
    old_tips = set()
    for line in journal(store)[PURGE_TRAILER]:
        old_tip = line.value.split()[0]
        if old_tip not in known and store.is_owners(line.commit, line.run):
            old_tips.add(old_tip)
    if old_tips:
        clear_for_purge(store.repository, old_tips, run)
    return bool(old_tips)


def clear_for_purge(repository: Repository, old_tips: Collection[str], run: str = "") -> None:
    """Delete the caches, the copies of files and our refs. The open `run` keeps its pin and its events."""
    shutil.rmtree(repository.common_dir / "gitmemory" / "cache", ignore_errors=True)
    if repository.is_bare:  # a server has nothing else, and its hook may not move refs
        return
    for git_dir in (repository.common_dir, *repository.common_dir.glob("worktrees/*")):
        _clear_state(git_dir / "gitmemory" / "state", run)
    for name in _REFS:
        for ref in refs_under(repository, f"refs/gitmemory/{name}"):
            if ref != f"refs/gitmemory/before/{run}":
                move_ref(repository, ref, "")
    write_whole(_marker(repository), "\n".join(sorted({*_cleared_for(repository), *old_tips})).encode())


def _clear_state(state: Path, run: str) -> None:
    for name in _FOLDERS:
        shutil.rmtree(state / name, ignore_errors=True)
    for folder in (state, *state.glob("roots/*")):
        for pattern in _FILES:
            for place in list(folder.glob(pattern)):
                if not (run and place.stem.endswith(run)):
                    place.unlink(missing_ok=True)


def _cleared_for(repository: Repository) -> list[str]:
    marker = _marker(repository)
    return marker.read_text("utf-8").split() if marker.exists() else []


def _marker(repository: Repository) -> Path:
    return repository.state_dir / "purges"
