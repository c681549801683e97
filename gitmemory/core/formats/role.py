"""The base classes for roles.

A file's *role* is what it is for: charter, directives, ledger, to-do list, memory or notes. The role decides how the
file is split into *entries* (list items, table rows or paragraphs) and what identifies an entry. Its class attributes
tell the rules, the merge and the writing commands how to treat the file.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.markdown.document import Document, Grouping
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text.words import strip_formatting

# One operation reads the same file many times, and in an audit each version is also the parent of the next commit.
_cached_document = lru_cache(maxsize=16)(Document)


class Order(Enum):
    """The order in which a file keeps its entries."""

    NEWEST_FIRST = auto()
    OLDEST_FIRST = auto()
    BY_HAND = auto()


class Record(NamedTuple):
    """An entry, with the key by which it is recognised in another version of the file."""

    identity: str  # stays the same when the entry is only reformatted
    entry: Entry
    words: str  # the entry's text; for a directive, without the agent's replies


class Overlap(NamedTuple):
    """The entries that "theirs" added in a merge, and whose words alone do not show whether "ours" added them too.

    Both fields contain line numbers in "theirs".
    """

    duplicate_lines: Collection[int] = ()  # we added the same thing, in other words
    distinct_lines: Collection[int] = ()  # a different thing, even if we added the same words


class Role:
    """What a file is for. The defaults describe a file that has no role, such as the config or a skill."""

    name = ""  # its key under [files] and [caps] in the config
    # A file that the config does not list gets this role if its name has one of these words.
    filename_hints: tuple[str, ...] = ()
    order = Order.BY_HAND
    is_dated = False  # each entry needs a date
    is_dated_by_heading = False  # an entry is usually a dated heading with the text below it
    belongs_to_owner = False  # a change needs a Charter-Change trailer, and gitmemory's commands never make one
    is_pruned = False  # removing entries is normal, and `compact` shrinks the file
    allows_several_files = False  # several files can have this role
    has_labels = False  # a line that only introduces a list, such as "Reasons:", works as a heading
    is_merged = True  # the merge driver merges the file entry by entry
    is_searched = True  # `search` and `log` cover the file by default
    dating_advice = "start it with its date, as in {today}."  # the help text for an entry with no date

    @property
    def grouping(self) -> Grouping | None:
        """The function that groups the file's blocks into entries, or None if each block is one entry."""
        return None

    def read(self, text: str, cache: object = None) -> Document:
        return _cached_document(text, self.grouping, cache=cache, has_labels=self.has_labels)

    def partial_text_records(self, document: Document) -> Mapping[Entry, Record]:
        """Return the record of each entry that is identified by only a part of its text.

        Every other entry is identified by all of its text.
        """
        return {}

    def entries_needing_date(self, document: Document, entries: list[Entry]) -> list[Entry]:
        """Return those of `entries` that need a date."""
        return entries

    def records(self, document: Document) -> list[Record]:
        """Return a record for each entry, except for placeholders such as "None yet"."""
        return [
            Record(strip_formatting(entry.text), entry, entry.text)
            for entry in document.entries
            if not entry.marks.is_filler
        ]

    def is_revision(self, old: Record, new: Record, old_document: Document, new_document: Document) -> bool | None:
        """Return whether `new` is an edited version of `old`, or None if the caller must judge by their wording."""
        return None

    def live_entries(self, document: Document) -> list[Entry]:
        """Return the entries whose removal would be a loss. That leaves out placeholders and finished tasks."""
        return [entry for entry in document.entries if not entry.marks.is_filler]

    def recognized_entries(self, document: Document) -> list[Entry]:
        """Return the entries that the role recognises as its content. For a to-do list, those are the tasks."""
        return document.entries

    def task_name(self, entry: Entry) -> str:
        """Return the words that a task keeps when it is blocked, unblocked or ticked, or "" if it is not a task."""
        return ""

    def find_overlap(self, base: Document, ours: Document, theirs: Document) -> Overlap:
        """Return which of their new entries duplicate one of ours, and which do not, where the words would mislead."""
        return Overlap()

    def merge_warnings(self, base: Document, ours: Document, theirs: Document) -> list[str]:
        """Return a warning for each pair of entries that a merge keeps because it cannot tell if they are the same."""
        return []

    def find_copies(self, document: Document) -> list[Entry]:
        """Return the entries that are certainly copies of another entry. `records` leaves them out."""
        return []

    def tidy_after_merge(self, document: Document, *sides: Document) -> Document:
        """Return a file that was just merged from `sides`, with its list numbers or totals brought up to date."""
        return document


class IndirectEdit(NamedTuple):
    """A record whose meaning changed although its text did not, with the message and help text for the finding."""

    entry: Entry
    message: str
    help: str


class AppendOnly(Role, ABC):
    """A role whose entries must stay as they were written: the directive log and the ledger."""

    order = Order.OLDEST_FIRST
    is_dated = True
    noun: str  # what messages call one record, such as "ledger row"
    allows_editing_causes = False  # a `(because: ...)` mark may be added to an old record, fixed or dropped
    correction: str  # the help text that says what to do instead of editing a record

    @abstractmethod
    def find_indirect_edit(self, before: Document, now: Document) -> IndirectEdit | None:
        """Return the first record whose meaning changed although its text did not, or None."""

    def has_only_grown(self, before: Document, now: Document) -> bool:
        """Return True only if every old record is certainly still there. This is a shortcut for long files."""
        return False

    def find_fixable_parts(self, document: Document) -> Mapping[int, set[str]]:
        """Map each record's line to the parts that break a rule and so may be edited, such as {"source"}.

        The date is not covered here, since it is checked in the same way for every role.
        """
        return {}

    def find_superseded_lines(self, before: Document, now: Document, added_records: Sequence[Record]) -> set[int]:
        """Return the lines of the old records that may be removed, because another record says all that they said."""
        return set()

    def describe_missing_balance(self, before: Document, now: Document, added_records: Sequence[Record]) -> str:
        """Return the amount that still has to be carried forward after old records were archived, or ""."""
        return ""


def subtract_records(records: Sequence[Record], others: Sequence[Record]) -> list[Record]:
    """Return the records that are not in `others`, comparing by identity.

    Duplicates are counted: if `records` has three with one identity and `others` has one, the last two are returned.
    """
    remaining = Counter(record.identity for record in others)
    extra_records = []
    for record in records:
        remaining[record.identity] -= 1
        if remaining[record.identity] < 0:
            extra_records.append(record)
    return extra_records


NO_ROLE = Role()
