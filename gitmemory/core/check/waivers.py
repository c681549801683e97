"""Whether a commit is waived. A waiver needs a reason and, where owner keys are set, a signature."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gitmemory.core.base.names import WAIVE_TRAILER
from gitmemory.core.git.commits import Commit, commits
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import trailers

_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")


class Waiver(NamedTuple):
    commit: str  # that has the trailer
    obstacle: str = ""  # why its signature cannot be checked here, so that it excuses nothing


def waivers(store: Store, walk: Sequence[Commit]) -> dict[str, Waiver]:
    """The waivers in these commits, by the commit that each waives."""
    waived = {}
    for commit in walk:
        for name, *reason in map(str.split, trailers(commit.message, WAIVE_TRAILER)):
            target = store.repository.find(name) if reason and commit.parents and _COMMIT_ID.fullmatch(name) else None
            if not target or not store.repository.is_ancestor(target, commit.id):
                continue
            # The keys that the waived commit was held to count too, or it could swap the list and waive itself.
            judges = [*commits(store.repository, "-1", target)[0].parents[:1], commit.parents[0]]
            keys = next(filter(None, (store.sound_config(store.at(each)).owner_keys for each in judges)), ())
            if not keys or (signature := store.signature_of(commit, keys)).is_owners:
                waived[target] = Waiver(commit.id)
            elif signature.obstacle:
                waived.setdefault(target, Waiver(commit.id, signature.obstacle))
    return waived


def waived_by_owner(store: Store, walk: Sequence[Commit]) -> set[str]:
    """Return the commits that are waived in this walk. An agent's waivers are left out."""
    found = waivers(store, [commit for commit in walk if not commit.made_by.is_agent])
    return {target for target, waiver in found.items() if not waiver.obstacle}
