"""The one model of a file: a sequence of blocks that covers every byte.

The merge, `undo`, `restore` and `diff` all work on it. Each block knows its parent, which is the heading, label or
table head that it stands under. So the sequence is also a tree.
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
from gitmemory.core.markdown.hidden import is_divided
from gitmemory.core.markdown.splice import RULE
from gitmemory.core.text.words import plain


class Kind(StrEnum):
    FRONT_MATTER = "front matter"
    HEADING = "heading"
    LABEL = "label"  # a line such as "**Reasons:**", which works as a heading for the list below it
    TABLE_HEAD = "table head"
    ENTRY = "entry"
    CODE = "code block"
    COMMENT = "comment"
    DECLARATION = "declaration"  # our own comment, which says what `forget` or `--replaces` did
    TEXT = "text"  # anything else, such as a rule or an empty bullet


TITLES = (Kind.HEADING, Kind.LABEL)
CONTAINERS = (*TITLES, Kind.TABLE_HEAD)
FREE_TEXT = (Kind.FRONT_MATTER, Kind.CODE, Kind.COMMENT)

_HIDDEN_KINDS = {"front matter": Kind.FRONT_MATTER, "fence": Kind.CODE, "comment": Kind.COMMENT}


class BlockWording(NamedTuple):
    """What a block says. Two versions of a block with the same wording differ only in their layout."""

    words: str
    hidden: str = ""  # the comments and code inside an entry or a heading


@dataclass(eq=False)
class Block:
    """Its lines, and those of its gap, keep their line ends."""

    kind: Kind
    line: int  # where it starts, counting from 1
    lines: list[str]
    wording: BlockWording
    section: tuple[str, ...] = ()  # the titles above it, outermost first
    title: str = ""  # for a heading or a label
    level: int = 0  # of the heading that it starts with, as a directive may; else 0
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
        """Its kind or, for an entry, whether it is an item, a row or a paragraph."""
        return self.entry.shape if self.entry else self.kind


class FileBlocks(NamedTuple):
    document: Document
    blocks: list[Block]
    ending: list[str]  # the blank lines, dividers and rules below the last block


def split_lines(text: str) -> list[str]:
    """Return the lines as git counts them, with their line ends."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def read_blocks(role: Role, document: Document) -> FileBlocks:
    """Cut a file into blocks. Their gaps and lines, followed by the ending, are exactly the file's text."""
    lines = split_lines(document.text)
    blocks: list[Block] = []
    end = 0  # the last line of the last block
    for block in _attach_lead_ins(list(_scan(role, document, lines)), lines):
        block.gap = lines[end : block.line - 1]
        end = block.line + len(block.lines) - 1
        if blocks:
            block.previous = blocks[-1]
            blocks[-1].next = block
        blocks.append(block)
    _set_parents(blocks)
    return FileBlocks(document, blocks, lines[end:])


def _scan(role: Role, document: Document, lines: list[str]) -> Iterator[Block]:
    """Yield the blocks in order, without their gaps and parents."""
    parsed = _parsed_blocks(role, document, lines)
    hidden_from: dict[int, list[int]] = {}
    for index, hidden in enumerate(document.outline.hidden):
        hidden_from.setdefault(hidden.line, []).append(index)

    number = 1
    while number <= len(lines):
        line = document.lines[number - 1]
        if not line.strip() or is_divided(line):
            number += 1
            continue
        block = parsed.get(number)
        start = number
        end = start + len(block.lines) - 1 if block else start
        inside = []
        while number <= end:  # a comment may open on a block's last line, and go on below it
            for index in hidden_from.get(number, ()):
                inside.append(document.outline.hidden[index])
                end = max(end, inside[-1].lines[-1])
            number += 1
        if not block:
            kind = _HIDDEN_KINDS[inside[0].kind] if inside else Kind.TEXT
            text = "\n".join(document.lines[start - 1 : end])
            block = Block(Kind.DECLARATION if is_declaration(text) else kind, start, [], BlockWording(text))
        elif inside and not (block.entry and block.entry.shape == "directive"):  # whose words are all of its text
            block.wording = BlockWording(block.wording.words, plain("".join(hidden.text for hidden in inside)))
        block.lines = lines[start - 1 : end]
        yield block


def _parsed_blocks(role: Role, document: Document, lines: list[str]) -> dict[int, Block]:
    """Return the headings, table heads and entries, by the line on which each starts."""
    blocks: dict[int, Block] = {}
    for table in document.outline.tables:
        start = table.line if "\t" in lines[table.line - 1].strip() else max(1, table.line - 1)  # tabs need no dashes
        wording = BlockWording(plain("|".join(table.columns)))
        blocks[start] = Block(Kind.TABLE_HEAD, start, lines[start - 1 : table.line], wording, table.section)
    for heading in document.outline.headings:
        *section, title = heading.section
        own_lines = lines[heading.line - 1 : heading.end_line]
        kind = Kind.LABEL if heading.is_label else Kind.HEADING
        level = 0 if heading.is_label else heading.level
        blocks[heading.line] = Block(kind, heading.line, own_lines, _wording_of(title), tuple(section), title, level)
    records = role.known_by(document)
    for entry in document.entries:
        own_lines = lines[entry.line - 1 : entry.end_line]
        wording = BlockWording(records[entry].identity) if entry in records else _wording_of(entry.text)
        level = blocks[entry.line].level if entry.line in blocks else 0
        blocks[entry.line] = Block(Kind.ENTRY, entry.line, own_lines, wording, entry.section, "", level, entry)
    return blocks


def _wording_of(text: str) -> BlockWording:
    # Without the colon, a label is the same block as the entry that it becomes when its list is gone.
    return BlockWording(plain(text).rstrip(":："))


def _attach_lead_ins(blocks: list[Block], lines: list[str]) -> list[Block]:
    """Make a rule a part of the heading below it, and a dating comment a part of its entry. Drop a final rule."""
    kept: list[Block] = []
    for block in reversed(blocks):
        below = kept[-1] if kept else None
        is_rule = block.kind is Kind.TEXT and RULE.match(block.text.rstrip())
        if is_rule and not below:
            continue  # it is a part of the file's ending
        if below and ((is_rule and below.level) or _is_date_of(block, below)):
            below.lines = lines[block.line - 1 : below.line - 1] + below.lines
            below.line = block.line
        else:
            kept.append(block)
    return kept[::-1]


def _is_date_of(comment: Block, block: Block) -> bool:
    entry = block.entry
    return bool(entry and entry.observed and comment.kind is Kind.COMMENT and comment.line == entry.line - 1)


def _set_parents(blocks: list[Block]) -> None:
    """A heading lasts until the next of its level. A label lasts as long as its list, and a table head as its rows."""
    containers: list[Block] = []  # that are open, outermost first
    waiting: list[Block] = []  # code and comments, which belong to a label or a table only if that goes on below them

    def place_waiting() -> None:
        parent = containers[-1] if containers else None
        for block in waiting:
            block.parent = parent
            block.section = _section_under(parent)
        waiting.clear()

    for block in blocks:
        if block.kind is not Kind.ENTRY and block.kind not in CONTAINERS:
            waiting.append(block)
            continue
        while containers and containers[-1].kind is not Kind.HEADING and not _contains(containers[-1], block):
            containers.pop()
        place_waiting()
        while containers and not _contains(containers[-1], block):
            containers.pop()
        block.parent = containers[-1] if containers else None
        if block.kind in CONTAINERS:
            containers.append(block)
    while containers and containers[-1].kind is not Kind.HEADING:
        containers.pop()
    place_waiting()


def _contains(container: Block, block: Block) -> bool:
    if container.kind is Kind.TABLE_HEAD:
        return block.shape == "row" and block.section == container.section
    return block.section == _section_under(container)


def _section_under(parent: Block | None) -> tuple[str, ...]:
    if not parent:
        return ()
    return (*parent.section, parent.title) if parent.kind in TITLES else parent.section
