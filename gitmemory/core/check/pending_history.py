"""The history that the rules consult outside an audit. It uses the audit's cache, opened only when a rule asks."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from gitmemory.core.git.snapshots import CommitSnapshot, Snapshot
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.core.check.ancestor_history import AncestorHistory
    from gitmemory.core.check.result_cache import ResultCache

T = TypeVar("T")

# A caller that may not wait adds at most this many versions of the files to the cache.
_MAX_NEW_VERSIONS = 150
# If the cache lacks more than that, it reads this many recent versions instead of the whole history.
_RECENT_VERSIONS = 40


class PendingHistory:
    """The history that the snapshot `after` would have if it were committed on top of `parents`.

    If `may_wait` is false and the cache is far behind, only the recent commits are read, and `is_partial` is set.
    """

    def __init__(self, store: Store, parents: Sequence[CommitSnapshot], after: Snapshot, may_wait: bool = True) -> None:
        self._store = store
        self._parents = [parent.commit for parent in parents if parent.commit]
        self._after = after
        self._may_wait = may_wait
        self.is_partial = False
        self.is_shallow = store.repository.is_shallow

    def first_written(self, path: str, texts: Collection[str]) -> dict[str, int]:
        """Map each text that the file once had to the depth of the first commit that added it. Lower is earlier."""
        if not texts or not self._parents:
            return {}
        return self._query(lambda history: history.first_written(path, texts))

    def killed_ideas(self) -> list[str]:
        """Return the text of each entry that killed an idea, even if the entry was removed later."""
        return [text for text in self._post_mortems if not marks_of(text).is_retraction]

    def retractions(self) -> list[str]:
        """Return the text of each entry that retracted a statement, even if the entry was removed later."""
        if not self._may_wait:
            return []  # the rules ask this for every new entry, so answering would slow down every commit
        return [text for text in self._post_mortems if marks_of(text).is_retraction]

    def find_unknown_ids(self, ids: Collection[str]) -> set[str]:
        """Return those of the ids that no entry has had. Only an id that is in no present file costs any time."""
        return self._query(lambda history: history.find_unknown_ids(ids))

    @cached_property
    def _post_mortems(self) -> list[str]:
        """The killed ideas and the retractions together."""
        if not self._parents:
            return []
        return self._query(lambda history: history.post_mortems)

    def _query(self, query: Callable[[AncestorHistory], T]) -> T:
        """Open the history, and return the result of calling `query` on it."""
        from gitmemory.core.check.ancestor_history import AncestorHistory, HistoryIndex, TooFarBehind
        from gitmemory.core.check.result_cache import with_result_cache

        def run_query(cache: ResultCache, max_new_versions: int | None = None, only_recent: int | None = None) -> T:
            index = HistoryIndex(self._store, cache.database, self._parents, max_new_versions, only_recent)
            return query(AncestorHistory(index, self._parents, self._after))

        if self._may_wait:
            return with_result_cache(self._store, run_query)
        try:
            return with_result_cache(self._store, partial(run_query, max_new_versions=_MAX_NEW_VERSIONS))
        except TooFarBehind:
            self.is_partial = True
            return with_result_cache(self._store, partial(run_query, only_recent=_RECENT_VERSIONS), is_cached=False)
