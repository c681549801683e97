"""Compute the ids of beliefs, such as "k3xq7m2a". A belief is an entry followed through its rewrites.

An id depends only on the file, headings and text with which the entry was first added. So it is the same before and
after the commit, in every clone, and after a rebase. It is computed in three steps:

1. The entry hash is a hash of the file, the headings and the text.
2. The seed is the entry hash, followed by a count of how often the same entry was added before.
3. The id is a hash of the seed, in base 32.

Format 1 of the memory hashed the author date too. Users' files still contain those ids, so they can still be looked up.
"""

from __future__ import annotations

import re
from functools import lru_cache

from gitmemory.core.base.cache import hash_text
from gitmemory.core.history.database import EntryKey, LineageDatabase
from gitmemory.core.markdown.labels import BulletLabel, Label

_COUNT_BITS = 20  # the low bits of a seed, which hold the count
_BASE32_DIGITS = "abcdefghijklmnopqrstuvwxyz234567"
_BASE32_PAIRS = [first + second for first in _BASE32_DIGITS for second in _BASE32_DIGITS]  # indexed by ten bits
_TEN_BITS = 0b11111_11111


def is_full_id(text: str) -> bool:
    return bool(re.fullmatch("[a-z2-7]{8}", text))


def is_id_prefix(text: str) -> bool:
    return bool(re.fullmatch("[a-z2-7]{1,8}", text))


def hash_entry(path: str, key: EntryKey) -> int:
    """Return a hash of an entry's file, headings, text and copy number."""
    return hash_text(repr((path, key))) >> _COUNT_BITS


def hash_entry_for_id(path: str, key: EntryKey) -> int:
    """Return the entry hash that an id is computed from.

    It ignores a paragraph that introduces the entry's list, so that the items of such lists keep their existing ids.
    """
    text, section, copy_number = key
    return hash_entry(path, (text, _without_paragraph_labels(section), copy_number))


def compute_entry_hashes(path: str, key: EntryKey) -> tuple[int, int]:
    """Return `hash_entry` and `hash_entry_for_id`. For most entries they are the same, and are computed only once."""
    entry_hash = hash_entry(path, key)
    _, section, _ = key
    if _without_paragraph_labels(section) == section:
        return entry_hash, entry_hash
    return entry_hash, hash_entry_for_id(path, key)


@lru_cache(maxsize=64)  # consecutive entries share a section
def _without_paragraph_labels(section: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(title for title in section if isinstance(title, BulletLabel) or not isinstance(title, Label))


def make_seed(entry_hash: int, earlier_additions: int) -> int:
    return (entry_hash << _COUNT_BITS) + earlier_additions


def next_seed(cache: LineageDatabase, path: str, key: EntryKey) -> int:
    """Return an unused seed for an added entry. The same text may be added again later, as a different belief."""
    entry_hash = hash_entry_for_id(path, key)
    first_seed = make_seed(entry_hash, 0)
    if not cache.may_contain(first_seed):
        return first_seed

    seed_limit = make_seed(entry_hash + 1, 0) - 1
    query = "SELECT max(seed) FROM versions WHERE seed >= ? AND seed < ?"
    last_seed: int | None = cache.fetch_value(query, first_seed, seed_limit)
    return first_seed if last_seed is None else last_seed + 1


def id_from_seed(seed: int) -> str:
    return _to_base32(hash_text(str(seed)))


def id_of_first_addition(path: str, key: EntryKey) -> str:
    """Return the id that an entry gets if the history knows nothing about it, as at the start of a shallow clone."""
    return id_from_seed(make_seed(hash_entry_for_id(path, key), 0))


def format_1_id(date: str, path: str, key: EntryKey) -> str:
    """Return the id that format 1 gave to an entry that was added on this date."""
    return _to_base32(hash_text(repr((date, path, key))))


def _to_base32(number: int) -> str:
    """Return the low forty bits as eight base 32 digits. `base64.b32encode` takes several times as long."""
    return "".join([_BASE32_PAIRS[(number >> shift) & _TEN_BITS] for shift in (30, 20, 10, 0)])
