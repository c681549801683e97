"""Work out whether the entries of a file are listed oldest first or newest first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from itertools import pairwise

from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.hidden import uses_entry_dividers
from gitmemory.core.markdown.kinds import topic_of

_MIN_TREND_OF_NEW_SECTION = 2  # a single step forward in time could be a mistake


def is_listed_oldest_first(
    document: Document, topic: tuple[str, ...], changed_document: Document | None = None
) -> bool:
    """Return whether the entries under the headings `topic` are listed oldest first. The default is newest first.

    Go by the dates in that section, or else by the dates in the whole file. If neither shows an order, go by the
    changed version of the file, if one is given.
    """
    trends = _trends_by_topic(document)
    trend = trends.get(topic) or sum(trends.values())
    if trend != 0:
        return trend > 0

    if uses_entry_dividers(document.text):
        return True  # Hermes Agent, which writes such files, adds entries at the end
    if changed_document is None:
        return False
    return _trends_by_topic(changed_document).get(topic, 0) >= _MIN_TREND_OF_NEW_SECTION


@lru_cache(maxsize=8)
def _trends_by_topic(document: Document) -> Mapping[tuple[str, ...], int]:
    days_by_topic: dict[tuple[str, ...], list[date]] = defaultdict(list)
    for entry in document.entries:
        day = _day_in_order(entry)
        if day:
            days_by_topic[topic_of(entry.section)].append(day)
    return {topic: _trend_of(days) for topic, days in days_by_topic.items()}


def _day_in_order(entry: Entry) -> date | None:
    """Return the entry's day, or None if it has none or is pinned and so stands outside the order."""
    marks = entry.marks
    return None if marks.is_pinned else marks.day()


def _trend_of(days: list[date]) -> int:
    """Return the number of steps in the list that go forward in time, minus the number that go back."""
    trend = 0
    for day, next_day in pairwise(days):
        if next_day > day:
            trend += 1
        elif next_day < day:
            trend -= 1
    return trend
