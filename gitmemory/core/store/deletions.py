"""Find the commit that deleted a memory, so that a command can report it instead of only finding nothing."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from gitmemory.core.base.layouts import LAYOUTS, MEMORY_FOLDER_NAMES
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import Commit, list_commits
from gitmemory.core.git.repository import ALLOW_WILDCARDS
from gitmemory.core.store.store import Store

_MAX_EXAMINED_COMMITS = 10


def describe_deleted_file(store: Store, path: str) -> str:
    """Return a message that says which commit deleted a missing file, and how to read it. Return "" if none did."""
    if store.head.is_file(path):
        restore_command = f"git restore --source=HEAD {shlex.quote(store.root.relative_path(path))}"
        return f"{path} was deleted, but that is not committed. `{restore_command}` brings it back"

    commits = _list_deleting_commits(store, [f":(literal){path}"])
    return _describe_deletion(store, commits[0], path) if commits else ""


def describe_deleted_memory(store: Store) -> str:
    """Return a message that says which commit deleted the memory, in any layout. Return "" if none did.

    Call this only if there is no memory now.
    """
    committed_layout = store.layout_of(store.head)
    for path in (*committed_layout.paths(MEMORY), *committed_layout.paths(DATA)):
        if store.head.is_file(path):
            return describe_deleted_file(store, path)

    for commit in _list_deleting_commits(store, list(_memory_pathspecs(store))):
        before = store.snapshot_at(commit.parents[0])
        after = store.snapshot_at(commit.id)
        layout = store.layout_of(before)
        for path in (*layout.paths(MEMORY), *layout.paths(DATA)):
            if before.is_file(path) and not after.is_file(path):
                return _describe_deletion(store, commit, path)
    return ""


def _memory_pathspecs(store: Store) -> Iterator[str]:
    """Yield git pathspecs that cover the memory files of this config and of every known layout."""
    for path in store.layout.paths(MEMORY):
        yield f":(literal){path}"

    globs = [*store.layout.memory_globs]
    globs += [store.root.path(f"**/*{name}/**/*.md") for name in MEMORY_FOLDER_NAMES]
    for tool in LAYOUTS:
        globs += [store.root.path(pattern) for pattern in tool.memory if not pattern.startswith("*")]
    for glob in dict.fromkeys(globs):
        yield f":(glob,icase){glob}"


def _list_deleting_commits(store: Store, pathspecs: Sequence[str]) -> list[Commit]:
    """Return the last few commits that deleted a file which matches one of the pathspecs, newest first."""
    if not store.head.commit:
        return []
    options = ("--format=%H", "--diff-filter=D", "--no-patch", "--no-renames", "--no-follow", "--no-show-signature")
    arguments = (*options, f"-{_MAX_EXAMINED_COMMITS}", store.head.commit, "--", *pathspecs)
    commit_ids = store.repository.git("log", *arguments, env=ALLOW_WILDCARDS).split()
    if not commit_ids:
        return []
    return list_commits(store.repository, "--no-walk=unsorted", *commit_ids, "--", messages=False)


def _describe_deletion(store: Store, commit: Commit, path: str) -> str:
    origin = f"in {commit.id[:8]} on {commit.date[:10]} by {commit.author}"
    new_path = store.root.relative_path(_find_new_path(store, commit, path))
    if new_path and store.current_snapshot.is_file(store.root.path(new_path)):
        return f"{path} was moved to {new_path} {origin}. `gitmemory blame {shlex.quote(new_path)}` reads it"

    read_command = f"gitmemory blame {commit.parents[0][:8]} -- {shlex.quote(store.root.relative_path(path))}"
    return f"{path} was deleted {origin}. `{read_command}` shows its last version"


def _find_new_path(store: Store, commit: Commit, path: str) -> str:
    """Return the path to which a commit moved a file, or "" if it did not move it."""
    options = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=R")
    fields = store.repository.git("diff-tree", *options, commit.parents[0], commit.id).split("\0")
    new_path_by_old = dict(zip(fields[1::3], fields[2::3], strict=True))  # each move is a status and two paths
    return new_path_by_old.get(path, "")
