"""Which entries went and which came between two versions of a file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count, repeat
from operator import itemgetter
from typing import NamedTuple

from gitmemory.history.cache import Key
from gitmemory.markdown.document import Document, texts_by_section
from gitmemory.markdown.limits import decode_old
from gitmemory.roles import ROLES
from gitmemory.roles.role import NO_ROLE, Role


class Pair(NamedTuple):
    """Two blobs of one file; "" where there is no file."""

    old: str
    new: str
    role: str  # by name


class Placed(NamedTuple):
    key: Key
    gap: Key | None  # the last unchanged entry above it


class Difference(NamedTuple):
    gone: Sequence[Placed] = ()
    come: Sequence[Placed] = ()
    vanished: Collection[tuple[str, ...]] = ()  # the sections that went


Differ = Callable[[Pair], Difference]

_section_of = itemgetter(1)  # of a Key


def keys_of(document: Document, role: Role) -> dict[Key, None]:
    """A key for each entry, in order."""
    keys: list[Key] = []
    if role.grouping:
        words = {entry: record.words for entry, record in role.known_by(document).items()}
        keys = [(words.get(entry, entry.text), entry.section, 0) for entry in document.entries]
    else:
        for section, texts in texts_by_section(document.text):
            keys += zip(texts, repeat(section), repeat(0))
    if len(distinct := dict.fromkeys(keys)) == len(keys):
        return distinct
    seen: dict[Hashable, Iterator[int]] = defaultdict(count)
    return {(text, section, next(seen[text, section])): None for text, section, _ in keys}


def differ(read_blob: Callable[[str], bytes]) -> Differ:
    @lru_cache(maxsize=12)
    def keys(blob: str, name: str) -> tuple[list[Key], set[Key]]:
        role = ROLES.get(name, NO_ROLE)
        found = keys_of(Document(decode_old(read_blob(blob)), role.grouping), role) if blob else {}
        return list(found), set(found)

    def between(pair: Pair) -> Difference:
        (before, olds), (after, news) = keys(pair.old, pair.role), keys(pair.new, pair.role)
        gone = _placed(olds - news, before)
        headless = {_section_of(key) for key, gap in gone if not gap or _section_of(gap) != _section_of(key)}
        vanished = headless.difference(map(_section_of, after)) if headless else headless
        return Difference(gone, _placed(news - olds, after), vanished)

    return between


def _placed(changed: set[Key], order: list[Key]) -> list[Placed]:
    found: list[Placed] = []
    gap, last = None, -1
    places = map(order.index, changed) if len(changed) < 2 else compress(count(), map(changed.__contains__, order))
    for at in places:
        gap, last = gap if at == last + 1 else order[at - 1], at
        found.append(Placed(order[at], gap))
    return found
