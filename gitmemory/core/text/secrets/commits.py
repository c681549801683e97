"""The commits of the repositories that this process has open. A commit's id looks like a key, and is none.

Text is scanned in many places that know no repository, and all must give one answer. So a repository adds itself here.
"""

from __future__ import annotations

from pathlib import Path
from typing import Protocol
from weakref import WeakSet

from gitmemory.core.text.patterns import regex


class CommitSource(Protocol):
    common_dir: Path

    def has_commit(self, commit_id: str) -> bool: ...


_COMMIT_ID = regex(r"[0-9a-f]{7,64}")
_open_repositories: WeakSet[CommitSource] = WeakSet()


def recognise_commits_of(repository: CommitSource) -> None:
    """Take no commit of this repository for a secret, for as long as the object lives."""
    _open_repositories.add(repository)


def is_commit(value: str) -> bool:
    """Return whether the value is the whole or shortened id of a commit in an open repository."""
    if not _COMMIT_ID.fullmatch(value):
        return False
    # A program opens one repository many times, and each question starts a git.
    distinct = {repository.common_dir: repository for repository in list(_open_repositories)}
    return any(repository.has_commit(value) for repository in distinct.values())
