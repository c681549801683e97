"""The ids of beliefs.

An id comes from an entry's file, section and text, so it is the same before the commit and after it, in every clone,
and after a rebase. Format 1 hashed the author date too. Those ids are stored in users' files, so they still resolve.
"""

from __future__ import annotations

import re
from itertools import product

from gitmemory.core.base.cache import digest
from gitmemory.core.history.database import Key, LineageDatabase
from gitmemory.core.markdown.labels import BulletLabel, Label

_COUNT_BITS = 20  # the low bits of a seed
_LAST_SEED = "SELECT max(seed) FROM versions WHERE seed >= ? AND seed < ?"
_PAIRS = [*map("".join, product("abcdefghijklmnopqrstuvwxyz234567", repeat=2))]  # each spells ten bits


def is_whole_id(name: str) -> bool:
    return bool(re.fullmatch("[a-z2-7]{8}", name))


def next_seed(cache: LineageDatabase, path: str, key: Key) -> int:
    """Return the seed of an entry that arrives here. A text may come again as another belief, so each counts."""
    place = id_place_of(path, key)
    first = seed_of(place, 0)
    last = cache.one(_LAST_SEED, first, seed_of(place + 1, 0) - 1) if cache.may_have(first) else None
    return first if last is None else last + 1


def place_of(path: str, key: Key) -> int:
    return digest(repr((path, key))) >> _COUNT_BITS


def id_place_of(path: str, key: Key) -> int:
    """Return the place that an id comes from. A paragraph's label is left out, so that its items keep their ids."""
    text, section, copy = key
    titles = tuple(title for title in section if isinstance(title, BulletLabel) or not isinstance(title, Label))
    return place_of(path, (text, titles, copy))


def seed_of(place: int, earlier_arrivals: int) -> int:
    return (place << _COUNT_BITS) + earlier_arrivals


def alias_of(seed: int) -> str:
    return _spelled(digest(str(seed)))


def dated_alias_of(date: str, path: str, key: Key) -> str:
    """Return the id that format 1 gave. It is worked out only for a whole id that is otherwise unknown."""
    return _spelled(digest(repr((date, path, key))))


def _spelled(number: int) -> str:
    """Its low forty bits in base 32. The standard library takes several times as long."""
    return "".join([_PAIRS[number >> shift & 1023] for shift in (30, 20, 10, 0)])
