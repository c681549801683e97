"""Commit Claude Code's auto memory to the git history that the plugin keeps for it.

The history is a git folder outside the memory's folder. The plugin never changes Claude Code's files, and never pushes.
"""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gitmemory.core.base.claude_home import HISTORIES_FOLDER
from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.base.names import CONFIG_PATH, DECLARATION_PREFIX, SESSION_TRAILER
from gitmemory.core.git.commits import Commit, format_commit_message, list_commits
from gitmemory.core.git.disk import write_atomically, write_lock
from gitmemory.core.git.locks import find_locks
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.refs import move_ref
from gitmemory.core.git.repository import WITHOUT_HOOKS, Repository
from gitmemory.core.git.trees import ABSENT, Blob, Trees
from gitmemory.core.git.writing import commit_tree
from gitmemory.core.text.secrets.masking import redact_file
from gitmemory.core.text.trailers import read_trailer_values
from gitmemory.integrations.plugin.folder import (
    STATE_FILE,
    AutoMemory,
    is_in_default_location,
    read_git_file,
)

# gitmemory's config for the history. It is committed, but a sparse checkout keeps it out of Claude Code's folder.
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
_GIT_CONFIG = """[core]
bare = false
logAllRefUpdates = true
sparseCheckout = true
sparseCheckoutCone = false
autocrlf = false
[gc]
reflogExpire = never
reflogExpireUnreachable = never
"""
_INITIAL_GIT_FILES = {
    "HEAD": "ref: refs/heads/main\n",
    "config": _GIT_CONFIG,
    "info/sparse-checkout": f"/*\n!/{CONFIG_PATH}\n",
}


@contextmanager
def open_history(memory: AutoMemory) -> Iterator[Repository]:
    """Open a memory's history, creating it if necessary. It is locked meanwhile, so other sessions wait."""
    if not memory.history.is_dir():
        _create_history(memory)
    _write_git_file(memory)
    memory.enter()
    repository = Repository()
    with write_lock(repository):
        yield repository


def commit_changes(repository: Repository, memory: AutoMemory, session: str = "", only_path: str = "") -> None:
    """Commit all the files that have changed, or just `only_path`. `session` is the session that changed them."""
    fingerprints = memory.read_fingerprints()
    head = repository.head() or ""
    paths = memory.list_changed_paths(fingerprints)
    if only_path:
        paths = [path for path in paths if path == only_path]

    objects = Objects(repository)
    trees = Trees(objects)
    changed_blobs = {}
    for path in paths:
        blob = _store_masked_file(trees, memory.folder / path) if path in fingerprints else ABSENT
        if blob != trees.blob_at(head, path):
            changed_blobs[path] = blob
    if changed_blobs:
        _commit_blobs(repository, trees, head, changed_blobs, session)
    objects.close()

    committed_fingerprints = memory.load_state().get("stamps", {})
    for path in paths:
        if path in fingerprints:
            committed_fingerprints[path] = fingerprints[path]
        else:
            committed_fingerprints.pop(path, None)
    update_state(memory, stamps=committed_fingerprints, head=repository.head())


def update_state(memory: AutoMemory, **fields: object) -> None:
    """Set some keys of the plugin's saved state, and keep the others."""
    state = memory.load_state() | fields
    write_atomically(memory.history / STATE_FILE, json.dumps(state).encode())


def is_linked_to_history(memory: AutoMemory) -> bool:
    """Return whether the memory's folder has a .git file that lets git find the history."""
    return _find_linked_history(memory) == memory.history


def _store_masked_file(trees: Trees, file: Path) -> Blob:
    """Store a file as a git blob. Secrets are masked, because the history keeps everything forever."""
    try:
        content = file.read_bytes()
    except FileNotFoundError:
        return ABSENT
    return trees.write_blob(redact_file(content))


def _commit_blobs(repository: Repository, trees: Trees, head: str, blobs: dict[str, Blob], session: str) -> None:
    if not head:
        blobs = blobs | {CONFIG_PATH: trees.write_blob(_CONFIG)}
    tree = trees.with_files(head, blobs)

    parents: Sequence[str] = [head]
    if session and head:
        # Keep each session to a single commit where possible, by amending its last one.
        last_commit = list_commits(repository, "-1", head, "--")[0]
        is_same_session = read_trailer_values(last_commit.message, SESSION_TRAILER) == [session]
        if is_same_session and _can_amend_without_loss(trees, last_commit, blobs):
            parents = last_commit.parents

    if session:
        subject = f"Claude Code session {session}"
        message = format_commit_message(subject, {SESSION_TRAILER: session})
        author_name = subject
    else:
        subject = "Changed outside a session" if head else "The auto memory as it was found"
        message = subject
        author_name = "an unknown writer"

    commit = commit_tree(repository, tree, parents, message, author={"GIT_AUTHOR_NAME": author_name})
    _move_head(repository, commit, head, subject)


def _can_amend_without_loss(trees: Trees, commit: Commit, new_blobs: Mapping[str, Blob]) -> bool:
    """Return whether every line of a commit would still be in the history if it were amended with these files."""
    parent = commit.parents[0] if commit.parents else ""
    for path, new_blob in new_blobs.items():
        committed_lines = _read_lines(trees, trees.blob_at(commit.id, path))
        surviving_lines = _read_lines(trees, trees.blob_at(parent, path)) | _read_lines(trees, new_blob)
        if not committed_lines.issubset(surviving_lines):
            return False
    return True


def _read_lines(trees: Trees, blob: Blob) -> set[str]:
    """Return a file's lines, except gitmemory's own comment. Each new version of that comment includes the old one."""
    text = trees.read(blob).decode(errors="surrogateescape")
    return {line for line in text.splitlines() if not line.startswith(DECLARATION_PREFIX)}


def _move_head(repository: Repository, commit: str, old_head: str, reflog_message: str) -> None:
    _remove_stale_locks(repository)
    repository.git(*WITHOUT_HOOKS, "read-tree", commit)
    repository.run_git(*WITHOUT_HOOKS, "update-index", "--skip-worktree", "--", CONFIG_PATH)
    if not move_ref(repository, "HEAD", commit, old_head, reflog_message):
        raise RepositoryError("someone else has just committed to the auto memory; the next hook tries again")


def _remove_stale_locks(repository: Repository) -> None:
    """Delete git's lock files that no process holds. A hook can be killed at any moment, and leave them behind."""
    git_dir = repository.git_dir
    if any(git_dir.glob("*.lock")) or any(git_dir.glob("refs/heads/*.lock")):
        for lock in find_locks(repository):
            if not lock.holder_pid:
                lock.file.unlink(missing_ok=True)


def _create_history(memory: AutoMemory) -> None:
    """Create the history's git folder. It is built in a temporary folder, so that nobody sees it half made."""
    memory.history.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=memory.history.parent, prefix=".") as temporary_folder:
        git_dir = Path(temporary_folder, "new")
        git_dir.mkdir(mode=0o700)  # only the user may read it

        # If the memory's folder was moved or copied here, its .git file still points to its old history.
        old_history = _find_linked_history(memory)
        if old_history and old_history.is_dir():
            shutil.copytree(old_history, git_dir, dirs_exist_ok=True)

        for name in ("objects", "refs", "info"):
            (git_dir / name).mkdir(exist_ok=True)
        for name, text in _INITIAL_GIT_FILES.items():
            (git_dir / name).write_text(text, "utf-8")

        with suppress(OSError):  # another session created it first
            git_dir.rename(memory.history)


def _find_linked_history(memory: AutoMemory) -> Path | None:
    """Return the git folder that the memory's .git file points to, if that is one of the plugin's histories."""
    try:
        git_dir = read_git_file(memory.folder)
    except OSError:
        return None
    return git_dir if git_dir.parent.name == HISTORIES_FOLDER else None


def _write_git_file(memory: AutoMemory) -> None:
    """Point a .git file in the memory's folder to the history, unless that would disturb the user's own repository."""
    memory.folder.mkdir(parents=True, exist_ok=True)
    linked_history = _find_linked_history(memory)
    if linked_history == memory.history:
        return

    git_file = memory.folder / ".git"
    if not linked_history and (os.path.lexists(git_file) or _is_tracked_by_outer_repository(memory.folder)):
        return
    git_file.write_bytes(b"gitdir: " + os.fsencode(memory.history) + b"\n")


def _is_tracked_by_outer_repository(folder: Path) -> bool:
    """Return whether an enclosing repository is meant to track a folder. A .git file would make it a submodule."""
    try:
        outer = Repository(folder)
    except RepositoryError:
        return False

    if is_in_default_location(folder):
        # A home folder is often a repository that leaves nearly everything untracked, so look for tracked files.
        projects_folder = folder.parent.parent
        return bool(outer.git_or_none("ls-files", "--", str(projects_folder)))
    return not outer.is_ignored(f"{folder.relative_to(outer.top).as_posix()}/MEMORY.md")
