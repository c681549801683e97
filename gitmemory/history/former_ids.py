"""The ids that release 0.2 gave to a label, or to a bullet label with all its items. Users' files still hold them.

No entry has such an id now. They are worked out only when an id is otherwise unknown.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gitmemory.formats.memory import MEMORY
from gitmemory.history.database import Key
from gitmemory.history.differences import keys_of
from gitmemory.history.naming import alias_of, dated_alias_of, place_of, seed_of
from gitmemory.markdown.former_lists import former_entries


class Arrivals(NamedTuple):
    """The entries with a label that one commit brought into one file."""

    path: str
    date: str  # of the commit
    text: str  # of the file
    versions: Mapping[Key, int]  # the number of each one's version


def versions_formerly_named(name: str, history: Iterable[Arrivals]) -> list[int]:
    """Return the numbers of the versions that stand for what had this id. `history` is oldest first."""
    name = name.strip().lower()
    if not re.fullmatch("[a-z2-7]{8}", name):
        return []
    seen: Counter[int] = Counter()  # an id counts the earlier arrivals at its place
    for arrivals in history:
        for key, numbers in _former_keys(arrivals):
            place = place_of(arrivals.path, key)
            if name in (alias_of(seed_of(place, seen[place])), dated_alias_of(arrivals.date, arrivals.path, key)):
                return numbers
            seen[place] += 1
    return []


def _former_keys(arrivals: Arrivals) -> list[tuple[Key, list[int]]]:
    """Return the key of each former entry that these arrivals are part of, with their numbers."""
    document = MEMORY.read(arrivals.text)
    keys = dict(zip(document.entries, keys_of(document, MEMORY), strict=True))
    former_keys = dict(zip(document.flat.entries, keys_of(document.flat, MEMORY), strict=True))
    found = []
    for former, items in former_entries(document):
        numbers = [arrivals.versions[keys[item]] for item in items if keys[item] in arrivals.versions]
        if numbers:
            found.append((former_keys[former], numbers))
    return found
