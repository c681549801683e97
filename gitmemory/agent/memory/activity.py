"""Find the commits that wrote to the memory, whether a run of gitmemory's made them or anything else did."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from gitmemory.core.base.globs import escape_for_git, globs_to_pathspecs, widen_to_folders
from gitmemory.core.base.names import MANAGED_FOLDERS
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import Commit, list_commits, read_blob_edits, read_commits
from gitmemory.core.git.repository import ALLOW_WILDCARDS
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

_ID_AND_TIME = regex(r"commit (\w+)\n(\d*)")  # the time is missing if git cannot read it


def find_last_memory_commit(store: Store) -> Commit | None:
    """Return the last commit that changed a memory file or a note."""
    globs = _list_memory_globs(store)
    if not store.head.commit or not globs:
        return None
    arguments = ["--no-merges", "--max-count=1", store.head.commit, "--", *_to_pathspecs(store, globs)]
    return next(iter(list_commits(store.repository, *arguments, env=ALLOW_WILDCARDS)), None)


def list_memory_commits(store: Store, earliest_timestamp: int) -> list[Commit]:
    """Return the commits from this time on that changed a memory file or a note, newest first."""
    globs = _list_memory_globs(store)
    if not store.head.commit or not globs:
        return []

    # Git is many times slower with wildcards, so they get only the commits that changed anything in their folders.
    folders = _to_pathspecs(store, widen_to_folders(globs))
    arguments = ["--no-merges", f"--max-age={earliest_timestamp}", store.head.commit, "--", *folders]
    candidates = list_commits(store.repository, *arguments, messages=False, env=ALLOW_WILDCARDS)
    edits_by_commit = read_blob_edits(store.repository, [commit.id for commit in candidates], globs)
    return [commit for commit in candidates if edits_by_commit.get(commit.id)]


def _to_pathspecs(store: Store, globs: Sequence[str]) -> list[str]:
    exclusions = [f":(exclude,literal){store.root.path(folder)}" for folder in MANAGED_FOLDERS]
    return [*globs_to_pathspecs(globs), *exclusions]


def list_commits_written_since(store: Store, start: datetime) -> list[Commit]:
    """Return the commits whose author date is `start` or later. Git's own `--since` goes by the committer's date."""
    if not store.head.commit:
        return []
    # Most commits are far older, so only their times are read.
    listing = store.repository.git("rev-list", "--format=%at", store.head.commit, "--")
    earliest = start.timestamp()
    commit_ids = [commit_id for commit_id, time in _ID_AND_TIME.findall(listing) if not time or int(time) >= earliest]
    commits = read_commits(store.repository, commit_ids)
    return [commit for commit in commits if datetime.fromisoformat(commit.date) >= start]


def list_changed_memory_paths(store: Store, commit: Commit) -> list[str]:
    """Return the memory files and notes that a commit changed."""
    edits_by_commit = read_blob_edits(store.repository, [commit.id], _list_memory_globs(store))
    return sorted(edits_by_commit.get(commit.id, ()))


def _list_memory_globs(store: Store) -> list[str]:
    layout = store.layout
    paths = layout.paths(MEMORY) + layout.paths(DATA)
    return [*map(escape_for_git, paths), *layout.memory_globs, *layout.note_globs]
