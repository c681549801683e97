"""Split a file into a sequence of blocks that covers every byte.

A *block* is a heading, an entry (a list item, table row or paragraph), a code block, a comment or the like. The merge,
`undo`, `restore` and `diff` all work on blocks. Each block knows its parent, which is the heading, label or table head
that it is under, so the sequence is also a tree.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from gitmemory.core.formats.role import Role
from gitmemory.core.markdown.declarations import is_declaration
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.hidden import HiddenPart, uses_entry_dividers
from gitmemory.core.markdown.splice import HORIZONTAL_RULE
from gitmemory.core.text.words import strip_formatting


class BlockKind(StrEnum):
    FRONT_MATTER = "front matter"
    HEADING = "heading"
    LABEL = "label"  # a line such as "**Reasons:**", which works as a heading for the list below it
    TABLE_HEAD = "table head"
    ENTRY = "entry"
    CODE = "code block"
    COMMENT = "comment"
    DECLARATION = "declaration"  # gitmemory's own comment, which records what `forget` or `--replaces` did
    TEXT = "text"  # anything else, such as a horizontal rule or an empty bullet


TITLE_KINDS = (BlockKind.HEADING, BlockKind.LABEL)
CONTAINER_KINDS = (*TITLE_KINDS, BlockKind.TABLE_HEAD)  # the blocks that can have children
FREE_TEXT_KINDS = (BlockKind.FRONT_MATTER, BlockKind.CODE, BlockKind.COMMENT)

_KIND_OF_HIDDEN_TEXT = {"front matter": BlockKind.FRONT_MATTER, "fence": BlockKind.CODE, "comment": BlockKind.COMMENT}


class BlockWording(NamedTuple):
    """What a block says. Two versions of a block with the same wording differ only in their formatting."""

    words: str
    hidden: str = ""  # the comments and code inside an entry or a heading


@dataclass(eq=False)
class Block:
    """One piece of a file. The strings in `lines` and `gap` include their line endings."""

    kind: BlockKind
    line: int  # where it starts, counting from 1
    lines: list[str]
    wording: BlockWording
    section: tuple[str, ...] = ()  # the titles above it, outermost first
    title: str = ""  # for a heading or a label
    level: int = 0  # 1 to 6 if it is a heading or starts with one (a directive may), otherwise 0
    entry: Entry | None = None
    gap: list[str] = field(default_factory=list)  # the blank lines and dividers above it
    parent: Block | None = None
    previous: Block | None = None  # its neighbours in the file, at any depth
    next: Block | None = None

    @property
    def text(self) -> str:
        return "".join(self.lines)

    @property
    def shape(self) -> str:
        """The entry's shape, such as "item", "row" or "paragraph". For any other block, its kind."""
        return self.entry.shape if self.entry else self.kind


class FileBlocks(NamedTuple):
    """One version of a file, split into blocks."""

    document: Document
    blocks: list[Block]
    ending: list[str]  # the blank lines, dividers and horizontal rules below the last block


def split_lines(text: str) -> list[str]:
    """Return the lines with their endings. Like git, and unlike `str.splitlines`, split only at a line feed."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def read_blocks(role: Role, document: Document) -> FileBlocks:
    """Split a file into blocks. Their gaps and lines, followed by the ending, are exactly the file's text."""
    lines = split_lines(document.text)
    blocks = list(_scan_blocks(role, document, lines))
    blocks = _attach_lead_ins(blocks, lines)

    previous = None
    previous_end_line = 0
    for block in blocks:
        block.gap = lines[previous_end_line : block.line - 1]
        if previous:
            block.previous = previous
            previous.next = block
        previous = block
        previous_end_line = block.line + len(block.lines) - 1

    _set_parents(blocks)
    return FileBlocks(document, blocks, ending=lines[previous_end_line:])


def _scan_blocks(role: Role, document: Document, lines: list[str]) -> Iterator[Block]:
    """Yield the blocks in order, without their gaps and parents."""
    visible_blocks = _build_visible_blocks(role, document, lines)
    hidden_by_first_line: dict[int, list[HiddenPart]] = {}  # front matter, code fences and comments
    for hidden in document.outline.hidden:
        hidden_by_first_line.setdefault(hidden.line, []).append(hidden)

    line_number = 1
    while line_number <= len(lines):
        line = document.lines[line_number - 1]
        if not line.strip() or uses_entry_dividers(line):
            line_number += 1
            continue

        block = visible_blocks.get(line_number)
        start = line_number
        end = start + len(block.lines) - 1 if block else start

        # A comment may open on a block's last line and continue below it, which makes the block longer.
        hidden_parts = []
        while line_number <= end:
            for hidden in hidden_by_first_line.get(line_number, ()):
                hidden_parts.append(hidden)
                end = max(end, hidden.lines[-1])
            line_number += 1

        if not block:
            text = "\n".join(document.lines[start - 1 : end])
            block = Block(_classify_text(text, hidden_parts), start, [], BlockWording(text))
        elif hidden_parts and block.shape != "directive":  # a directive's wording already covers all of its text
            hidden_text = "".join(hidden.text for hidden in hidden_parts)
            block.wording = BlockWording(block.wording.words, strip_formatting(hidden_text))
        block.lines = lines[start - 1 : end]
        yield block


def _classify_text(text: str, hidden_parts: list[HiddenPart]) -> BlockKind:
    """Return the kind of a block that is not a heading, a table head or an entry."""
    if is_declaration(text):
        return BlockKind.DECLARATION
    if hidden_parts:
        return _KIND_OF_HIDDEN_TEXT[hidden_parts[0].kind]
    return BlockKind.TEXT


def _build_visible_blocks(role: Role, document: Document, lines: list[str]) -> dict[int, Block]:
    """Return the table heads, headings and entries, keyed by their first line."""
    blocks: dict[int, Block] = {}

    for table in document.outline.tables:
        # `table.line` is the row of dashes below the titles. A tab-separated table has only the row of titles.
        is_tab_separated = "\t" in lines[table.line - 1].strip()
        start = table.line if is_tab_separated else max(1, table.line - 1)
        wording = BlockWording(strip_formatting("|".join(table.columns)))
        blocks[start] = Block(BlockKind.TABLE_HEAD, start, lines[start - 1 : table.line], wording, table.section)

    for heading in document.outline.headings:
        title = heading.section[-1]
        blocks[heading.line] = Block(
            kind=BlockKind.LABEL if heading.is_label else BlockKind.HEADING,
            line=heading.line,
            lines=lines[heading.line - 1 : heading.end_line],
            wording=_wording_of(title),
            section=heading.section[:-1],
            title=title,
            level=0 if heading.is_label else heading.level,
        )

    records = role.partial_text_records(document)
    for entry in document.entries:
        wording = BlockWording(records[entry].identity) if entry in records else _wording_of(entry.text)
        heading_block = blocks.get(entry.line)  # a directive starts with a heading
        blocks[entry.line] = Block(
            kind=BlockKind.ENTRY,
            line=entry.line,
            lines=lines[entry.line - 1 : entry.end_line],
            wording=wording,
            section=entry.section,
            level=heading_block.level if heading_block else 0,
            entry=entry,
        )
    return blocks


def _wording_of(text: str) -> BlockWording:
    # A label becomes a plain entry when its list is deleted. Without the colon, the two have the same wording.
    return BlockWording(strip_formatting(text).rstrip(":："))


def _attach_lead_ins(blocks: list[Block], lines: list[str]) -> list[Block]:
    """Join a horizontal rule to the heading below it, and a date comment to the entry below it.

    A rule at the end of the file is left out, since it is a part of `FileBlocks.ending`.
    """
    kept: list[Block] = []
    for block in reversed(blocks):
        block_below = kept[-1] if kept else None
        is_rule = block.kind is BlockKind.TEXT and HORIZONTAL_RULE.match(block.text.rstrip())
        if not block_below:
            if not is_rule:
                kept.append(block)
        elif (is_rule and block_below.level) or _is_date_comment_of(block, block_below):
            block_below.lines = lines[block.line - 1 : block_below.line - 1] + block_below.lines
            block_below.line = block.line
        else:
            kept.append(block)
    kept.reverse()
    return kept


def _is_date_comment_of(comment: Block, block: Block) -> bool:
    """Return whether `comment` is the `<!-- observed: 2026-03-02 -->` line that gives the entry `block` its date."""
    entry = block.entry
    if not entry or not entry.observed:
        return False
    return comment.kind is BlockKind.COMMENT and comment.line == entry.line - 1


def _set_parents(blocks: list[Block]) -> None:
    """Set the parent of each block.

    A heading lasts until the next heading of its level. A label ends with its list, and a table head with its rows.
    """
    open_containers: list[Block] = []  # outermost first
    # Code and comments belong to a label or a table only if its list or its rows continue below them. So their parent
    # is not known until the next entry or heading.
    pending: list[Block] = []

    def innermost_container() -> Block | None:
        return open_containers[-1] if open_containers else None

    def close_labels_and_tables(next_block: Block | None) -> None:
        while open_containers and open_containers[-1].kind is not BlockKind.HEADING:
            if next_block and _contains(open_containers[-1], next_block):
                break
            open_containers.pop()

    def place_pending_blocks() -> None:
        for pending_block in pending:
            pending_block.parent = innermost_container()
            pending_block.section = _section_under(pending_block.parent)
        pending.clear()

    for block in blocks:
        if block.kind is not BlockKind.ENTRY and block.kind not in CONTAINER_KINDS:
            pending.append(block)
            continue

        close_labels_and_tables(next_block=block)
        place_pending_blocks()

        while open_containers and not _contains(open_containers[-1], block):
            open_containers.pop()
        block.parent = innermost_container()
        if block.kind in CONTAINER_KINDS:
            open_containers.append(block)

    close_labels_and_tables(next_block=None)
    place_pending_blocks()


def _contains(container: Block, block: Block) -> bool:
    if container.kind is BlockKind.TABLE_HEAD:
        return block.shape == "row" and block.section == container.section
    return block.section == _section_under(container)


def _section_under(parent: Block | None) -> tuple[str, ...]:
    """Return the `section` that the children of a block have."""
    if not parent:
        return ()
    if parent.kind in TITLE_KINDS:
        return (*parent.section, parent.title)
    return parent.section
