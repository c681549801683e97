"""Find waivers. A waiver is a trailer, `Memory-Waive: <commit> <reason>`, that excuses an earlier commit's errors.

It must give a reason. If the config lists owner keys, the commit that has the trailer must be signed with one of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitmemory.core.base.names import WAIVE_TRAILER
from gitmemory.core.git.commits import Commit, list_commits
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import read_trailer_values

_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")  # full or abbreviated, such as "3f9c2ab"


class Waiver(NamedTuple):
    commit: str  # the id of the commit that has the trailer
    signature_problem: str = ""  # why its signature cannot be verified here; if set, the waiver excuses nothing


def find_waivers(store: Store, history: Sequence[Commit]) -> dict[str, Waiver]:
    """Return the waivers in these commits, keyed by the id of the waived commit."""
    waivers = {}
    for commit in history:
        for waived_id in _find_waived_ids(store, commit):
            keys = _find_required_keys(store, commit, waived_id)
            if not keys:
                waivers[waived_id] = Waiver(commit.id)
                continue

            signature = store.check_signature(commit, keys)
            if signature.is_by_owner:
                waivers[waived_id] = Waiver(commit.id)
            elif signature.verification_error:
                waivers.setdefault(waived_id, Waiver(commit.id, signature.verification_error))
    return waivers


def commits_waived_by_owner(store: Store, history: Sequence[Commit]) -> set[str]:
    """Return the ids of the commits that the owner waives in `history`. An agent's waivers are ignored."""
    owner_commits = [commit for commit in history if not commit.made_by.is_agent]
    waivers = find_waivers(store, owner_commits)
    return {waived_id for waived_id, waiver in waivers.items() if not waiver.signature_problem}


def _find_waived_ids(store: Store, commit: Commit) -> Iterator[str]:
    """Yield the full id of each ancestor that a well-formed waiver in the commit's message names."""
    for value in read_trailer_values(commit.message, WAIVE_TRAILER):
        name, *reason = value.split()
        if not reason or not commit.parents or not _COMMIT_ID.fullmatch(name):
            continue
        waived_id = store.repository.find_commit(name)
        if waived_id and store.repository.is_ancestor(waived_id, commit.id):
            yield waived_id


def _find_required_keys(store: Store, waiver_commit: Commit, waived_id: str) -> Sequence[str]:
    """Return the owner keys, of which one must have signed the waiver. With none, no signature is needed.

    The keys from before the waived commit come first. Otherwise that commit could replace the keys and waive itself.
    """
    waived_commit = list_commits(store.repository, "-1", waived_id)[0]
    for parent in [*waived_commit.parents[:1], waiver_commit.parents[0]]:
        if keys := store.last_valid_config(store.snapshot_at(parent)).owner_keys:
            return keys
    return ()
