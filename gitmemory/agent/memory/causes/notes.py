"""Read the notes for the links between entries. There may be thousands, so they are searched and never listed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from gitmemory.agent.memory.causes.quotes import MAX_QUOTING_ENTRIES, max_missing_words
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import FirstWording
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.store.store import Store
from gitmemory.core.text import tags
from gitmemory.core.text.words import content_words, split_into_words, stem

if TYPE_CHECKING:
    from gitmemory.core.history.note_changes import NoteText
    from gitmemory.core.history.note_lineage import NoteLineage
    from gitmemory.core.history.notes import NoteSource
    from gitmemory.core.history.promotions import NoteSearch


class Notes:
    """The notes of a memory. Their lineage is opened on first use within `reading`, and closed at its end."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stack = ExitStack()
        self._opened: tuple[NoteLineage, NoteSearch] | None = None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Allow queries. The caller must have `@retry_on_cache_error`, and may open no other lineage meanwhile."""
        try:
            with self._stack:
                yield
        finally:
            self._opened = None

    @cached_property
    def exist(self) -> bool:
        """Whether any note was ever written."""
        return self._source is not None and self._lineage.changes.last_edit_number(self._lineage.step) > 0

    def find_id(self, cited_id: str) -> str:
        return self._lineage.find_by_full_id(cited_id) if self.exist else ""

    def versions_of(self, belief_id: str) -> list[Version]:
        return self._lineage.versions_of(belief_id) if self.exist else []

    def preload(self, ids: Iterable[str]) -> None:
        if self.exist:
            self._lineage.preload(ids)

    def line_of(self, version: Version) -> int:
        """Return the version's line in its note, or 0 if it is no longer there."""
        return self._lineage.line_of(version) or 0

    def find_origin(self, wording: FirstWording) -> tuple[Version, bool] | None:
        """Return the note's entry that a belief was promoted from, if any, and whether that is a guess."""
        number, evidence = self._search.find_source_cached(wording)
        return (self._lineage.version(number), bool(evidence)) if number else None

    def find_citing(self, ids: Iterable[str]) -> list[Version]:
        """Return the versions whose text may cite one of these ids."""
        numbers = {number for cited_id in ids for number in self._passages_with(cited_id)}
        texts = self._texts_in(numbers) + self._uncommitted_texts
        return [self._lineage.version(text.change_number) for text in texts if tags.BECAUSE in text.text.lower()]

    def find_with_words(self, source: Version, words: frozenset[str]) -> list[Version]:
        """Return the versions that have nearly all these words of the source, unless too many have."""
        tokens_by_word = {stem(token): token for token in split_into_words(source.text)}
        max_missing = max_missing_words(words)
        matches = self._passages_with_most([tokens_by_word.get(word, word) for word in words], max_missing)
        if len(matches) > MAX_QUOTING_ENTRIES:
            return []

        texts = self._texts_in(matches) + self._uncommitted_texts
        texts = [text for text in texts if len(words - content_words(text.text)) <= max_missing]
        if any(text.step < source.step and analyze(text.text).words >= words for text in texts):
            return []  # a note had said it first, so later notes may have it from there
        return [self._lineage.version(text.change_number) for text in texts]

    @cached_property
    def _source(self) -> NoteSource | None:
        return self._store.notes_source()

    @cached_property
    def _uncommitted_texts(self) -> list[NoteText]:
        """The texts that are not in the search index."""
        passages = self._search.passages
        last_committed = passages.last_number(self._lineage.last_committed_step)
        return self._texts_in(range(last_committed + 1, passages.last_number(self._lineage.step) + 1))

    def _passages_with(self, token: str) -> Sequence[int]:
        """Return the numbers of the committed passages that contain a word."""
        return self._search.passages.numbers_with(token, self._lineage.last_committed_step)

    def _passages_with_most(self, tokens: Iterable[str], max_missing: int) -> set[int]:
        """Return the numbers of the committed passages that lack at most `max_missing` of these words."""
        counts: Counter[int] = Counter()
        longest_first = sorted(tokens, key=len, reverse=True)  # long words are rare, so few others are looked up
        for done_count, token in enumerate(longest_first, start=1):
            numbers = self._passages_with(token)
            min_count = done_count - max_missing
            counts.update(numbers if min_count <= 1 else counts.keys() & numbers)
            if min_count > 1:
                counts = Counter({number: count for number, count in counts.items() if count >= min_count})
                if not counts:
                    break
        return set(counts)

    def _texts_in(self, passage_numbers: Iterable[int]) -> list[NoteText]:
        passages = self._search.passages
        return passages.texts_in(passages.get(passage_numbers))

    @property
    def _lineage(self) -> NoteLineage:
        return self._open()[0]

    @property
    def _search(self) -> NoteSearch:
        return self._open()[1]

    def _open(self) -> tuple[NoteLineage, NoteSearch]:
        if not self._opened:
            from gitmemory.core.history.promotions import NoteSearch

            assert self._source
            lineage = self._stack.enter_context(self._source.open_lineage())
            self._opened = lineage, NoteSearch(lineage)
        return self._opened
