"""How two versions of a file differ apart from their entries' words: renamed headings, moves, code and comments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from gitmemory.core.formats.alignment import Alignment
from gitmemory.core.formats.blocks import FREE_TEXT, TITLES, Block, FileBlocks, Kind, read_blocks
from gitmemory.core.formats.data import DATA
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.store.store import Store

Section = tuple[str, ...]


@dataclass(frozen=True)
class ChangedBlock:
    """A change to text that is no entry. `kind` is heading, label, table head, front matter, code block or comment.

    `text` is None if the block was removed, and `previous` if it was added. `section` has the headings above it, and
    `previous_section` is set if it moved.
    """

    path: str
    kind: str
    section: Section
    text: str | None
    previous: str | None
    previous_section: Section | None = None

    @property
    def is_heading(self) -> bool:
        return self.kind in TITLES

    @property
    def summary(self) -> str:
        """What happened to it, as in `code block changed under "Bank"`."""
        if self.is_heading:
            return f'{self.kind} "{self.previous}" is now "{self.text}"'
        if self.previous_section is not None:
            return f"{self.kind} moved {describe_move(self.previous_section, self.section)}"
        action = "added" if self.previous is None else "removed" if self.text is None else "changed"
        return f'{self.kind} {action} under "{self.section[-1]}"' if self.section else f"{self.kind} {action}"


def describe_move(old: Section, new: Section) -> str:
    """Return a move in words, as in `from "Blocked" to "Approved"`, without the headings that both places share."""
    while len(old) > 1 and len(new) > 1 and old[0] == new[0]:
        old, new = old[1:], new[1:]
    places = [f'"{" > ".join(section)}"' if section else "no heading" for section in (old, new)]
    return f"from {places[0]} to {places[1]}"


class FileComparison:
    """Two versions of one file. Either may be None, for no file."""

    def __init__(self, store: Store, path: str, old_data: bytes | None, new_data: bytes | None) -> None:
        role = store.layout.reader_of(path)
        if role is DATA:  # JSON and YAML have only entries
            old_data = new_data = None
        self._path = path
        self._old = read_blocks(role, store.parse(role, decode_old(old_data or b"")))
        self._new = read_blocks(role, store.parse(role, decode_old(new_data or b"")))
        self._alignment = Alignment(self._old, self._new)
        self._child_counts = Counter(block.parent for block in self._old.blocks if block.kind is not Kind.DECLARATION)
        self._new_titles = {(*old.section, old.title): new.title for old, new in self._renamed_headings()}

    def is_move(self, old: Section, new: Section) -> bool:
        """Return whether an entry that went from one section to the other has other headings, not just renamed ones."""
        renamed = tuple(self._new_titles.get(old[: depth + 1], title) for depth, title in enumerate(old))
        if renamed == new:
            return False
        return renamed[_has_title(self._old) :] != new[_has_title(self._new) :]  # a file's title is about no entry

    def changed_blocks(self) -> list[ChangedBlock]:
        changes = [self._change(old, new) for old, new in self._renamed_headings()]
        for new in self._new.blocks:
            old = self._alignment.old_of.get(new)
            if new.kind in FREE_TEXT or (old and new.kind is Kind.TABLE_HEAD):
                is_unchanged = old and old.wording == new.wording and not self.is_move(old.section, new.section)
                if not is_unchanged:
                    changes.append(self._change(old, new))
        for old in self._old.blocks:
            if old.kind in FREE_TEXT and old not in self._alignment.new_of:
                changes.append(self._change(old, None))
        return changes

    def _renamed_headings(self) -> Iterator[tuple[Block, Block]]:
        """Skip a heading over a single entry. Listing that entry as moved takes one line too, and says more."""
        for old in self._old.blocks:
            new = self._alignment.new_of.get(old)
            if not (new and old.kind in TITLES and new.kind in TITLES and old.title != new.title):
                continue
            is_over_one_entry = self._child_counts[old] == 1 and old.next and old.next.entry
            is_title = old.level == 1 and _has_title(self._old)
            if is_title or not is_over_one_entry:
                yield old, new

    def _change(self, old: Block | None, new: Block | None) -> ChangedBlock:
        block = new or old
        assert block
        moved_from = old.section if old and new and self.is_move(old.section, new.section) else None
        return ChangedBlock(self._path, block.kind.value, block.section, _text_of(new), _text_of(old), moved_from)


def _has_title(file: FileBlocks) -> bool:
    headings = file.document.outline.headings
    return bool(headings) and headings[0].level == 1 and file.document.is_titled


def _text_of(block: Block | None) -> str | None:
    if not block:
        return None
    return block.title if block.kind in TITLES else block.text.replace("\r\n", "\n").rstrip("\n")
