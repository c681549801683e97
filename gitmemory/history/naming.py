"""The ids of beliefs.

An id comes from an entry's file, section and text, so it is the same before the commit and after it, in every clone,
and after a rebase. Format 1 hashed the author date too. An entry from its time keeps that id, and either kind resolves.
"""

from __future__ import annotations

import re
from base64 import b32encode
from typing import NamedTuple

from gitmemory.history.cache import Cache, Key, StepRow, digest

_LAST_DAY_OF_FORMAT_1 = "2026-12-25"
_COUNT_BITS = 20  # the low bits of a seed
_LATER_FORMAT = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*format[ \t]*=[ \t]*[2-9]")


class Names(NamedTuple):
    seed: int
    alias: str
    second_alias: str


def has_dated_ids(date: str, config: bytes) -> bool:
    """For a commit with this author date and this config."""
    return date[:10] <= _LAST_DAY_OF_FORMAT_1 and not _LATER_FORMAT.search(config)


def names_for(cache: Cache, step: StepRow, path: str, key: Key) -> Names:
    """The same text may come to the same place again as another belief, so each arrival there is counted."""
    first = digest(repr((path, key))) >> _COUNT_BITS << _COUNT_BITS
    last = cache.one("SELECT max(seed) FROM versions WHERE seed >= ? AND seed < ?", first, first + 2**_COUNT_BITS - 1)
    seed = first if last is None else last + 1
    undated, dated = _spelled(digest(str(seed))), _spelled(digest(repr((step.date, path, key))))
    return Names(seed, dated, undated) if step.has_dated_ids else Names(seed, undated, dated)


def _spelled(number: int) -> str:
    return b32encode(number.to_bytes(8)[3:]).decode().lower()
