"""What a rule is given: one change, with each file before and after it."""

from __future__ import annotations

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol, TypeVar

from gitmemory.core.base.author import Author, Signature
from gitmemory.core.base.config import Config
from gitmemory.core.base.layouts import Limit
from gitmemory.core.base.model import Finding, Place
from gitmemory.core.formats.role import Role
from gitmemory.core.markdown.declarations import Fate, declared, without_heir, without_repeated_reasons, wording
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.former_lists import with_items_of_lists
from gitmemory.core.matching.matcher import Link, match_entries
from gitmemory.core.rules.support import Cited
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import secrets_in
from gitmemory.core.text.secrets.tokens import may_span_lines
from gitmemory.core.text.words import plain, shorten

T = TypeVar("T", bound=Hashable)

_EXCERPT_CHARS, _FAR_RIGHT, _LEAD_IN = 200, 140, 60

# In an audit, most of one commit's entries and lines are the next one's too.
plain_entry = lru_cache(maxsize=8192)(plain)
_secrets_in_line = lru_cache(maxsize=8192)(secrets_in)


class Severity(StrEnum):
    """How serious a rule thinks a problem is. It stands in a finding's level until `rules/levels.py` settles that."""

    MILD = "warning"  # never refuses a commit
    USUAL = "usual"
    GRAVE = "error"  # refuses a commit even where the config is not strict


class History(Protocol):
    is_partial: bool  # only the recent commits were read

    def first_written(self, path: str, texts: Collection[str]) -> dict[str, int]: ...

    def killed_ideas(self) -> list[str]: ...

    def retractions(self) -> list[str]: ...


class Strictness(NamedTuple):
    """What a file is held to, beside its role."""

    is_strict: bool = True  # if not, only secrets, conflict markers and the rules set to "error" refuse a commit
    is_named: bool = True  # by a setting; any other file may be deleted, with disclosure
    is_primary: bool = True  # the writers' file for its role
    is_capped: bool = True
    limits: Sequence[tuple[Limit, int]] = ()  # another tool's, each with how much of it other files use
    is_quiet: bool = False  # nobody chose our house style for it, so only the rules that protect speak
    unreadable: str = ""  # why it was only read as well as it could be


@dataclass(frozen=True)
class FileChange:
    """One file. A version that does not exist is None."""

    path: str
    role: Role  # NO_ROLE for the config, and for files in skills/, schedules/, runs/ and quarantine/
    after: Document | None
    parents: tuple[Document | None, ...]
    base: Document | None  # of a merge
    became_link: bool
    history: History | None
    strictness: Strictness
    origins: Sequence[tuple[str, str]]  # each parent's commit, and the file's path in it

    def finding(
        self,
        where: Entry | int,
        message: str,
        mend: str,
        word: str = "",
        *,
        excerpt: str | None = None,
        is_mild: bool = False,
        is_grave: bool = False,
        related: tuple[Place, ...] = (),
    ) -> Finding:
        """A finding at an entry or a line of the new file, with any secret masked. It points at `word`.

        `excerpt` stands in for the line, for text that is gone. `is_mild` and `is_grave` give its `Severity`.
        `judge` adds the rule's name and settles the level.
        """
        span = range(where.line, where.end_line + 1) if isinstance(where, Entry) else range(where, where + 1)
        line, column = _position(self.now.lines, span, word)
        if excerpt is None:
            excerpt = self._masked_line(line)
            if column > _FAR_RIGHT:
                excerpt = "…" + excerpt[column - _LEAD_IN :]
        else:
            excerpt = redact(excerpt)
        severity = Severity.USUAL
        if is_mild:
            severity = Severity.MILD
        elif is_grave:
            severity = Severity.GRAVE
        texts = redact(message), redact(mend), shorten(excerpt, _EXCERPT_CHARS)
        return Finding("", severity, self.path, line, column, *texts, related=related)

    def undo(self, parent: int = 0) -> str:
        """A command that brings the file back. It names the commit, so it still works once HEAD has moved on."""
        commit, path = self.origins[parent] if self.origins else ("HEAD", self.path)
        return f"git checkout {commit[:12]} -- {shlex.quote(path)}"

    @property
    def now(self) -> Document:
        return self.after or self.role.read("")

    @property
    def befores(self) -> list[Document]:
        return [document for document in self.parents if document is not None]

    @cached_property
    def flat(self) -> FileChange:
        """The same change, read without labels. It is this very object if no version has any."""
        if not self.role.has_labels or not any(document.labels for document in (self.now, *self.befores)):
            return self
        parents = tuple(parent and parent.flat for parent in self.parents)
        return replace(self, after=self.after and self.after.flat, parents=parents, base=self.base and self.base.flat)

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    @cached_property
    def new_lines(self) -> list[tuple[int, str]]:
        """The lines that no parent has. Our own comment is written anew each time, so only its new reasons count."""
        known = {line for before in self.befores for line in before.lines}
        texts = [before.text for before in self.befores]
        new = [(number, line) for number, line in enumerate(self.now.lines, 1) if line not in known]
        return [(number, without_repeated_reasons(line, *texts)) for number, line in new]

    def _masked_line(self, line: int) -> str:
        """Return a line of the new file with any secret masked, even one that starts on an earlier line."""
        lines = self.now.lines
        if may_span_lines(self.now.text) or any(map(_secrets_in_line, lines[line - 1 : line])):
            lines = self.now.masked_lines
        return "".join(lines[line - 1 : line])

    @property
    def may_gain_secret(self) -> bool:
        """A quick test that may say yes wrongly, but never no."""
        return may_span_lines(self.now.text) or any(_secrets_in_line(line) for _, line in self.new_lines)

    @cached_property
    def placed(self) -> list[Entry]:
        """The entries that no parent has in the same section."""
        known = {entry.content for before in self.befores for entry in before.entries}
        return [entry for entry in self.now.entries if entry.content not in known and not entry.marks.is_filler]

    @cached_property
    def fates(self) -> Mapping[str, Fate]:
        """What the change declares of the entries that it takes out, by their wordings."""
        fates = declared(self.now.text, *(before.text for before in self.befores))
        for before in self.befores if fates else ():
            fates = with_items_of_lists(fates, before)
        return fates

    @cached_property
    def links(self) -> list[tuple[Entry, Entry, Link]]:
        """Each rewritten entry, after the one that it continues."""
        links = [link for before in self.befores for link in match_entries(before.entries, self.now.entries)]
        forgotten = without_heir(self.fates)
        return [link for link in links if not forgotten or wording(link[0].text) not in forgotten]

    def copies(self, entry: Entry) -> list[Entry]:
        """The parents' entries with the same words, wherever they stood."""
        words = plain_entry(entry.text)
        return self._by_text.get(words, []) if words in self._wordings else []

    def ancestors(self, entry: Entry) -> list[Entry]:
        return self.copies(entry) or self._rewritten.get(entry, [])

    def is_restored(self, entry: Entry) -> bool:
        return entry.text in self.first_written

    def introduced(self, faults: Callable[[Entry], Iterable[T]]) -> Iterator[tuple[Entry, list[T]]]:
        """Each entry with the faults that it did not have before. An entry restored from history has none."""
        for entry in self.placed:
            if found := list(faults(entry)):
                inherited = {fault for ancestor in self.ancestors(entry) for fault in faults(ancestor)}
                if (fresh := [fault for fault in found if fault not in inherited]) and not self.is_restored(entry):
                    yield entry, fresh

    def owed(self, contents: Callable[[Document], Iterable[T]]) -> Counter[T]:
        """What the result must hold to have lost nothing. A merge does not owe what one of its branches removed."""
        counts = [Counter(contents(document) if document else ()) for document in self.parents]
        if not self.is_merge:
            return counts[0] if counts else Counter()
        base = Counter(contents(self.base) if self.base else ())
        required: Counter[T] = Counter()
        for thing in dict.fromkeys(thing for count in counts for thing in count):
            in_parents = [count[thing] for count in counts]
            if min(in_parents) < base[thing]:  # a branch removed it on purpose
                required[thing] = min(in_parents)
            else:
                required[thing] = max(in_parents)
        return +required  # drop the zeros

    @cached_property
    def first_written(self) -> Mapping[str, int]:
        """How early the file first held each text that it has gained or lost."""
        if not self.history or not self.parents:
            return {}
        kept = {entry.text for entry in self.now.entries}
        lost = [entry.text for before in self.befores for entry in before.entries if entry.text not in kept]
        gained = [entry.text for entry in self.placed if not self.copies(entry)]
        if not gained:
            return {}
        return self.history.first_written(self.path, {*gained, *lost})

    @cached_property
    def _wordings(self) -> set[str]:
        """The keys of `_by_text`, found all at once. Most new entries have no copy, and a ledger is long."""
        texts = [entry.text for before in self.befores for entry in before.entries]
        return {*plain("\0".join(texts)).split("\0")}  # a file that can be read holds no NUL

    @cached_property
    def _by_text(self) -> Mapping[str, list[Entry]]:
        found = defaultdict(list)
        for before in self.befores:
            for entry in before.entries:
                found[plain_entry(entry.text)].append(entry)
        return dict(found)

    @cached_property
    def _rewritten(self) -> Mapping[Entry, list[Entry]]:
        found = defaultdict(list)
        for old, new, _ in self.links:
            found[new].append(old)
        return dict(found)


@dataclass(frozen=True)
class Occasion:
    """What is known of a change beside its files."""

    today: date
    is_disclosed: bool | None  # whether it has the Charter-Change trailer; None while it has no message
    author: Author
    signature: Callable[[], Signature] | None  # None until it is a commit
    history: History | None
    drops_doubles: bool = field(default=False, kw_only=True)  # it says that a merge brought some records twice


@dataclass(frozen=True)
class Change(Occasion):
    """A commit, or one in the making. No field of its own has a default, since one left out would mute a rule."""

    config: Config  # the parent's
    files: list[FileChange]  # only those that changed
    memory: Callable[[], Mapping[str, Document]]  # the memory files by path, changed or not
    elsewhere: Callable[[str], list[str]]  # the texts of the changed Markdown files that are no home, but for one
    cited: Cited  # opens what an entry names as its source
    is_rewrite: bool  # a push that drops commits which must stay, or brings back purged ones
    undone: Callable[[], list[str]]  # a retraction of each belief that the owner took back with its run
    index_faults: Callable[[], list[Finding]]  # those that it brings to an index of topic files

    @cached_property
    def lines_that_went(self) -> set[str]:
        """From any of its files."""
        went = ({*before.lines} - {*file.now.lines} for file in self.files for before in file.befores)
        return set[str]().union(*went)

    def of(self, *roles: Role) -> list[FileChange]:
        """The changed files with these roles that still exist."""
        return self.where(lambda role: role in roles)

    def where(self, has_trait: Callable[[Role], bool]) -> list[FileChange]:
        """The changed files that still exist, and whose role has a trait."""
        return [file for file in self.files if has_trait(file.role) and file.after is not None]


def _position(lines: list[str], span: range, word: str) -> tuple[int, int]:
    """Where the word starts, taking care not to find a figure inside a date or another number."""
    if word:
        for pattern in (rf"(?<![\d.:/-]){re.escape(word)}(?![\d:/-])", re.escape(word)):
            for line in span:
                if match := re.search(pattern, lines[line - 1]):
                    return line, match.start() + 1
    return span[0], 1
