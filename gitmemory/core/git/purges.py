"""The commits by which an owner says that history was rewritten on purpose, to delete text for good."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from gitmemory.core.base.names import PURGE_TRAILER
from gitmemory.core.git.commits import Commit, commits
from gitmemory.core.git.repository import Repository
from gitmemory.core.text.trailers import trailers

_TIP_AND_REASON = re.compile(r"([0-9a-f]{40}|[0-9a-f]{64})\s+\S")
_COMMIT_ID = re.compile(r"\b[0-9a-f]{7,64}\b")


class Purge(NamedTuple):
    commit: Commit
    old_tip: str  # of the branch that it replaced


def purges_in(repository: Repository, *selection: str) -> list[Purge]:
    """Return the purges among the selected commits, newest first. An agent's are left out; no signature is checked."""
    purges = []
    for commit in commits(repository, "--regexp-ignore-case", f"--grep=^{PURGE_TRAILER}", *selection, "--"):
        if commit.made_by.is_agent:
            continue
        for value in trailers(commit.message, PURGE_TRAILER):
            if found := _TIP_AND_REASON.match(value):
                purges.append(Purge(commit, found[1]))
    return purges


def replaced_by(repository: Repository, purge: Purge, candidates: Sequence[Commit]) -> list[Commit]:
    """Return those of these commits that belong to the history which a purge replaced.

    The old tip may be gone, so a commit is also recognised by its rewritten copy.
    """
    kept = commits(repository, purge.commit.id, "--")
    copies = set(map(_fingerprint, kept))
    old = {commit.id for commit in candidates if _fingerprint(commit) in copies}
    if repository.find(purge.old_tip):
        old.update(repository.git("rev-list", purge.old_tip, "--").split())
    old.difference_update(commit.id for commit in kept)
    return [commit for commit in candidates if commit.id in old]


def _fingerprint(commit: Commit) -> Hashable:
    """Return what a filter leaves as it is. A rebase or a cherry-pick changes the committer's time."""
    return commit.author, commit.date, commit.committed, _COMMIT_ID.sub("", commit.message)
