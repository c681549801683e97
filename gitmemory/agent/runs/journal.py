"""Collect the git trailers in which gitmemory records costs, dismissed alerts and the like, over the whole history.

The collection is called the journal. It is cached, so only new commits have to be read.
"""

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
from gitmemory.core.git.commits import belongs_to_root, get_run_id, list_commits
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store
from gitmemory.core.text.trailers import read_trailer_values

_TRAILER_NAMES = (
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
    run: str  # the run that made the commit, or ""


Journal = dict[str, list[TrailerLine]]  # by the trailer's name, newest first

_journal_by_store: WeakKeyDictionary[Store, Journal] = WeakKeyDictionary()


def load_journal(store: Store) -> Journal:
    """Return the trailers in the history of HEAD. They are loaded only once for each store."""
    if store not in _journal_by_store:
        _journal_by_store[store] = _load(store.repository, store.head.commit)
    return _journal_by_store[store]


def _load(repository: Repository, tip: str | None) -> Journal:
    if not tip:
        return defaultdict(list)

    cache = CachedValue[tuple[str, Journal]](
        repository.cache_dir, "journal", sorted(repository.shallow_commits()), [TrailerLine]
    )
    cached_tip, cached_journal = cache.load() or ("", {})
    if cached_tip == tip:
        return defaultdict(list, cached_journal)

    if cached_tip and repository.is_ancestor(cached_tip, tip):
        lines_by_name = _read_trailers(repository, tip, f"^{cached_tip}")
        for name, older_lines in cached_journal.items():
            lines_by_name[name] += older_lines
    else:
        lines_by_name = _read_trailers(repository, tip)

    cache.save((tip, dict(lines_by_name)))
    return lines_by_name


def _read_trailers(repository: Repository, *revisions: str) -> Journal:
    grep_options = ("--regexp-ignore-case", "--extended-regexp", f"--grep=^({'|'.join(_TRAILER_NAMES)})")
    lines_by_name: Journal = defaultdict(list)
    for commit in list_commits(repository, *grep_options, *revisions, "--"):
        if not belongs_to_root(commit, repository.root):
            continue  # it belongs to another memory in the same repository
        for name in _TRAILER_NAMES:
            for value in read_trailer_values(commit.message, name):
                lines_by_name[name].append(TrailerLine(value, commit.id, get_run_id(commit) or ""))
    return lines_by_name
