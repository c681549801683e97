"""Pulling and pushing. Trouble with the remote is reported, and never costs the work."""

from __future__ import annotations

import random
import time
from collections.abc import Callable

from gitmemory.core.names import CHARTER_TRAILER, CONFIG_PATH, OVERLAP_VARIABLE
from gitmemory.repo.commits import with_trailers
from gitmemory.repo.disk import write_whole
from gitmemory.repo.remote import Remote, RemoteTrouble, start_merge
from gitmemory.repo.writing import conclude_merge
from gitmemory.roles.charter import CHARTER
from gitmemory.store.state import Happening
from gitmemory.store.store import Store
from gitmemory.write.quarantine import free_place

_ATTEMPTS = 60

Log = Callable[[Happening, str], None]  # an event and its detail


def pull(store: Store, remote: Remote, marks: dict[str, str], log: Log) -> bool:
    """Bring in the remote's commits, and say whether there are any of ours that it lacks."""
    repository = store.repository
    theirs, ours = remote.fetch(), repository.head()
    if theirs == ours or not theirs or (ours and repository.is_ancestor(theirs, ours)):
        return theirs != ours and bool(ours)
    policy = "last-write-wins" if store.committed_config.run.overlap == "last-write-wins" else "merge"
    unmerged = start_merge(repository, theirs, {OVERLAP_VARIABLE: policy})
    if not repository.merge_heads():
        return False
    resolved = [each for path, sides in unmerged.items() for each in _resolve(store, path, sides, policy)]
    is_charter = not unmerged.keys().isdisjoint((CONFIG_PATH, *store.layout_of(store.head).paths(CHARTER)))
    disclosure = {CHARTER_TRAILER: f"both sides changed it, and the policy {policy} chose"} if is_charter else {}
    conclude_merge(
        repository, resolved, with_trailers(f"Merge {remote.name} under the policy {policy}", marks | disclosure)
    )
    kept = "this run's version stands" if policy == "last-write-wins" else "this run's version is in the quarantine"
    log(
        Happening.MERGE,
        f"policy {policy}: merged {theirs[:8]}"
        + (f"; both sides changed {', '.join(unmerged)}, and {kept}" if unmerged else ""),
    )
    return True


def push(store: Store, remote: Remote, marks: dict[str, str], log: Log) -> None:
    for attempt in range(_ATTEMPTS):
        if remote.push():
            return
        time.sleep(random.uniform(0, min(2.0, 0.05 * attempt**2)))
        if not pull(store.reopened(), remote, marks, log):
            return
    raise RemoteTrouble(f"cannot push to {remote.name}: others pushed first {_ATTEMPTS} times")


def _resolve(store: Store, path: str, sides: dict[int, str], policy: str) -> list[str]:
    """Settle a file that cannot be merged by entry, and return the paths that this wrote."""
    ours, theirs = (store.objects.read(sides[stage]) if stage in sides else None for stage in (2, 3))
    winner = ours if theirs is None or (policy == "last-write-wins" and ours is not None) else theirs
    place, paths = store.repository.root / path, [path]
    if ours is not None and winner is not ours:
        aside = free_place(store, f"merges/{path}")
        write_whole(aside, ours, 0o644)
        paths.append(aside.relative_to(store.repository.root).as_posix())
    if winner is None:
        place.unlink(missing_ok=True)
    else:
        write_whole(place, winner)
    return paths
