"""Cutting Markdown into top-level blocks.

A file is first cut where a new block surely starts, and each piece is read once. Successive
versions of a file share nearly all their pieces, so a long history parses only what changed.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from gitmemory.markdown.starts import block_starts
from gitmemory.text.patterns import regex
from gitmemory.text.words import is_unspaced, one_line

_SIGN = r"(?:[-*+•]|[–—](?=[ \t]+\[.?\])|\d{1,9}[.)])"  # a long dash may open a line of prose, so it needs a checkbox
BULLET = regex(rf"[ \t]*{_SIGN}(?:[ \t]+|$)")
# The two commonest come first, which halves the time.
_SURE_START = regex(rf"\n(?=- |\||{_SIGN}[ \t]|#{{1,6}}[ \t]|\*\*[^*\n]{{1,80}}(?:[:：]\*\*|\*\*[:：]))")
_DELIMITER_ROW = regex(r"(?=.*[-–—])[ \t|:–—-]+")  # a phone turns two hyphens into a long dash
_CELL = regex(r"((?:\\.|`[^`]{1,200}`(?=[^`]|$)|[^|])*+)(?:\||$)")
_PLAIN_LINE = regex(r"(?P<List>(?:[-*+]|\d{1,9}[.)]) (?=\*{0,2}[^\s*_-]))|(?P<Heading>#{1,6} )|(?P<Paragraph>\*\*\w)")
_TIDY_ROW = regex(r"(?=\| \w)\|(?:(?: [^\s|`\\]++)++ \|)++")  # already as `_row` would give it
_LOG_LINE = regex(r"\W{0,3}\d{4}-\d\d-\d\d")
_UNDERLINE = regex(r" {0,3}(?:(=+)|-{2,})[ \t]*")
_REMEMBERED_CHARS = 20_000_000


class Block(NamedTuple):
    kind: Literal["item", "row", "paragraph", "quote", "heading", "delimiter"]
    offset: int  # lines from the start of its piece
    height: int
    text: str
    level: int = 0


class Piece:
    __slots__ = ("blocks", "height", "is_structural", "texts")  # as these are read twice as fast as a tuple's fields

    def __init__(self, lines: list[str]) -> None:
        self.height, self.blocks = len(lines), _blocks(lines)
        self.texts: list[str] = []
        self.is_structural = False
        for block in self.blocks:
            self.texts.append(block.text)
            self.is_structural |= block.kind in ("heading", "delimiter")


class _Pieces(dict[str, Piece]):
    """A plain dict look-up, since a history makes millions of them."""

    size = 0

    def __missing__(self, piece: str) -> Piece:
        self.size += len(piece) + 400
        if self.size > _REMEMBERED_CHARS:
            self.clear()
            self.size = 0
        self[piece] = parsed = Piece(unicodedata.normalize("NFC", piece).split("\n"))
        return parsed


_pieces = _Pieces()


def pieces(text: str) -> list[Piece]:
    """The pieces of a veiled text."""
    return list(map(_pieces.__getitem__, _SURE_START.split(text)))


@lru_cache(maxsize=1024)
def cells(row: str) -> tuple[str, ...]:
    """A table row's cells. A pipe that is escaped or in backticks divides nothing."""
    if is_tabbed(row):
        return tuple(map(one_line, row.split("\t")))
    row = row.strip().removeprefix("|")
    found = _CELL.findall(row)[:-1] if "`" in row or "\\" in row else row.removesuffix("|").split("|")
    return tuple(map(one_line, found))


def is_tabbed(row: str) -> bool:
    """Whether tabs divide its cells, as in a row that was pasted from a spreadsheet."""
    return "\t" in row.strip() and "|" not in row


def cell_spans(row: str) -> list[tuple[int, int]]:
    """Where each cell of a table's line starts and ends."""
    start = row.index("|") + 1 if row.lstrip().startswith("|") else 0
    return [found.span(1) for found in _CELL.finditer(row, start)][: len(cells(row))]


def marker_of(line: str) -> str:
    """A list item's bullet or number, with its spacing; a dash for a line that has none."""
    match = BULLET.match(line)
    return match[0] if match else "- "


def _blocks(lines: list[str]) -> list[Block]:
    # Most pieces are one plain line or one tidy row, and a history has very many.
    if len(lines) == 1 and _TIDY_ROW.fullmatch(lines[0]):
        return [Block("row", 0, 1, lines[0])]
    if (plain := _PLAIN_LINE.match(lines[0])) and not "".join(lines[1:]).strip():
        if plain.lastgroup == "List":
            return [Block("item", 0, 1, one_line(lines[0][plain.end() :]))]
        return _read(str(plain.lastgroup), lines[:1])
    if lines[0].startswith("|"):  # rows are read here, as a blank line between them must not end the table
        return [_row(lines[0], 0), *_shifted(_blocks(lines[1:]) if lines[1:] else [], 1)]
    starts = block_starts(lines)
    blocks: list[Block] = []
    for (kind, start), (_, end) in zip(starts, [*starts[1:], ("", len(lines))], strict=False):
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        own = lines[start:end]
        if kind == "ThematicBreak" and blocks and _is_underlined_title(blocks[-1], start, own[0]):
            blocks[-1] = blocks[-1]._replace(kind="heading", height=2, level=2)
        else:
            blocks += _shifted(_read(kind, own), start)
    return blocks


def _read(kind: str, lines: list[str]) -> list[Block]:
    first = lines[0]
    if kind == "Heading":
        title = first.strip()
        level = len(title) - len(title.lstrip("#"))
        return [Block("heading", 0, 1, re.sub(r" #+$", "", one_line(title[level:])), level)]
    if kind == "Table" or all(line.lstrip().startswith("|") for line in lines):
        return [_row(line, offset) for offset, line in enumerate(lines)]
    if kind == "Quote":
        return [Block("quote", 0, len(lines), _unwrap([line.lstrip(" \t>") for line in lines]))]
    if kind == "ThematicBreak":
        return []
    if bullet := BULLET.match(first):
        depth = len(first) - len(first.lstrip())
        if kind == "Paragraph" and depth:  # a list indented so far that it would count as code
            return _blocks([line[min(depth, len(line) - len(line.lstrip())) :] for line in lines])
        text = _unwrap([first[bullet.end() :], *lines[1:]])
        return [Block("item", 0, len(lines), text)] if text else []
    if len(lines) == 2 and (underline := _UNDERLINE.fullmatch(lines[1])):
        return [Block("heading", 0, 2, one_line(first), 1 if underline[1] else 2)]
    if len(lines) > 1 and all(map(is_tabbed, lines)) and not re.search(r"\d", first):
        header, *rows = (_row(line, offset) for offset, line in enumerate(lines))
        return [header, Block("delimiter", 0, 1, ""), *rows]
    starts = [at for at, line in enumerate(lines) if not at or (_LOG_LINE.match(first) and _LOG_LINE.match(line))]
    return [
        Block("paragraph", start, end - start, _unwrap(lines[start:end]))
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]


def _is_underlined_title(block: Block, line: int, rule: str) -> bool:
    """Agents often put `---` straight under a sentence, so only a short bare title makes a heading."""
    adjoins = block.kind == "paragraph" and block.height == 1 and block.offset + 1 == line
    is_title = len(block.text) <= 60 and not re.search(r"[:.!?$%。]", block.text)
    return adjoins and is_title and bool(_UNDERLINE.fullmatch(rule))


def _row(line: str, offset: int) -> Block:
    if _DELIMITER_ROW.fullmatch(line) and (re.search(r"[-–—]-", line) or " " not in line.strip() or ":" in line):
        return Block("delimiter", offset, 1, "")
    return Block("row", offset, 1, f"| {' | '.join(cells(line))} |")


def _shifted(blocks: list[Block], by: int) -> list[Block]:
    if not by:
        return blocks
    return [block._replace(offset=block.offset + by) for block in blocks]


def _unwrap(lines: list[str]) -> str:
    """Join wrapped lines. Only a nested item or a quotation starts a new one."""
    parts = [one_line(lines[0])]
    for line in lines[1:]:
        if bullet := BULLET.match(line):
            parts.append("\n  - " + one_line(line[bullet.end() :]))
        elif words := one_line(line):
            joins = is_unspaced(words[0]) and is_unspaced(parts[-1][-1:])
            parts.append(("\n  " if words[0] == ">" else "" if joins else " ") + words)
    return "".join(parts).strip()
