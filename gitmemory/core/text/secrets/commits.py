"""Recognise commit ids, which look like keys but are not secrets.

Text is scanned in many places that have no repository at hand, and they must all give the same answer. So each
repository registers itself here when it is opened.
"""

from __future__ import annotations

from pathlib import Path
from typing import Protocol
from weakref import WeakSet

from gitmemory.core.text.patterns import regex


class CommitSource(Protocol):
    common_dir: Path

    def has_commit(self, commit_id: str) -> bool: ...


_COMMIT_ID = regex(r"[0-9a-f]{7,64}")  # "3f9c2ab"
_open_repositories: WeakSet[CommitSource] = WeakSet()


def recognise_commits_of(repository: CommitSource) -> None:
    """Stop treating this repository's commit ids as secrets, for as long as the repository object exists."""
    _open_repositories.add(repository)


def is_commit(value: str) -> bool:
    """Return whether the value is the full or abbreviated id of a commit in an open repository."""
    if not _COMMIT_ID.fullmatch(value):
        return False
    # One repository is often open several times. Ask it only once, because each look-up starts a git process.
    by_git_dir = {repository.common_dir: repository for repository in list(_open_repositories)}
    return any(repository.has_commit(value) for repository in by_git_dir.values())
