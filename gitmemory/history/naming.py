"""The ids of beliefs.

An id comes from an entry's file, section and text, so it is the same before the commit and after it, in every clone,
and after a rebase. Format 1 hashed the author date too. Those ids are stored in users' files, so they still resolve.
"""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from gitmemory.base.cache import digest
from gitmemory.history.database import Key, LineageDatabase, StepRow

_COUNT_BITS = 20  # the low bits of a seed
_LAST_SEED = "SELECT max(seed) FROM versions WHERE seed >= ? AND seed < ?"
_PAIRS = [*map("".join, product("abcdefghijklmnopqrstuvwxyz234567", repeat=2))]  # each spells ten bits


class Names(NamedTuple):
    seed: int
    alias: str
    dated_alias: str


def names_for(cache: LineageDatabase, step: StepRow, path: str, key: Key) -> Names:
    """The same text may come to the same place again as another belief, so each arrival there is counted."""
    first = digest(repr((path, key))) >> _COUNT_BITS << _COUNT_BITS
    last = cache.one(_LAST_SEED, first, first + 2**_COUNT_BITS - 1) if cache.may_have(first) else None
    seed = first if last is None else last + 1
    return Names(seed, _spelled(digest(str(seed))), _spelled(digest(repr((step.date, path, key)))))


def _spelled(number: int) -> str:
    """Its low forty bits in base 32. The standard library takes several times as long."""
    return "".join([_PAIRS[number >> shift & 1023] for shift in (30, 20, 10, 0)])
