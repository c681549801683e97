"""Cutting Markdown into top-level blocks.

A file is first cut where a new block surely starts, and each piece is read once. Successive
versions of a file share nearly all their pieces, so a long history parses only what changed.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import compress, count
from operator import attrgetter
from typing import Literal, NamedTuple

from gitmemory.core.markdown.labels import only_introduces
from gitmemory.core.markdown.starts import block_starts
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import is_unspaced, one_line

_SIGN = r"(?:[-*+•]|[–—](?=[ \t]+\[.?\])|\d{1,9}[.)])"  # a long dash may open a line of prose, so it needs a checkbox
BULLET = regex(rf"[ \t]*{_SIGN}(?:[ \t]+|$)")
# The two commonest come first, which halves the time.
_SURE_START = regex(rf"\n(?=- |\||{_SIGN}[ \t]|#{{1,6}}[ \t]|§(?:\n|\Z)|\*\*[^*\n]{{1,80}}(?:[:：]\*\*|\*\*[:：]))")
_DELIMITER_ROW = regex(r"(?=.*[-–—])[ \t|:–—-]+")  # a phone turns two hyphens into a long dash
_CELL = regex(r"((?:\\.|`[^`]{1,200}`(?=[^`]|$)|[^|])*+)(?:\||$)")
_TIDY_ROW = regex(r"(?=\| \w)\|(?:(?: [^\s|`\\]++)++ \|)++")  # already as `_row` would give it
_LOG_LINE = regex(r"\W{0,3}\d{4}-\d\d-\d\d")
_UNDERLINE = regex(r" {0,3}(?:(=+)|-{2,})[ \t]*")
_REMEMBERED_CHARS = 20_000_000
_MOST_BLANK_LINES = 2  # between a label and its list; a code block, which is hidden here, leaves more

# A block ends every heading and label whose level is at least its own. Headings have the levels 1 to 6.
PARAGRAPH_LEVEL = 7  # of every block that is not in a list, so that it ends a paragraph's label
ITEM_LEVEL = 8  # of a top-level item, with one more for each bullet label above it
_DEEPEST_LEVEL = ITEM_LEVEL + 20  # a list that is nested deeper stays one entry


class Token(NamedTuple):
    kind: Literal["item", "row", "paragraph", "quote", "heading", "label", "delimiter", "rule"]
    offset: int  # lines from the start of its piece
    height: int
    text: str
    level: int = PARAGRAPH_LEVEL


class Piece:
    # Slots are read twice as fast as a tuple's fields.
    __slots__ = ("before_a_list", "blocks", "height", "is_structural", "level", "texts")

    def __init__(self, height: int, blocks: list[Token]) -> None:
        self.height = height
        self.blocks = blocks
        self.texts: list[str] = []
        self.is_structural = False  # it has more than entries
        self.level = ITEM_LEVEL  # the lowest of its blocks'
        self.before_a_list: Piece | None = None  # how it is read if a list follows, where that differs
        for block in blocks:
            self.texts.append(block.text)
            self.is_structural |= block.kind in ("heading", "label", "delimiter", "rule")
            self.level = min(self.level, block.level)


class _Pieces(dict[str, Piece]):
    """A plain dict look-up, since a history makes millions of them."""

    def __init__(self, has_labels: bool) -> None:
        self._has_labels = has_labels
        self._size = 0

    def __missing__(self, piece: str) -> Piece:
        self._size += len(piece) + 400
        if self._size > _REMEMBERED_CHARS:
            self.clear()
            self._size = 0
        lines = unicodedata.normalize("NFC", piece).split("\n")
        parsed = _piece_with_labels(lines) if self._has_labels else Piece(len(lines), _blocks(lines))
        self[piece] = parsed
        return parsed


_pieces = {has_labels: _Pieces(has_labels) for has_labels in (False, True)}


def pieces(text: str, has_labels: bool) -> list[Piece]:
    """The pieces of a veiled text."""
    found = list(map(_pieces[has_labels].__getitem__, _SURE_START.split(text)))
    for at in compress(count(), map(attrgetter("before_a_list"), found[:-1])):
        following = found[at + 1].blocks
        if following and following[0].level == ITEM_LEVEL:
            found[at] = found[at].before_a_list or found[at]
    return found


def _piece_with_labels(lines: list[str]) -> Piece:
    blocks: list[Token] = []
    for block in _blocks(lines):
        if block.kind != "item":
            blocks.append(block)
            continue
        if blocks and _introduces_list(blocks[-1], block.offset):
            blocks[-1] = blocks[-1]._replace(kind="label")
        blocks += _label_and_items(block, lines)
    piece = Piece(len(lines), blocks)
    if blocks and _introduces_list(blocks[-1], len(lines)):
        piece.before_a_list = Piece(len(lines), [*blocks[:-1], blocks[-1]._replace(kind="label")])
    return piece


def _introduces_list(block: Token, list_offset: int) -> bool:
    """Return whether a block is a paragraph that would be the label of a list at this offset."""
    is_near = list_offset - block.offset - block.height <= _MOST_BLANK_LINES
    return block.kind == "paragraph" and is_near and only_introduces(block.text, "paragraph")


def _label_and_items(item: Token, lines: list[str]) -> list[Token]:
    """Return a bullet label followed by its items. Return any other item alone, with its children in its text."""
    title, has_children, _ = item.text.partition("\n  - ")
    if not has_children or item.level > _DEEPEST_LEVEL or not only_introduces(title, "item"):
        return [item]
    children = _children(item, lines)
    if not children:
        return [item]
    height = _height_of(lines[item.offset : children[0].offset])
    label = item._replace(kind="label", height=height, text=title)
    return [label, *(block for child in children for block in _label_and_items(child, lines))]


def _children(item: Token, lines: list[str]) -> list[Token]:
    """Return the items that are nested directly under one, or none if it has more text of its own after them."""
    end = item.offset + item.height
    starts: list[int] = []
    margin = 0  # a bullet that is indented so far belongs to the last child
    child_indent = 0
    for at in range(item.offset + 1, end):
        line = lines[at].expandtabs(4)
        indent = len(line) - len(line.lstrip())
        if BULLET.match(line) and (not starts or indent < margin):
            starts.append(at)
            child_indent = indent
            margin = indent + 2
        elif starts and line.strip() and indent <= child_indent and not lines[at - 1].strip():
            return []
    children = []
    for start, stop in zip(starts, [*starts[1:], end], strict=False):
        own = lines[start:stop]
        if text := _unwrap([own[0].removeprefix(marker_of(own[0])), *own[1:]]):
            children.append(Token("item", start, _height_of(own), text, item.level + 1))
    return children


def _height_of(lines: list[str]) -> int:
    """Return how many lines there are before the blank ones at the end."""
    height = len(lines)
    while height > 1 and not lines[height - 1].strip():
        height -= 1
    return height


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


def _blocks(lines: list[str]) -> list[Token]:
    """Return the top-level blocks of a piece."""
    if not lines:
        return []
    if len(lines) == 1 and _TIDY_ROW.fullmatch(lines[0]):  # without this, a long ledger's hook takes an eighth longer
        return [Token("row", 0, 1, lines[0])]
    if lines[0].startswith("|"):  # rows are read here, as a blank line between them must not end the table
        return [_row(lines[0], 0), *_shifted(_blocks(lines[1:]), 1)]
    if lines[0] == "§":
        return [Token("rule", 0, 1, ""), *_shifted(_blocks(lines[1:]), 1)]
    starts = block_starts(lines)
    blocks: list[Token] = []
    for (kind, start), (_, end) in zip(starts, [*starts[1:], ("", len(lines))], strict=False):
        own = lines[start : start + _height_of(lines[start:end])]
        if kind == "ThematicBreak" and blocks and _is_underlined_title(blocks[-1], start, own[0]):
            blocks[-1] = blocks[-1]._replace(kind="heading", height=2, level=2)
        else:
            blocks += _shifted(_read(kind, own), start)
    return blocks


def _read(kind: str, lines: list[str]) -> list[Token]:
    first = lines[0]
    if kind == "Heading":
        title = first.strip()
        level = len(title) - len(title.lstrip("#"))
        return [Token("heading", 0, 1, re.sub(r" #+$", "", one_line(title[level:])), level)]
    if kind == "Table" or all(line.lstrip().startswith("|") for line in lines):
        return [_row(line, offset) for offset, line in enumerate(lines)]
    if kind == "Quote":
        return [Token("quote", 0, len(lines), _unwrap([line.lstrip(" \t>") for line in lines]))]
    if kind == "ThematicBreak":
        return [Token("rule", 0, 1, "")]
    if bullet := BULLET.match(first):
        depth = len(first) - len(first.lstrip())
        if kind == "Paragraph" and depth:  # a list indented so far that it would count as code
            return _blocks([line[min(depth, len(line) - len(line.lstrip())) :] for line in lines])
        text = _unwrap([first[bullet.end() :], *lines[1:]])
        return [Token("item", 0, len(lines), text, ITEM_LEVEL)] if text else []
    if len(lines) == 2 and (underline := _UNDERLINE.fullmatch(lines[1])):
        return [Token("heading", 0, 2, one_line(first), 1 if underline[1] else 2)]
    if len(lines) > 1 and all(map(is_tabbed, lines)) and not re.search(r"\d", first):
        header, *rows = (_row(line, offset) for offset, line in enumerate(lines))
        return [header, Token("delimiter", 0, 1, ""), *rows]
    starts = [at for at, line in enumerate(lines) if not at or (_LOG_LINE.match(first) and _LOG_LINE.match(line))]
    return [
        Token("paragraph", start, end - start, _unwrap(lines[start:end]))
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]


def _is_underlined_title(block: Token, line: int, rule: str) -> bool:
    """Agents often put `---` straight under a sentence, so only a short bare title makes a heading."""
    adjoins = block.kind == "paragraph" and block.height == 1 and block.offset + 1 == line
    is_title = len(block.text) <= 60 and not re.search(r"[:.!?$%。]", block.text)
    return adjoins and is_title and bool(_UNDERLINE.fullmatch(rule))


def _row(line: str, offset: int) -> Token:
    if _DELIMITER_ROW.fullmatch(line) and (re.search(r"[-–—]-", line) or " " not in line.strip() or ":" in line):
        return Token("delimiter", offset, 1, "")
    return Token("row", offset, 1, f"| {' | '.join(cells(line))} |")


def _shifted(blocks: list[Token], by: int) -> list[Token]:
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
