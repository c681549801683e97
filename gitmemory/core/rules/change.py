"""The input of every rule: a `Change`, which is a commit or a commit in the making, with each file before and after.

An *entry* is one list item, table row or paragraph. A *finding* is one problem that a rule reports. A file's *role* is
what it is for, such as the memory or the ledger.
"""

from __future__ import annotations

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple, Protocol, TypeVar

from gitmemory.core.base.author import Author, Signature
from gitmemory.core.base.config import Config
from gitmemory.core.base.layouts import SizeLimit
from gitmemory.core.base.model import Finding, Place
from gitmemory.core.formats.role import Role
from gitmemory.core.markdown.declarations import (
    DeclaredOutcome,
    read_final_outcomes,
    select_forgotten_wordings,
    without_repeated_reasons,
    wording_hash,
)
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.legacy_lists import extend_outcomes_to_list_items
from gitmemory.core.matching.matcher import Link, match_entries
from gitmemory.core.rules.support import SourceOpener
from gitmemory.core.text import tags
from gitmemory.core.text.keywords import Keywords
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import find_secrets, may_span_lines
from gitmemory.core.text.words import shorten, strip_formatting

T = TypeVar("T", bound=Hashable)

SHORT_COMMIT_ID_CHARS = 12

_MAX_EXCERPT_CHARS = 200
_MAX_COLUMN_IN_EXCERPT = 140  # if the problem is further right than this, the excerpt skips the start of the line
_CONTEXT_CHARS = 60  # how far before the problem such an excerpt starts
# Python counts these control characters as whitespace, so unless they are escaped, `shorten` hides them.
_ESCAPE_BY_SPACE_CONTROL = {ord(control): f"\\x{ord(control):02x}" for control in "\x0b\x0c\r\x1c\x1d\x1e\x1f\x85"}

# These are cached because, in an audit, most entries and lines of one commit are in the next commit too.
cached_plain = lru_cache(maxsize=8192)(strip_formatting)
_secrets_in_line = lru_cache(maxsize=8192)(find_secrets)


class Severity(StrEnum):
    """How serious a rule thinks a problem is. It is kept in `Finding.level` until `levels.py` sets the real level."""

    MINOR = "warning"  # never blocks a commit
    NORMAL = "usual"
    CRITICAL = "error"  # blocks a commit even if the config is not strict


class History(Protocol):
    """The questions that a rule can ask about the commits before a change."""

    is_partial: bool  # only the recent commits were read
    is_shallow: bool  # the clone lacks the older commits

    def first_written(self, path: str, texts: Collection[str]) -> dict[str, int]:
        """Return a number for each of the entry texts that the file ever had. An earlier text has a lower number."""

    def killed_ideas(self) -> list[str]:
        """Return the texts of earlier entries that recorded an idea as killed."""

    def retractions(self) -> list[str]:
        """Return the texts of earlier entries that retracted a belief as false."""

    def find_unknown_ids(self, ids: Collection[str]) -> set[str]:
        """Return those of the ids that no entry has had, before the change or after it."""


class Strictness(NamedTuple):
    """The settings, other than its role, that decide how a file is checked."""

    is_strict: bool = True  # if False, only secrets, conflict markers and the rules set to "error" block a commit
    is_named_in_config: bool = (
        True  # a setting names the file; any other file may be deleted with a Charter-Change trailer
    )
    is_primary: bool = True  # it is the file of its role that gitmemory's commands write to
    is_capped: bool = True  # the size cap of its role applies to it
    limits: Sequence[
        tuple[SizeLimit, int]
    ] = ()  # another tool's size limits, each with the part that other files use up
    is_exempt_from_style: bool = False  # nobody chose our style for this file, so only the rules that protect it apply
    is_guessed: bool = False  # only the charter's wording gives it a role, so nothing but a secret in it is an error
    read_error: str = ""  # why the file could be read only in part


@dataclass(frozen=True)
class FileChange:
    """The versions of one file in a change. A version in which the file does not exist is None."""

    path: str
    role: Role  # NO_ROLE for the config, and for files in skills/, schedules/, runs/ and quarantine/
    after: Document | None
    parents: tuple[Document | None, ...]  # the file in each parent commit
    base: Document | None  # the file in the merge base, if the change is a merge
    became_link: bool  # the file was replaced by a symbolic link
    history: History | None
    strictness: Strictness
    origins: Sequence[tuple[str, str]]  # for each parent, its commit id and the path that the file has there

    @property
    def new_document(self) -> Document:
        """The file after the change. It is empty if the file was deleted."""
        return self.after or self.role.read("")

    @property
    def old_documents(self) -> list[Document]:
        """The file before the change, in each parent that has it."""
        return [document for document in self.parents if document is not None]

    @property
    def old_entries(self) -> list[Entry]:
        """The entries before the change, from all parents."""
        return list(chain.from_iterable(document.entries for document in self.old_documents))

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    @property
    def has_single_old_version(self) -> bool:
        """Whether the file existed before the change, and the change is not a merge."""
        return len(self.parents) == 1 and self.parents[0] is not None

    @cached_property
    def flat(self) -> FileChange:
        """The same change, with each nested list read as one entry. It is `self` if that makes no difference."""
        if not self.role.has_labels or not any(
            document.labels for document in (self.new_document, *self.old_documents)
        ):
            return self
        return replace(
            self,
            after=self.after.without_labels if self.after else None,
            parents=tuple(parent.without_labels if parent else None for parent in self.parents),
            base=self.base.without_labels if self.base else None,
        )

    @cached_property
    def new_lines(self) -> list[tuple[int, str]]:
        """The number and text of each line that no parent has.

        The comment in which gitmemory lists forgotten entries is rewritten each time, so its old reasons are left out.
        """
        if not self.old_documents:
            return list(enumerate(self.new_document.lines, 1))

        old_lines = {line for document in self.old_documents for line in document.lines}
        old_texts = [document.text for document in self.old_documents]
        return [
            (number, without_repeated_reasons(line, *old_texts))
            for number, line in enumerate(self.new_document.lines, 1)
            if line not in old_lines
        ]

    def new_lines_with(self, keywords: Keywords) -> list[tuple[int, str]]:
        """Return the new lines that, in lower case, contain any of the keywords."""
        return [self.new_lines[index] for index in keywords.find_line_indexes(self._lowered_new_lines)]

    @property
    def may_gain_secret(self) -> bool:
        """A quick test for a new secret. It may be wrong when it is True, but never when it is False."""
        if not self.old_documents:
            return True  # one scan of the whole text is faster than a scan of each line
        return self._may_have_multiline_secret or any(_secrets_in_line(line) for _, line in self.new_lines)

    @cached_property
    def _may_have_multiline_secret(self) -> bool:
        return may_span_lines(self.new_document.text)

    @cached_property
    def changed_entries(self) -> list[Entry]:
        """The entries that were added, edited or moved: those that no parent has under the same headings."""
        old_contents = {entry.content_key for entry in self.old_entries}
        return [
            entry
            for entry in self.new_document.entries
            if entry.content_key not in old_contents and not entry.marks.is_filler
        ]

    @cached_property
    def declared_outcomes(self) -> Mapping[str, DeclaredOutcome]:
        """What `forget` or `--replaces` recorded about each entry that the change removes, keyed by its wording."""
        old_texts = [document.text for document in self.old_documents]
        outcomes = read_final_outcomes(self.new_document.text, *old_texts)
        if outcomes:
            for document in self.old_documents:
                outcomes = extend_outcomes_to_list_items(outcomes, document)
        return outcomes

    @cached_property
    def rewrite_links(self) -> list[tuple[Entry, Entry, Link]]:
        """An (old entry, new entry, link) triple for each entry that was rewritten."""
        links: list[tuple[Entry, Entry, Link]] = []
        for document in self.old_documents:
            links += match_entries(document.entries, self.new_document.entries)

        forgotten = select_forgotten_wordings(self.declared_outcomes)
        if not forgotten:
            return links
        return [(old, new, link) for old, new, link in links if wording_hash(old.text) not in forgotten]

    def old_copies_of(self, entry: Entry) -> list[Entry]:
        """Return the old entries that have the same words as `entry`, under any heading and with any causes."""
        words = cached_plain(entry.without_causes.text)
        if words not in self._old_wordings:
            return []
        return self._old_entries_by_wording.get(words, [])

    def earlier_versions(self, entry: Entry) -> list[Entry]:
        """Return the old entries that `entry` was copied, moved or rewritten from."""
        return self.old_copies_of(entry) or self._old_entries_by_rewrite.get(entry, [])

    def is_restored(self, entry: Entry) -> bool:
        """Return whether the change brings an entry back from the file's history, word for word."""
        return entry.text in self.first_written

    def find_new_problems(self, problems_of: Callable[[Entry], Iterable[T]]) -> Iterator[tuple[Entry, list[T]]]:
        """Yield each changed entry that has problems which its earlier versions lacked, with those problems.

        An entry that is restored from the history is skipped.
        """
        for entry in self.changed_entries:
            problems = list(problems_of(entry))
            if not problems:
                continue

            old_problems: set[T] = set()
            for old_entry in self.earlier_versions(entry):
                old_problems.update(problems_of(old_entry))

            new_problems = [problem for problem in problems if problem not in old_problems]
            if new_problems and not self.is_restored(entry):
                yield entry, new_problems

    def count_required(self, items_of: Callable[[Document], Iterable[T]]) -> Counter[T]:
        """Return the items, such as lines or entries, that the new file must have in order to have lost nothing.

        Those are the items of the parents. A merge need not keep an item that one of its branches removed.
        """
        parent_counts = [Counter(items_of(document) if document else ()) for document in self.parents]
        if not self.is_merge:
            return parent_counts[0] if parent_counts else Counter()

        base_counts = Counter(items_of(self.base) if self.base else ())
        required: Counter[T] = Counter()
        for item in dict.fromkeys(chain.from_iterable(parent_counts)):
            counts = [parent[item] for parent in parent_counts]
            if min(counts) < base_counts[item]:  # a branch removed it on purpose
                required[item] = min(counts)
            else:
                required[item] = max(counts)
        return +required  # drop the zeros

    @cached_property
    def first_written(self) -> Mapping[str, int]:
        """The result of `History.first_written` for the entry texts that the change adds or removes."""
        if not self.history or not self.parents:
            return {}

        added_texts = [entry.text for entry in self.changed_entries if not self.old_copies_of(entry)]
        if not added_texts:
            return {}

        current_texts = {entry.text for entry in self.new_document.entries}
        removed_texts = [entry.text for entry in self.old_entries if entry.text not in current_texts]
        return self.history.first_written(self.path, {*added_texts, *removed_texts})

    def finding(
        self,
        where: Entry | int,
        message: str,
        fix: str,
        point_at: str = "",
        *,
        excerpt: str | None = None,
        is_minor: bool = False,
        is_critical: bool = False,
        related: tuple[Place, ...] = (),
    ) -> Finding:
        """Return a finding for an entry or a line number of the new file, with any secret in its texts masked.

        `message` says what is wrong, and `fix` what to do. The finding's column is that of the text `point_at`. It
        quotes its line, unless `excerpt` gives another text, such as one that was deleted. `is_minor` and `is_critical`
        choose its `Severity`. The rule's name and the final level are filled in later.
        """
        line, column = _find_position(self.new_document.lines, where, point_at)

        if excerpt is None:
            excerpt = self._masked_line(line)
            if column > _MAX_COLUMN_IN_EXCERPT:
                excerpt = "…" + excerpt[column - _CONTEXT_CHARS :]
            excerpt = excerpt.removesuffix("\r").translate(_ESCAPE_BY_SPACE_CONTROL)
        else:
            excerpt = redact(excerpt)

        if is_minor:
            severity = Severity.MINOR
        elif is_critical:
            severity = Severity.CRITICAL
        else:
            severity = Severity.NORMAL

        return Finding(
            rule="",
            level=severity,
            path=self.path,
            line=line,
            column=column,
            message=redact(message),
            help=redact(fix),
            excerpt=shorten(excerpt, _MAX_EXCERPT_CHARS),
            related=related,
        )

    def undo_command(self, parent: int = 0) -> str:
        """Return a command that brings the old file back. It names the commit, so it still works after HEAD moves."""
        commit, path = self.origins[parent] if self.origins else ("HEAD", self.path)
        return f"git checkout {commit[:SHORT_COMMIT_ID_CHARS]} -- {shlex.quote(path)}"

    def _masked_line(self, line_number: int) -> str:
        """Return a line of the new file with any secret masked, even one that starts on an earlier line."""
        line = _get_line(self.new_document.lines, line_number)
        if self._may_have_multiline_secret or _secrets_in_line(line):
            return _get_line(self.new_document.masked_lines, line_number)
        return line

    @cached_property
    def _lowered_new_lines(self) -> str:
        return "\n".join([line for _number, line in self.new_lines]).lower()

    @cached_property
    def _old_wordings(self) -> set[str]:
        """The keys of `_old_entries_by_wording`, found in one fast pass.

        Most new entries have no copy, so this usually saves building that index for a long ledger.
        """
        separator = "\0"  # a readable file never contains this
        all_text = separator.join([entry.text for entry in self.old_entries])
        if tags.BECAUSE in all_text.lower():
            all_text = separator.join([entry.without_causes.text for entry in self.old_entries])
        return set(strip_formatting(all_text).split(separator))

    @cached_property
    def _old_entries_by_wording(self) -> Mapping[str, list[Entry]]:
        index = defaultdict(list)
        for entry in self.old_entries:
            index[cached_plain(entry.without_causes.text)].append(entry)
        return dict(index)

    @cached_property
    def _old_entries_by_rewrite(self) -> Mapping[Entry, list[Entry]]:
        index = defaultdict(list)
        for old, new, _link in self.rewrite_links:
            index[new].append(old)
        return dict(index)


@dataclass(frozen=True)
class ChangeContext:
    """The facts about a change other than its files, such as its day and its author."""

    today: date
    # Whether the commit message has a Charter-Change trailer. None while the change has no message yet.
    has_charter_trailer: bool | None
    author: Author
    signature: Callable[[], Signature] | None  # None until it is a commit
    history: History | None
    removes_duplicates: bool = field(
        default=False, kw_only=True
    )  # it says that it removes records which a merge duplicated


@dataclass(frozen=True)
class Change(ChangeContext):
    """A commit, or a commit in the making.

    No field here has a default, since a field that was left out by mistake would silently turn a rule off. The fields
    that are costly to work out are functions.
    """

    config: Config  # as it was before the change
    files: list[FileChange]  # only those that changed
    memory: Callable[[], Mapping[str, Document]]  # all the memory files by path, changed or not
    other_markdown_texts: Callable[
        [str], list[str]
    ]  # the texts of the changed Markdown files with no role, except the given path
    source_opener: SourceOpener  # opens what an entry names as its source
    rewrites_history: bool  # it is a push that drops commits which must stay, or that brings back purged commits
    undone_beliefs: Callable[
        [], list[str]
    ]  # a retraction for each belief that the owner took back with `gitmemory undo`
    index_findings: Callable[[], list[Finding]]  # the problems that the change causes in an index of topic files

    @cached_property
    def removed_lines(self) -> set[str]:
        """The lines that the change removes from any of its files."""
        removed: set[str] = set()
        for file in self.files:
            for document in file.old_documents:
                removed |= set(document.lines) - set(file.new_document.lines)
        return removed

    def files_with_role(self, *roles: Role) -> list[FileChange]:
        """Return the changed files that have one of these roles, leaving out deleted files."""
        return self.files_where(lambda role: role in roles)

    def files_where(self, is_wanted: Callable[[Role], bool]) -> list[FileChange]:
        """Return the changed files whose role passes a test, leaving out deleted files."""
        return [file for file in self.files if is_wanted(file.role) and file.after is not None]


def _get_line(lines: list[str], line_number: int) -> str:
    """Return a line, counting from 1, or "" if there is no such line."""
    return lines[line_number - 1] if 1 <= line_number <= len(lines) else ""


def _find_position(lines: list[str], where: Entry | int, text: str) -> tuple[int, int]:
    """Return the line and column of `text` in an entry or a line. If it is not there, return where they start."""
    first_line = where.line if isinstance(where, Entry) else where
    last_line = where.end_line if isinstance(where, Entry) else where
    if not text:
        return first_line, 1

    anywhere = re.escape(text)
    outside_numbers = rf"(?<![\d.:/-]){anywhere}(?![\d:/-])"  # so that "20" is not found inside "2026-03-02"
    for pattern in (outside_numbers, anywhere):
        for line_number in range(first_line, last_line + 1):
            match = re.search(pattern, lines[line_number - 1])
            if match:
                return line_number, match.start() + 1
    return first_line, 1
