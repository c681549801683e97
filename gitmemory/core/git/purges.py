"""Find purges.

A purge is a commit by which the owner declares that history was rewritten on purpose, to delete some text for good.
Its message has the trailer `Memory-Purge: OLD_TIP REASON`.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from gitmemory.core.base.names import PURGE_TRAILER
from gitmemory.core.git.commits import Commit, list_commits
from gitmemory.core.git.repository import Repository
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.trailers import read_trailer_values

# Matches a full commit id (SHA-1 or SHA-256) followed by a reason: "9fceb02d...e3c1 removed an address".
_OLD_TIP_AND_REASON = regex(r"([0-9a-f]{40}|[0-9a-f]{64})\s+\S")
# Matches a full or abbreviated commit id, such as "9fceb02".
_COMMIT_ID = regex(r"\b[0-9a-f]{7,64}\b")


class Purge(NamedTuple):
    commit: Commit  # the commit that declares the purge
    old_tip: str  # the tip of the branch before it was rewritten


def find_purges(repository: Repository, *revisions: str) -> list[Purge]:
    """Return the purges in `git rev-list REVISIONS`, newest first.

    Purges made by an agent are ignored. Signatures are not checked.
    """
    purges = []
    for commit in list_commits(repository, "--regexp-ignore-case", f"--grep=^{PURGE_TRAILER}", *revisions, "--"):
        if commit.made_by.is_agent:
            continue
        for value in read_trailer_values(commit.message, PURGE_TRAILER):
            match = _OLD_TIP_AND_REASON.match(value)
            if match:
                purges.append(Purge(commit, old_tip=match[1]))
    return purges


def find_purged_commits(repository: Repository, purge: Purge, candidates: Sequence[Commit]) -> list[Commit]:
    """Return the candidates that belong to the old history, which the purge replaced."""
    new_history = list_commits(repository, purge.commit.id, "--")

    # The old tip may no longer exist, so also recognise an old commit by its rewritten copy in the new history.
    new_fingerprints = {_fingerprint(commit) for commit in new_history}
    old_ids = {commit.id for commit in candidates if _fingerprint(commit) in new_fingerprints}
    if repository.find_commit(purge.old_tip):
        old_ids.update(repository.git("rev-list", purge.old_tip, "--").split())

    # Commits from before the first rewritten one are in both histories.
    old_ids -= {commit.id for commit in new_history}
    return [commit for commit in candidates if commit.id in old_ids]


def _fingerprint(commit: Commit) -> Hashable:
    """Return the parts of a commit that a tool such as git-filter-repo leaves unchanged.

    The commit time is included because a rebase or a cherry-pick changes it, so their copies do not match.
    """
    message_without_ids = _COMMIT_ID.sub("", commit.message)
    return commit.author, commit.date, commit.commit_time, message_without_ids
