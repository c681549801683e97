"""Compare the structure of two versions of a file: renamed headings, moved entries, code blocks and comments.

Changes to the words of the entries (list items, table rows and paragraphs) are not covered here.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from gitmemory.core.formats.alignment import Alignment
from gitmemory.core.formats.blocks import FREE_TEXT_KINDS, TITLE_KINDS, Block, BlockKind, FileBlocks, read_blocks
from gitmemory.core.formats.data import DATA
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.store.store import Store

Section = tuple[str, ...]  # the headings above a block, outermost first


@dataclass(frozen=True)
class ChangedBlock:
    """A change to a part of a file that is not an entry.

    Attributes:
        kind: One of heading, label, table head, front matter, code block and comment.
        section: The headings above the block.
        text: Its new text, or None if it was removed.
        previous: Its old text, or None if it was added.
        previous_section: The headings that it was under, if it moved.
    """

    path: str
    kind: str
    section: Section
    text: str | None
    previous: str | None
    previous_section: Section | None = None

    @property
    def is_heading(self) -> bool:
        return self.kind in TITLE_KINDS

    @property
    def summary(self) -> str:
        """A description of the change, as in `code block changed under "Bank"`."""
        if self.is_heading:
            return f'{self.kind} "{self.previous}" is now "{self.text}"'
        if self.previous_section is not None:
            return f"{self.kind} moved {describe_move(self.previous_section, self.section)}"

        if self.previous is None:
            action = "added"
        elif self.text is None:
            action = "removed"
        else:
            action = "changed"
        if self.section:
            return f'{self.kind} {action} under "{self.section[-1]}"'
        return f"{self.kind} {action}"


def describe_move(old: Section, new: Section) -> str:
    """Describe a move, as in `from "Blocked" to "Approved"`. Leave out the outer headings that both places share."""
    while len(old) > 1 and len(new) > 1 and old[0] == new[0]:
        old = old[1:]
        new = new[1:]
    return f"from {_describe_section(old)} to {_describe_section(new)}"


def _describe_section(section: Section) -> str:
    if not section:
        return "no heading"
    headings = " > ".join(section)
    return f'"{headings}"'


class FileComparison:
    """A comparison of two versions of one file. Either version is None if the file did not exist."""

    def __init__(self, store: Store, path: str, old_data: bytes | None, new_data: bytes | None) -> None:
        role = store.layout.role_for_parsing(path)
        if role is DATA:  # JSON and YAML files have only entries, so there is nothing to compare here
            old_data = new_data = None
        old_document = store.parse(role, decode_leniently(old_data or b""))
        new_document = store.parse(role, decode_leniently(new_data or b""))

        self._path = path
        self._old_lines = {(entry.section, entry.text): entry.line for entry in old_document.entries}
        self._new_lines = {(entry.section, entry.text): entry.line for entry in new_document.entries}
        self._old = read_blocks(role, old_document)
        self._new = read_blocks(role, new_document)
        self._alignment = Alignment(self._old, self._new)
        self._child_counts = Counter(
            block.parent for block in self._old.blocks if block.kind is not BlockKind.DECLARATION
        )
        # The new title of each renamed heading, by the section that the heading used to start.
        self._new_titles = {(*old.section, old.title): new.title for old, new in self._renamed_headings()}

    def line_of(self, section: Section, text: str, is_removed: bool) -> int:
        """Return an entry's line in the new file or, if it was removed, in the old one. Return 0 if it is not there."""
        lines = self._old_lines if is_removed else self._new_lines
        return lines.get((section, text), 0)

    def is_move(self, old: Section, new: Section) -> bool:
        """Return whether going from the old section to the new one is a move, and not just a renamed heading."""
        renamed = tuple(self._new_titles.get(old[: depth + 1], title) for depth, title in enumerate(old))
        if renamed == new:
            return False
        # The file's title says nothing about where an entry belongs.
        return _without_file_title(renamed, self._old) != _without_file_title(new, self._new)

    def changed_blocks(self) -> list[ChangedBlock]:
        """Return the renamed headings, then the added, changed and moved blocks, and then the removed ones."""
        changes = [self._make_change(old, new) for old, new in self._renamed_headings()]

        for new in self._new.blocks:
            old = self._alignment.new_to_old.get(new)
            is_existing_table_head = old and new.kind is BlockKind.TABLE_HEAD
            if new.kind not in FREE_TEXT_KINDS and not is_existing_table_head:
                continue
            if not old or old.wording != new.wording or self.is_move(old.section, new.section):
                changes.append(self._make_change(old, new))

        for old in self._old.blocks:
            if old.kind in FREE_TEXT_KINDS and old not in self._alignment.old_to_new:
                changes.append(self._make_change(old, None))
        return changes

    def _renamed_headings(self) -> Iterator[tuple[Block, Block]]:
        """Yield the old and new block of each renamed heading.

        Skip a heading over a single entry. Listing that entry as moved also takes one line, and says more.
        """
        for old in self._old.blocks:
            new = self._alignment.old_to_new.get(old)
            if not new or old.kind not in TITLE_KINDS or new.kind not in TITLE_KINDS or old.title == new.title:
                continue
            is_over_one_entry = self._child_counts[old] == 1 and old.next and old.next.entry
            is_file_title = old.level == 1 and _has_file_title(self._old)
            if is_file_title or not is_over_one_entry:
                yield old, new

    def _make_change(self, old: Block | None, new: Block | None) -> ChangedBlock:
        block = new or old
        assert block
        previous_section = None
        if old and new and self.is_move(old.section, new.section):
            previous_section = old.section
        return ChangedBlock(
            path=self._path,
            kind=block.kind.value,
            section=block.section,
            text=_text_of(new),
            previous=_text_of(old),
            previous_section=previous_section,
        )


def _has_file_title(file: FileBlocks) -> bool:
    headings = file.document.outline.headings
    return bool(headings) and headings[0].level == 1 and file.document.has_title


def _without_file_title(section: Section, file: FileBlocks) -> Section:
    return section[1:] if _has_file_title(file) else section


def _text_of(block: Block | None) -> str | None:
    if not block:
        return None
    if block.kind in TITLE_KINDS:
        return block.title
    return block.text.replace("\r\n", "\n").rstrip("\n")
