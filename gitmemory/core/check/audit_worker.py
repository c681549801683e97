"""A second process that speeds up a long audit.

The main process checks commits from oldest to newest. This one checks them from newest to oldest and saves each
result in the cache, where the main process finds it once the two meet. The main process never waits for this one, so
nothing here can change the outcome of the audit.

The arguments are the repository's path and the memory's folder. Standard input has the id of the audited tip,
followed by the ids of the commits to check.
"""

from __future__ import annotations

import gc
import sys

from gitmemory.core.base.root import Root
from gitmemory.core.check.result_cache import ResultCache, with_result_cache
from gitmemory.core.check.verdicts import CommitChecker
from gitmemory.core.git.commits import read_commits
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store

_ALLOCATIONS_BETWEEN_GARBAGE_COLLECTIONS = 1_000_000


def _main() -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_GARBAGE_COLLECTIONS)

    repository = Repository(sys.argv[1]).with_root(Root(sys.argv[2]))
    store = Store(repository)
    tip, *commit_ids = sys.stdin.read().split()
    commits_by_id = {commit.id: commit for commit in read_commits(store.repository, commit_ids)}

    def check_newest_first(cache: ResultCache) -> None:
        checker = CommitChecker(store, cache, list(commits_by_id.values()), tip, only_blocking=False)
        if cache.path:  # the main process cannot read a cache that is only in memory
            for commit_id in reversed(commit_ids):
                checker.check(commits_by_id[commit_id])

    with_result_cache(store, check_newest_first)


if __name__ == "__main__":
    _main()
