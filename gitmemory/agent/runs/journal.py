"""What trailers record over the whole history: costs, dismissals and the like. Only new commits are read."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmemory.core.base.cache import CachedValue
from gitmemory.core.base.names import (
    CARRIED_TRAILER,
    COST_TRAILER,
    DISMISS_TRAILER,
    NOTIFIED_TRAILER,
    PURGE_TRAILER,
    REVIEW_TRAILER,
    UNCOUNTED_TRAILER,
    WAIVE_TRAILER,
)
from gitmemory.core.git.commits import commits, is_of_root, run_of
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import trailers

_KEYS = (
    COST_TRAILER,
    UNCOUNTED_TRAILER,
    REVIEW_TRAILER,
    DISMISS_TRAILER,
    NOTIFIED_TRAILER,
    WAIVE_TRAILER,
    CARRIED_TRAILER,
    PURGE_TRAILER,
)


class TrailerLine(NamedTuple):
    value: str
    commit: str
    run: str  # "" outside any


Journal = dict[str, list[TrailerLine]]  # by trailer, newest first


_journals: WeakKeyDictionary[Store, Journal] = WeakKeyDictionary()


def journal(store: Store) -> Journal:
    """Return the trailers up to the store's HEAD. They are read once for each store."""
    if store not in _journals:
        _journals[store] = _read(store.repository, store.head.commit)
    return _journals[store]


def _read(repository: Repository, tip: str | None) -> Journal:
    found: Journal = defaultdict(list)
    if not tip:
        return found
    cache = CachedValue[tuple[str, Journal]](
        repository.cache_dir, "journal", sorted(repository.shallow_commits()), [TrailerLine]
    )
    known, earlier = cache.load() or ("", {})
    if known == tip:
        return found | earlier
    is_behind = bool(known) and repository.is_ancestor(known, tip)
    wanted = ("--regexp-ignore-case", "--extended-regexp", f"--grep=^({'|'.join(_KEYS)})")
    for commit in commits(repository, *wanted, tip, *([f"^{known}"] if is_behind else []), "--"):
        if not is_of_root(commit, repository.root):
            continue
        for key in _KEYS:
            found[key] += [
                TrailerLine(value, commit.id, run_of(commit) or "") for value in trailers(commit.message, key)
            ]
    if is_behind:
        for key, lines in earlier.items():
            found[key] += lines
    cache.save((tip, dict(found)))
    return found
