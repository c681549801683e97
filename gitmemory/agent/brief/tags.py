"""Put in front of each entry in the brief the id by which it is cited, and a mark if it rests on a false belief."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gitmemory.agent.brief.fitting import make_safe_line
from gitmemory.agent.memory.verify.doubts import RESTS_ON_RETRACTED, Doubt
from gitmemory.core.beliefs.line_ids import find_ids_by_line
from gitmemory.core.store.store import Store

_MAX_CLAIM_CHARS = 50


class TaggedText(NamedTuple):
    """A line of the brief. Only its text may be shortened."""

    tag: str
    text: str


class Tagger:
    """Tags the entries of any file, by their place. A file's history is read when its first id is needed."""

    def __init__(self, store: Store, doubts: Sequence[Doubt]) -> None:
        self._read_ids = cache(lambda path: find_ids_by_line(store, path))
        self._doubts = [doubt for doubt in doubts if doubt.reason == RESTS_ON_RETRACTED]

    def tag(self, path: str | None, line: int, text: str) -> TaggedText:
        """Return the text with the id and the mark of the entry that is on this line."""
        entry_id = self._read_ids(path).get(line, "") if path else ""
        for doubt in self._doubts:
            if doubt.id == entry_id or (doubt.path, doubt.line) == (path, line):
                return TaggedText(f"{entry_id} [{describe_false_cause(doubt)}]".lstrip(), text)
        return TaggedText(entry_id, text)

    def mark(self, path: str, line: int, text: str) -> TaggedText:
        """Return the text with no tag, unless its entry is marked. This spares reading the history of every note."""
        for doubt in self._doubts:
            if (doubt.path, doubt.line) == (path, line):
                return TaggedText(f"{doubt.id} [{describe_false_cause(doubt)}]", text)
        return TaggedText("", text)


def describe_false_cause(doubt: Doubt) -> str:
    """Return a mark such as `rests on retracted "The shop is closing"`. The doubt's message ends in that quote."""
    _, _, claim = doubt.message.partition('"')
    claim = make_safe_line(claim.removesuffix('"'), _MAX_CLAIM_CHARS)
    return f'rests on retracted "{claim}"'
