"""Find the few lines of a long text that need a closer look, without visiting every line in Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import itemgetter

from ahocorasick_rs import BytesAhoCorasick, Implementation

LineSpan = tuple[int, int]  # the offsets of a line's start and end

_CHUNK_CHARS = 100_000  # the library lists all matches at once, so this bounds the memory


class Keywords:
    """Some strings that are all searched for in one pass over a text. None of them contains a line break."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self.all = sorted(set(keywords))
        self._max_length = max(map(len, self.all), default=0)

    def find(self, text: str) -> Iterator[tuple[str, int]]:
        """Yield each occurrence of a keyword with its offset, in order."""
        for start in range(0, len(text), _CHUNK_CHARS):
            chunk = text[start : start + _CHUNK_CHARS + self._max_length]  # a keyword may reach into the next chunk
            for keyword, offset in self._find_in_chunk(chunk):
                if offset < _CHUNK_CHARS:
                    yield keyword, start + offset

    def find_by_line(self, text: str) -> dict[LineSpan, set[str]]:
        """Return the keywords in each line that has any, in the order of the lines."""
        keywords_by_line: dict[LineSpan, set[str]] = {}
        line_start = 0
        line_end = -1
        for keyword, position in self.find(text):
            if position > line_end:
                line_start = text.rfind("\n", 0, position) + 1
                line_end = text.find("\n", position)
                if line_end == -1:
                    line_end = len(text)
            keywords_by_line.setdefault((line_start, line_end), set()).add(keyword)
        return keywords_by_line

    def find_line_indexes(self, text: str) -> list[int]:
        """Return the index of each line that has any of the keywords, in order."""
        indexes = []
        index = 0
        previous_start = 0
        for start, _end in self.find_by_line(text):
            index += text.count("\n", previous_start, start)
            previous_start = start
            indexes.append(index)
        return indexes

    def _find_in_chunk(self, chunk: str) -> Iterator[tuple[str, int]]:
        data = chunk.encode(errors="replace")  # searching bytes is twice as fast, and a lone surrogate is no problem
        matches = self._automaton.find_matches_as_indexes(data, overlapping=True)

        offset = 0
        previous_start = 0
        for index, start, _end in sorted(matches, key=itemgetter(1)):
            offset += len(data[previous_start:start].decode())
            previous_start = start
            yield self.all[index], offset

    @cached_property
    def _automaton(self) -> BytesAhoCorasick:
        return BytesAhoCorasick([keyword.encode() for keyword in self.all], implementation=Implementation.DFA)
