"""The history that the rules consult outside an audit. It is the audit's own, opened when a rule first asks."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from gitmemory.core.git.snapshots import Committed, Snapshot
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.core.check.answers import Answers
    from gitmemory.core.check.earlier import Earlier

T = TypeVar("T")

_MOST_TO_CATCH_UP = 150  # versions of the files that a caller who may not wait will add to the cache
_RECENT = 40  # versions that it reads in place of the whole history, if the cache lacks more


class PendingHistory:
    """What came before `after`, if it were committed on these parents.

    Unless it `may_wait`, it reads only the recent history when the cache is far behind, and then `is_partial` is set.
    """

    def __init__(self, store: Store, parents: Sequence[Committed], after: Snapshot, may_wait: bool = True) -> None:
        self._store = store
        self._parents = [parent.commit for parent in parents if parent.commit]
        self._after = after
        self._may_wait = may_wait
        self.is_partial = False

    def first_written(self, path: str, texts: Collection[str]) -> dict[str, int]:
        if not (texts and self._parents):
            return {}
        return self._ask(lambda earlier: earlier.first_written(path, texts))

    def killed_ideas(self) -> list[str]:
        return [text for text in self._post_mortems if not marks_of(text).is_retraction]

    def retractions(self) -> list[str]:
        """Return none to a caller that may not wait: every new entry asks this, so every commit would be slower."""
        if not self._may_wait:
            return []
        return [text for text in self._post_mortems if marks_of(text).is_retraction]

    @cached_property
    def _post_mortems(self) -> list[str]:
        return self._ask(lambda earlier: earlier.post_mortems) if self._parents else []

    def _ask(self, question: Callable[[Earlier], T]) -> T:
        from gitmemory.core.check.answers import with_answers
        from gitmemory.core.check.earlier import Archive, Earlier, TooFarBehind

        def ask(answers: Answers, most_new: int | None = None, only_recent: int | None = None) -> T:
            archive = Archive(self._store, answers.database, self._parents, most_new, only_recent)
            return question(Earlier(archive, self._parents, self._after))

        if self._may_wait:
            return with_answers(self._store, ask)
        try:
            return with_answers(self._store, lambda answers: ask(answers, most_new=_MOST_TO_CATCH_UP))
        except TooFarBehind:
            self.is_partial = True
            return with_answers(self._store, lambda answers: ask(answers, only_recent=_RECENT), is_cached=False)
