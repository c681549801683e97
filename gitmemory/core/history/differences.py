"""Find the entries that were removed and added between two versions of a file.

An entry is one list item, table row or paragraph. Entries are compared by their exact text and headings, so an edited
entry shows up as one removed and one added. A file's role (memory, ledger, todo and so on) says how it is parsed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse, takewhile
from operator import eq
from typing import NamedTuple

from gitmemory.core.base.encryption import is_encrypted_or_binary
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE, Role
from gitmemory.core.history.database import EntryKey
from gitmemory.core.markdown.declarations import DeclaredOutcome, read_final_outcomes
from gitmemory.core.markdown.document import Document, texts_by_section
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.legacy_lists import extend_outcomes_to_list_items
from gitmemory.core.markdown.limits import decode_leniently

Section = tuple[str, ...]  # the headings above an entry, outermost first

_ROLES_BY_NAME = ROLES | {DATA.name: DATA, NOTES.name: NOTES}


class BlobPair(NamedTuple):
    """The blob ids of two versions of one file. An id is "" where the file does not exist."""

    old: str
    new: str
    role: str  # the name of the file's role
    path: str  # decides which git filter both blobs are read through


class TrackedFile(NamedTuple):
    """A file that is followed through the history, across renames."""

    role: Role
    paths: tuple[str, ...]  # all the paths that it has had, newest first

    @property
    def newest_path(self) -> str:
        return self.paths[0]

    def path_in(self, blobs: Mapping[str, str]) -> str:
        """Return the file's path in a commit with these blobs, or its newest path if it is not in that commit."""
        for path in self.paths:
            if path in blobs:
                return path
        return self.newest_path


def find_changed_blobs(
    files: Sequence[TrackedFile], before: Mapping[str, str], after: Mapping[str, str]
) -> dict[str, BlobPair]:
    """Return the old and new blob of each file that changed, by its newest path. The mappings go from path to blob."""
    if before is after:
        return {}
    pairs = {}
    for file in files:
        old_blob = before.get(file.path_in(before), "")
        new_blob = after.get(file.path_in(after), "")
        if old_blob != new_blob:
            pairs[file.newest_path] = BlobPair(old_blob, new_blob, file.role.name, file.newest_path)
    return pairs


class ChangedEntry(NamedTuple):
    """An entry that is in only one of two versions of a file."""

    key: EntryKey
    anchor: EntryKey | None  # the nearest unchanged entry above it


class Difference(NamedTuple):
    """How the entries of a file changed."""

    removed: Sequence[ChangedEntry] = ()
    added: Sequence[ChangedEntry] = ()
    removed_sections: Collection[Section] = ()
    outcomes: Mapping[
        str, DeclaredOutcome
    ] = {}  # what the new version declares about removed entries, by their wording
    is_old_unreadable: bool = False  # if so, entries that seem to be added may be older


Differ = Callable[[BlobPair], Difference]
FileReader = Callable[[str, str], bytes]  # takes a blob id and its path, and returns the file's content

# An entry within its section: its text or, if it repeats an earlier entry there, its text and its copy number.
# Only a few entries change at a time, so a full Key is built only for those.
_ShortKey = str | tuple[str, int]
_Group = tuple[Section, Sequence[_ShortKey]]  # consecutive entries under the same headings


class _ParsedFile(NamedTuple):
    groups: Sequence[_Group]  # in file order; none is empty
    entries_by_section: dict[Section, set[_ShortKey]]
    text: str = ""
    is_unreadable: bool = False


def keys_of(document: Document, role: Role) -> list[EntryKey]:
    """Return the key of each entry, in order."""
    groups = _parse_entries(document, role).groups
    return [_full_key(short_key, section) for section, short_keys in groups for short_key in short_keys]


def entries_by_key(document: Document, role: Role) -> dict[EntryKey, Entry]:
    return dict(zip(keys_of(document, role), document.entries, strict=True))


def make_differ(read_blob: FileReader) -> Differ:
    """Return a function that compares the two blobs of a pair. It caches recently parsed blobs."""

    @lru_cache(maxsize=24)
    def parse_blob(blob: str, role_name: str, path: str) -> _ParsedFile:
        if not blob:
            return _ParsedFile([], {})
        role = _ROLES_BY_NAME.get(role_name, NO_ROLE)
        data = read_blob(blob, path)
        text = decode_leniently(data)
        document = Document(text, role.grouping, has_labels=role.has_labels)
        return _parse_entries(document, role)._replace(text=text, is_unreadable=is_encrypted_or_binary(data))

    def compare(pair: BlobPair) -> Difference:
        before = parse_blob(pair.old, pair.role, pair.path)
        after = parse_blob(pair.new, pair.role, pair.path)

        outcomes = read_final_outcomes(after.text, before.text)
        if outcomes:
            role = _ROLES_BY_NAME.get(pair.role, NO_ROLE)
            outcomes = extend_outcomes_to_list_items(outcomes, role.read(before.text))

        first_group = _find_last_equal_group(before, after)
        removed = _find_entries_only_in(before, after, first_group)
        added = _find_entries_only_in(after, before, first_group)
        removed_sections = before.entries_by_section.keys() - after.entries_by_section.keys()
        return Difference(removed, added, removed_sections, outcomes, before.is_unreadable)

    return compare


def _parse_entries(document: Document, role: Role) -> _ParsedFile:
    if role.grouping:
        # In a file of records, such as the directives, the role says which words identify each record.
        identifying_texts = {entry: record.words for entry, record in role.partial_text_records(document).items()}
        groups = [(entry.section, [identifying_texts.get(entry, entry.text)]) for entry in document.entries]
    else:
        groups = texts_by_section(document.text, document.has_labels)

    parsed = _index_by_section(groups)
    entry_count = sum([len(texts) for _, texts in groups])
    distinct_count = sum([len(short_keys) for short_keys in parsed.entries_by_section.values()])
    if distinct_count == entry_count:
        return parsed
    return _index_by_section(_number_copies(groups))


def _number_copies(groups: Sequence[tuple[Section, Sequence[str]]]) -> list[_Group]:
    """Return the groups, with a copy number added to each text that is already in its section."""
    counts: dict[tuple[str, Section], int] = defaultdict(int)
    numbered_groups: list[_Group] = []
    for section, texts in groups:
        short_keys: list[_ShortKey] = []
        for text in texts:
            copy_number = counts[text, section]
            counts[text, section] += 1
            short_keys.append((text, copy_number) if copy_number else text)
        numbered_groups.append((section, short_keys))
    return numbered_groups


def _index_by_section(groups: Sequence[_Group]) -> _ParsedFile:
    entries_by_section: dict[Section, set[_ShortKey]] = defaultdict(set)
    for section, short_keys in groups:
        entries_by_section[section].update(short_keys)
    return _ParsedFile(groups, entries_by_section)


def _full_key(short_key: _ShortKey, section: Section) -> EntryKey:
    if isinstance(short_key, str):
        return short_key, section, 0
    text, copy_number = short_key
    return text, section, copy_number


def _find_last_equal_group(before: _ParsedFile, after: _ParsedFile) -> int:
    """Return the index of the last group before the first that differs, or 0. Nothing above it can be an anchor."""
    equal_count = sum(takewhile(bool, map(eq, before.groups, after.groups)))
    return max(0, equal_count - 1)


def _find_entries_only_in(file: _ParsedFile, other_file: _ParsedFile, first_group: int) -> list[ChangedEntry]:
    """Return the entries of `file` that `other_file` lacks, in order, starting at the group with this index."""
    changed = []
    anchor = None
    for section, short_keys in file.groups[first_group:]:
        is_unchanged = other_file.entries_by_section.get(section, ()).__contains__
        next_index = 0  # the index after the last changed entry
        # This runs for each commit, and filterfalse() skips the many unchanged entries faster than an `if` would.
        for short_key in filterfalse(is_unchanged, short_keys):
            index = short_keys.index(short_key, next_index)
            if index > next_index:  # the entry above is unchanged
                anchor = _full_key(short_keys[index - 1], section)
            changed.append(ChangedEntry(_full_key(short_key, section), anchor))
            next_index = index + 1
        if next_index < len(short_keys):  # the group ends with an unchanged entry
            anchor = _full_key(short_keys[-1], section)
    return changed
