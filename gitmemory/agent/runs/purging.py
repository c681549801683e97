"""Clean up a clone after a purge.

In a purge, the owner rewrites the history to remove some text, such as a secret. The caches, file copies and refs that
gitmemory keeps in the git folder may still contain that text, so this module deletes them.
"""

from __future__ import annotations

import shutil
from collections.abc import Collection
from pathlib import Path

from gitmemory.agent.runs.journal import load_journal
from gitmemory.core.base.names import PURGE_TRAILER
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.refs import list_refs, move_ref
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store

_REF_FOLDERS = ("rescued", "replaced", "before", "agreed")  # under refs/gitmemory/
_STATE_FOLDERS = ("unmasked", "settings")  # in each work tree's state folder
_STATE_FILE_PATTERNS = ("troubles.json", "checks.json", "events/*.json")  # in each memory's state folder


def clear_after_new_purge(store: Store, run: str = "") -> bool:
    """Clean up if the history of HEAD has a purge that this clone has not handled yet. Return whether it had one."""
    handled_tips = _read_handled_tips(store.repository)
    old_tips = set()
    for trailer in load_journal(store)[PURGE_TRAILER]:
        old_tip = trailer.value.split()[0]  # a purge is identified by the branch's tip before the rewrite
        if old_tip not in handled_tips and store.is_owner_commit(trailer.commit, trailer.run):
            old_tips.add(old_tip)

    if old_tips:
        clear_for_purge(store.repository, old_tips, run)
    return bool(old_tips)


def clear_for_purge(repository: Repository, old_tips: Collection[str], run: str = "") -> None:
    """Delete gitmemory's caches, file copies and refs, and record the purges of `old_tips` as handled.

    `run` is the run in progress, if any. It keeps its events, and the ref that marks where it started.
    """
    shutil.rmtree(repository.common_dir / "gitmemory" / "cache", ignore_errors=True)
    if repository.is_bare:
        return  # a server has only the caches, and its hook is not allowed to move refs

    for git_dir in (repository.common_dir, *repository.common_dir.glob("worktrees/*")):
        _clear_state_folder(git_dir / "gitmemory" / "state", run)

    for folder in _REF_FOLDERS:
        for ref in list_refs(repository, f"refs/gitmemory/{folder}"):
            if ref != f"refs/gitmemory/before/{run}":
                move_ref(repository, ref, new="")  # this deletes the ref

    handled_tips = sorted({*_read_handled_tips(repository), *old_tips})
    write_atomically(_get_handled_tips_file(repository), "\n".join(handled_tips).encode())


def _clear_state_folder(state_folder: Path, run: str) -> None:
    for name in _STATE_FOLDERS:
        shutil.rmtree(state_folder / name, ignore_errors=True)

    files: list[Path] = []
    for memory_folder in (state_folder, *state_folder.glob("roots/*")):
        for pattern in _STATE_FILE_PATTERNS:
            files += memory_folder.glob(pattern)

    for file in files:
        is_of_current_run = run and file.stem.endswith(run)
        if not is_of_current_run:
            file.unlink(missing_ok=True)


def _read_handled_tips(repository: Repository) -> list[str]:
    file = _get_handled_tips_file(repository)
    return file.read_text("utf-8").split() if file.exists() else []


def _get_handled_tips_file(repository: Repository) -> Path:
    return repository.state_dir / "purges"
