"""The ids that release 0.2 gave to a label, or to a bullet label with all its items. Users' files still hold them.

No entry has such an id now. They are worked out only when an id is otherwise unknown.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.history.database import Key
from gitmemory.core.history.differences import keys_of
from gitmemory.core.history.naming import alias_of, dated_alias_of, is_whole_id, place_of, seed_of
from gitmemory.core.markdown.former_lists import former_entries


class Arrivals(NamedTuple):
    """The entries with a label that one commit brought into one file."""

    path: str
    date: str  # of the commit
    text: str  # of the file
    versions: Mapping[Key, int]  # the number of each one's version


def versions_formerly_named(name: str, history: Iterator[Arrivals]) -> list[int]:
    """Return the numbers of the versions that stand for what had this id. `history` is oldest first."""
    name = name.strip().lower()
    if not is_whole_id(name):
        return []
    seen: Counter[int] = Counter()  # an id counts the earlier arrivals at its place
    for arrivals in history:
        for key, items in _former_keys(arrivals):
            place = place_of(arrivals.path, key)
            if name in (alias_of(seed_of(place, seen[place])), dated_alias_of(arrivals.date, arrivals.path, key)):
                numbers = [arrivals.versions[item] for item in items]
                is_list = key[0] != items[0][0]
                return numbers + _later_items(arrivals.path, items, history) if is_list else numbers
            seen[place] += 1
    return []


def _former_keys(arrivals: Arrivals) -> Iterator[tuple[Key, list[Key]]]:
    """Yield the key of each former entry that some of these arrivals are part of, with their keys."""
    document = MEMORY.read(arrivals.text)
    keys = dict(zip(document.entries, keys_of(document, MEMORY), strict=True))
    former_keys = dict(zip(document.flat.entries, keys_of(document.flat, MEMORY), strict=True))
    for former, items in former_entries(document):
        if arrived := [keys[item] for item in items if keys[item] in arrivals.versions]:
            yield former_keys[former], arrived


def _later_items(path: str, items: list[Key], history: Iterator[Arrivals]) -> list[int]:
    """Return the numbers of the versions that came into the same list in the rest of the history."""
    sections = {section for _, section, _ in items}
    numbers = []
    for arrivals in history:
        if arrivals.path == path:
            numbers += [number for (_, section, _), number in arrivals.versions.items() if section in sections]
    return numbers
