"""Which way the sections of a file run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from itertools import pairwise

from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.hidden import is_divided
from gitmemory.core.markdown.kinds import topic_of

_STEPS_OF_A_HABIT = 2  # in a section that is new; one step forward in time may be a slip


def runs_oldest_first(document: Document, topic: tuple[str, ...], grown: Document | None = None) -> bool:
    """By the section's own dates or, if they cannot say, by the rest of the file's. With no sign, the newest is first.

    `grown` is the file after a change, which counts only if the file itself gives no sign.
    """
    trends = _trends(document)
    if trend := trends.get(topic) or sum(trends.values()):
        return trend > 0
    return is_divided(document.text) or bool(grown and _trends(grown).get(topic, 0) >= _STEPS_OF_A_HABIT)


@lru_cache(maxsize=8)
def _trends(document: Document) -> Mapping[tuple[str, ...], int]:
    """For each section, how many more of the steps from one entry to the next go forward in time than back."""
    days: dict[tuple[str, ...], list[date]] = defaultdict(list)
    for entry in document.entries:
        if (day := entry.marks.day()) and not entry.marks.is_pinned:
            days[topic_of(entry.section)].append(day)
    return {topic: sum((new > old) - (new < old) for old, new in pairwise(each)) for topic, each in days.items()}
