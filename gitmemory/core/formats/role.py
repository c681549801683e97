"""What a role is: how its file is read, what identifies an entry, and the traits that the rules and writers go by."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.markdown.document import Document, Grouping
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text.words import plain


class Order(Enum):
    NEWEST_FIRST = auto()
    OLDEST_FIRST = auto()
    BY_HAND = auto()


class Record(NamedTuple):
    """An entry, with the words that are its own and what stays the same when they are laid out anew."""

    identity: str
    entry: Entry
    words: str


class Overlap(NamedTuple):
    """In a merge, the lines of those entries that the other side added which need more than a look at their words."""

    doubled: Collection[int] = ()  # we added the same thing, in other words
    separate: Collection[int] = ()  # another thing, even if we added the same words


class Role:
    """The defaults are those of a file that has no role, such as the config or a skill."""

    name = ""  # its key under [files] and [caps]
    cues: tuple[str, ...] = ()  # words that give the role to a file that no config names
    order = Order.BY_HAND
    is_dated = False  # its entries need a date
    is_dated_by_heading = False  # an entry is usually a dated heading with the text below it
    is_owners = False  # a change must be disclosed, and no writer makes one
    is_pruned = False  # its entries come and go, and `compact` shrinks it
    may_be_many = False  # it may have several files
    has_labels = False  # a line that only introduces a list works as a heading
    is_merged = True  # by entry, through the merge driver
    is_searched = True  # by `search` and `log`, without being named
    dating_advice = "start it with its date, as in {today}."

    @property
    def grouping(self) -> Grouping | None:
        """How blocks make entries. None makes each block one."""
        return None

    def read(self, text: str, cache: object = None) -> Document:
        return _document(text, self.grouping, cache=cache, has_labels=self.has_labels)

    def known_by(self, document: Document) -> Mapping[Entry, Record]:
        """The entries that are known by a part of their text. Any other is known by all of it."""
        return {}

    def dated(self, document: Document, entries: list[Entry]) -> list[Entry]:
        """The entries, among these, that need a date."""
        return entries

    def records(self, document: Document) -> list[Record]:
        """The entries that say something."""
        return [Record(plain(entry.text), entry, entry.text) for entry in document.entries if not entry.marks.is_filler]

    def is_revision(self, old: Record, new: Record, documents: tuple[Document, Document]) -> bool | None:
        """Whether `new` is `old` as someone edited it, or None if only their wording can say. Each has its document."""
        return None

    def standing(self, document: Document) -> list[Entry]:
        """The entries that would be missed."""
        return [entry for entry in document.entries if not entry.marks.is_filler]

    def readable(self, document: Document) -> list[Entry]:
        """The entries that are read as what the role keeps."""
        return document.entries

    def task_name(self, entry: Entry) -> str:
        """Return the words that a task keeps when it is blocked, unblocked or ticked, or "" if it is no task."""
        return ""

    def overlap(self, base: Document, ours: Document, theirs: Document) -> Overlap:
        return Overlap()

    def doubts(self, base: Document, ours: Document, theirs: Document) -> list[str]:
        """What a merge of these keeps twice because it cannot tell whether that is one thing or two."""
        return []

    def copies(self, document: Document) -> list[Entry]:
        """The entries that are surely another one again, and so no records."""
        return []

    def tidied(self, document: Document, *sides: Document) -> Document:
        """A file whose entries were just put together from these `sides`, with what follows from them made right."""
        return document


class Disturbance(NamedTuple):
    entry: Entry
    message: str
    help: str


class AppendOnly(Role, ABC):
    """A role whose entries are a record, and stay as they were written."""

    order = Order.OLDEST_FIRST
    is_dated = True
    noun: str  # for one record
    correction: str  # what to do in place of an edit

    @abstractmethod
    def disturbance(self, before: Document, now: Document) -> Disturbance | None:
        """The first record that means something else now, though its words are as they were."""

    def has_only_grown(self, before: Document, now: Document) -> bool:
        """True only if every record is surely still there. It spares a long file the comparison of each."""
        return False

    def flaws(self, document: Document) -> Mapping[int, set[str]]:
        """The parts of each line, other than its date, that have a finding of their own and so may be mended."""
        return {}

    def superseded(self, before: Document, now: Document, fresh: Sequence[Record]) -> set[int]:
        """The lines of the old records that may go, as another record says all that they said."""
        return set()

    def uncarried(self, before: Document, now: Document, fresh: Sequence[Record]) -> str:
        """What must be carried forward after old records were archived, and is not."""
        return ""


def beyond(records: Sequence[Record], others: Sequence[Record]) -> list[Record]:
    """The records that the others lack. Of several with one identity, the last are the extra ones."""
    held = Counter(each.identity for each in others)
    found = []
    for record in records:
        held[record.identity] -= 1
        if held[record.identity] < 0:
            found.append(record)
    return found


NO_ROLE = Role()

_document = lru_cache(maxsize=16)(Document)  # one operation reads a file often, and in an audit it is the next parent
