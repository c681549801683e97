"""Committing an auto memory. No file of the client's is ever changed, and nothing is pushed."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.base.names import CONFIG_PATH, DECLARATION_OPENING, SESSION_TRAILER
from gitmemory.core.git.commits import Commit, commits, with_trailers
from gitmemory.core.git.disk import write_lock, write_whole
from gitmemory.core.git.locks import locks_in
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.refs import move_ref
from gitmemory.core.git.repository import WITHOUT_HOOKS, Repository
from gitmemory.core.git.trees import ABSENT, Blob, Trees
from gitmemory.core.git.writing import commit_tree
from gitmemory.core.text.secrets.masking import redact_file
from gitmemory.core.text.trailers import trailers
from gitmemory.integrations.plugin.folder import HISTORIES, AutoMemory, is_in_usual_place, named_git_dir

# This is committed, but a sparse checkout keeps it out of the client's folder.
_CONFIG = b"""# The history of Claude Code's auto memory. The gitmemory plugin keeps it.
format = 2
strict = false

[files]
memory = ["MEMORY.md", "**/*.md"]
charter = false
directives = false
ledger = false
todo = false
notes = false
"""
_GIT_FILES = {
    "HEAD": "ref: refs/heads/main\n",
    "config": "[core]\nbare = false\nlogAllRefUpdates = true\nsparseCheckout = true\nsparseCheckoutCone = false\n"
    "autocrlf = false\n[gc]\nreflogExpire = never\nreflogExpireUnreachable = never\n",
    "info/sparse-checkout": f"/*\n!/{CONFIG_PATH}\n",
}


@contextmanager
def opened(memory: AutoMemory) -> Iterator[Repository]:
    """Its history, which is begun if there is none. Other client sessions wait."""
    if not memory.history.is_dir():
        _begin(memory)
    _point_to_history(memory)
    memory.enter()
    repository = Repository()
    with write_lock(repository):
        yield repository


def keep(repository: Repository, memory: AutoMemory, session: str = "", edited: str = "") -> None:
    """Commit what has changed or, given the file that the session has just `edited`, that alone."""
    stamps, head = memory.stamps(), repository.head() or ""
    paths = [path for path in memory.changed(stamps) if edited in ("", path)]
    objects = Objects(repository)
    trees, last = Trees(objects), commits(repository, "-1", head, "--")[0] if head else None
    files = {path: _stored(trees, memory.folder / path) if path in stamps else ABSENT for path in paths}
    if files := {path: blob for path, blob in files.items() if blob != trees.blob(head, path)}:
        tree = trees.edited(head, files | ({} if head else {CONFIG_PATH: trees.stored(_CONFIG)}))
        is_own = last and session and trailers(last.message, SESSION_TRAILER) == [session]
        parents = last.parents if last and is_own and _loses_nothing(trees, last, files) else [head]
        if session:
            name = f"Claude Code session {session}"
            message, author = with_trailers(name, {SESSION_TRAILER: session}), {"GIT_AUTHOR_NAME": name}
        else:
            name = "Changed outside a session" if head else "The auto memory as it was found"
            message, author = name, {"GIT_AUTHOR_NAME": "an unknown writer"}
        _move_head(repository, commit_tree(repository, tree, parents, message, author=author), head, name)
    objects.close()
    known = memory.state().get("stamps", {}) | {path: stamps.get(path) for path in paths}
    note(memory, stamps={path: stamp for path, stamp in known.items() if stamp}, head=repository.head())


def note(memory: AutoMemory, **fields: object) -> None:
    write_whole(memory.history / "plugin.json", json.dumps(memory.state() | fields).encode())


def is_pointed_to(memory: AutoMemory) -> bool:
    """Whether git finds the history from the folder."""
    return _pointed_at(memory) == memory.history


def _stored(trees: Trees, place: Path) -> Blob:
    """A history keeps for ever, so it gets no secret."""
    try:
        data = place.read_bytes()
    except FileNotFoundError:
        return ABSENT
    return trees.stored(redact_file(data))


def _loses_nothing(trees: Trees, last: Commit, files: Mapping[str, Blob]) -> bool:
    """Return whether a session's commit can be made again with these files, and every line stays in the history."""

    def lines(blob: Blob) -> set[str]:
        """Leave our own comment out, since each new one repeats its statements."""
        text = trees.read(blob).decode(errors="surrogateescape")
        return {line for line in text.splitlines() if not line.startswith(DECLARATION_OPENING)}

    parent = "".join(last.parents[:1])
    return all(
        lines(trees.blob(last.id, path)) <= lines(trees.blob(parent, path)) | lines(blob)
        for path, blob in files.items()
    )


def _move_head(repository: Repository, commit: str, head: str, why: str) -> None:
    """A hook may be killed at any moment, and leave git's locks behind."""
    if any(repository.git_dir.glob("*.lock")) or any(repository.git_dir.glob("refs/heads/*.lock")):
        for lock in locks_in(repository):
            if not lock.holder:
                lock.place.unlink(missing_ok=True)
    repository.git(*WITHOUT_HOOKS, "read-tree", commit)
    repository.attempt(*WITHOUT_HOOKS, "update-index", "--skip-worktree", "--", CONFIG_PATH)
    if not move_ref(repository, "HEAD", commit, head, why):
        raise RepositoryError("someone else has just committed to the auto memory; the next hook tries again")


def _begin(memory: AutoMemory) -> None:
    """It comes into place whole, and only its owner can read it. A folder that was moved brings its history along."""
    memory.history.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=memory.history.parent, prefix=".") as scratch:
        (fresh := Path(scratch, "new")).mkdir(0o700)
        if (former := _pointed_at(memory)) and former.is_dir():
            shutil.copytree(former, fresh, dirs_exist_ok=True)
        for folder in ("objects", "refs", "info"):
            (fresh / folder).mkdir(exist_ok=True)
        for name, text in _GIT_FILES.items():
            (fresh / name).write_text(text, "utf-8")
        with suppress(OSError):  # another session was quicker
            fresh.rename(memory.history)


def _pointed_at(memory: AutoMemory) -> Path | None:
    """The history that the folder's .git file names, if that is one of the plugin's."""
    with suppress(OSError):
        place = named_git_dir(memory.folder)
        return place if place.parent.name == HISTORIES else None
    return None


def _point_to_history(memory: AutoMemory) -> None:
    pointer = memory.folder / ".git"
    memory.folder.mkdir(parents=True, exist_ok=True)
    if is_pointed_to(memory):
        return
    if _pointed_at(memory) or not (os.path.lexists(pointer) or _is_claimed(memory.folder)):
        pointer.write_bytes(b"gitdir: " + os.fsencode(memory.history) + b"\n")


def _is_claimed(folder: Path) -> bool:
    """Whether a repository around the folder is there to keep it. A .git file would turn it into a submodule."""
    try:
        outer = Repository(folder)
    except RepositoryError:
        return False
    if is_in_usual_place(folder):  # a home folder is often a repository that leaves nearly everything untracked
        return bool(outer.maybe("ls-files", "--", str(folder.parent.parent)))
    return not outer.ignores(f"{folder.relative_to(outer.top).as_posix()}/MEMORY.md")
