"""In-memory word indexes of live and of removed entries, which are kept up to date while commits are traced."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from gitmemory.core.history.database import EMPTY_STATE, LineageDatabase, State, Version, all_versions_in
from gitmemory.core.history.inheritance import to_located_entry
from gitmemory.core.matching.entries import ExistingEntries, LocatedEntry
from gitmemory.core.matching.word_index import WordIndex

# Only this many recently removed entries can be recognised when they come back reworded.
_MAX_REMOVED_ENTRIES = 2000
_MAX_REMOVED_CANDIDATES = 4
_MAX_REMOVED_ENTRIES_PER_WORD = 20  # a word that is in more of them is too common to find one by
# A candidate must share one word with a new entry, plus one for every few words of that entry, up to a limit.
_WORDS_PER_REQUIRED_WORD = 4
_MAX_REQUIRED_WORDS = 3


class LiveIndex:
    """An index of the entries that exist in one state, that is, after one commit."""

    def __init__(self) -> None:
        self._state = EMPTY_STATE
        self._versions: dict[int, Version] = {}  # by number
        self._word_index = WordIndex()
        self.as_existing_entries = ExistingEntries(self._word_index, self._get_entry)

    def switch_to(self, state: State) -> None:
        """Index the entries of any other state, such as that of a commit on another branch."""
        if state is self._state:
            return
        wanted = {version.number: version for version in all_versions_in(state.live)}
        added = [wanted[number] for number in wanted.keys() - self._versions.keys()]
        dropped = [self._versions[number] for number in self._versions.keys() - wanted.keys()]
        self.advance_to(state, added, dropped)

    def advance_to(self, state: State, added: Iterable[Version], dropped: Iterable[Version]) -> None:
        """Index a state that differs from the current one by the added and dropped versions."""
        for version in dropped:
            del self._versions[version.number]
            self._word_index.remove(version.number, version.words.split())
        for version in added:
            self._versions[version.number] = version
            self._word_index.add(version.number, version.words.split())
        self._state = state

    def find_similar(self, words: frozenset[str], count: int, min_shared: int) -> list[Version]:
        """Return up to `count` entries that contain at least `min_shared` of the words, best first."""
        return [self._versions[number] for number in self._word_index.nearest(words, count, min_shared)]

    def _get_entry(self, number: int) -> LocatedEntry | None:
        version = self._versions.get(number)
        return to_located_entry(version) if version else None


class RemovedIndex:
    """An index of the most recently removed or retracted entries, which may be added again."""

    def __init__(self, cache: LineageDatabase) -> None:
        self._versions: dict[int, Version] = {}  # by number
        self._numbers_oldest_first: deque[int] = deque()
        self._word_index = WordIndex()

        condition = "event IN ('removed', 'retracted') ORDER BY number DESC LIMIT ?"
        newest_first = cache.select_versions(condition, _MAX_REMOVED_ENTRIES)
        for version in reversed(newest_first):
            self.add(version)

    def __iter__(self) -> Iterator[Version]:
        return iter(self._versions.values())

    def add(self, version: Version) -> None:
        self._versions[version.number] = version
        self._numbers_oldest_first.append(version.number)
        self._word_index.add(version.number, version.words.split())

        if len(self._numbers_oldest_first) > _MAX_REMOVED_ENTRIES:
            oldest = self._versions.pop(self._numbers_oldest_first.popleft())
            self._word_index.remove(oldest.number, oldest.words.split())

    def find_similar(self, words: frozenset[str]) -> list[Version]:
        """Return the few removed entries that contain the most of these words, best first."""
        min_shared = min(_MAX_REQUIRED_WORDS, 1 + len(words) // _WORDS_PER_REQUIRED_WORD)
        numbers = self._word_index.nearest(words, _MAX_REMOVED_CANDIDATES, min_shared, _MAX_REMOVED_ENTRIES_PER_WORD)
        return [self._versions[number] for number in numbers]
