"""Which entries went and which came between two versions of a file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count, filterfalse
from typing import NamedTuple

from gitmemory.core.base.encryption import cannot_be_text
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE, Role
from gitmemory.core.history.database import Key
from gitmemory.core.markdown.declarations import Fate, declared
from gitmemory.core.markdown.document import Document, texts_by_section
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.former_lists import with_items_of_lists
from gitmemory.core.markdown.limits import decode_old

_ROLES = ROLES | {DATA.name: DATA, NOTES.name: NOTES}


class Pair(NamedTuple):
    """Two blobs of one file; "" where there is no file."""

    old: str
    new: str
    role: str  # by name
    path: str  # whose filter both are read through


class Tracked(NamedTuple):
    """A file to follow."""

    role: Role
    names: tuple[str, ...]  # newest first

    def name_in(self, blobs: Mapping[str, str]) -> str:
        for name in self.names:
            if name in blobs:
                return name
        return self.names[0]


def changed_pairs(files: Sequence[Tracked], before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, Pair]:
    """The two blobs of each file that changed, by the file's newest name."""
    pairs = {}
    if before is not after:
        for file in files:
            old, new = before.get(file.name_in(before), ""), after.get(file.name_in(after), "")
            if old != new:
                pairs[file.names[0]] = Pair(old, new, file.role.name, file.names[0])
    return pairs


class Placed(NamedTuple):
    key: Key
    gap: Key | None  # the last unchanged entry above it


class Difference(NamedTuple):
    gone: Sequence[Placed] = ()
    come: Sequence[Placed] = ()
    vanished: Collection[tuple[str, ...]] = ()  # the sections that went
    fates: Mapping[str, Fate] = {}  # that the new version declares
    is_old_unreadable: bool = False  # so what came may be older


Differ = Callable[[Pair], Difference]
FileReader = Callable[[str, str], bytes]  # given a blob and its path

Section = tuple[str, ...]
Name = str | tuple[str, int]  # an entry's text, with its number if it is a later copy of one in its section


class _Contents(NamedTuple):
    """A file's entries. Few change at a time, so a `Key` is made only for those."""

    runs: Sequence[tuple[Section, Sequence[Name]]]  # in order, and none empty
    sections: dict[Section, set[Name]]
    text: str = ""
    is_unreadable: bool = False


def keys_of(document: Document, role: Role) -> list[Key]:
    """A key for each entry, in order."""
    return [_key(name, section) for section, names in _contents(document, role).runs for name in names]


def entries_by_key(document: Document, role: Role) -> dict[Key, Entry]:
    return dict(zip(keys_of(document, role), document.entries, strict=True))


def differ(read_blob: FileReader) -> Differ:
    @lru_cache(maxsize=24)
    def contents(blob: str, name: str, path: str) -> _Contents:
        role = _ROLES.get(name, NO_ROLE)
        if blob:
            data = read_blob(blob, path)
            text = decode_old(data)
            found = _contents(Document(text, role.grouping, has_labels=role.has_labels), role)
            return found._replace(text=text, is_unreadable=cannot_be_text(data))
        return _Contents([], {})

    def between(pair: Pair) -> Difference:
        before = contents(pair.old, pair.role, pair.path)
        after = contents(pair.new, pair.role, pair.path)
        vanished, fates = before.sections.keys() - after.sections, declared(after.text, before.text)
        if fates:
            fates = with_items_of_lists(fates, _ROLES.get(pair.role, NO_ROLE).read(before.text))
        return Difference(_only_in(before, after), _only_in(after, before), vanished, fates, before.is_unreadable)

    return between


def _contents(document: Document, role: Role) -> _Contents:
    if role.grouping:
        words = {entry: record.words for entry, record in role.known_by(document).items()}
        runs = [(entry.section, [words.get(entry, entry.text)]) for entry in document.entries]
    else:
        runs = list(texts_by_section(document.text, document.has_labels))
    found = _gathered(runs)
    if sum(map(len, found.sections.values())) == sum([len(texts) for _, texts in runs]):
        return found
    seen: dict[Hashable, Iterator[int]] = defaultdict(count)

    def named(text: str, section: Section) -> Name:
        return (text, copy) if (copy := next(seen[text, section])) else text

    return _gathered([(section, [named(text, section) for text in texts]) for section, texts in runs])


def _gathered(runs: Sequence[tuple[Section, Sequence[Name]]]) -> _Contents:
    sections: dict[Section, set[Name]] = defaultdict(set)
    for section, names in runs:
        sections[section].update(names)
    return _Contents(runs, sections)


def _key(name: Name, section: Section) -> Key:
    return (name, section, 0) if isinstance(name, str) else (name[0], section, name[1])


def _only_in(ours: _Contents, theirs: _Contents) -> list[Placed]:
    found: list[Placed] = []
    gap = None
    for section, names in ours.runs:
        last = -1
        for name in filterfalse(theirs.sections.get(section, ()).__contains__, names):
            at = names.index(name, last + 1)
            gap, last = gap if at == last + 1 else _key(names[at - 1], section), at
            found.append(Placed(_key(name, section), gap))
        if last + 1 < len(names):
            gap = _key(names[-1], section)
    return found
