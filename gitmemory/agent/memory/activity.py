"""Find the commits that wrote to the memory, whether a run of gitmemory's made them or anything else did."""

from __future__ import annotations

from datetime import datetime

from gitmemory.core.base.globs import escape_for_git, globs_to_pathspecs
from gitmemory.core.base.names import MANAGED_FOLDERS
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import Commit, list_commits, read_blob_edits, read_commits
from gitmemory.core.git.repository import ALLOW_WILDCARDS
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

_ID_AND_TIME = regex(r"commit (\w+)\n(\d*)")  # the time is missing if git cannot read it


def list_memory_commits(store: Store, limit_option: str) -> list[Commit]:
    """Return the commits that changed a memory file or a note, newest first.

    `limit_option` is an option of `git rev-list`, such as "--max-count=1".
    """
    globs = _list_memory_globs(store)
    if not store.head.commit or not globs:
        return []

    exclusions = [f":(exclude,literal){store.root.path(folder)}" for folder in MANAGED_FOLDERS]
    arguments = ["--no-merges", limit_option, store.head.commit, "--", *globs_to_pathspecs(globs), *exclusions]
    return list_commits(store.repository, *arguments, env=ALLOW_WILDCARDS)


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
