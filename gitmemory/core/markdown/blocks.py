"""Split Markdown into top-level blocks: list items, table rows, paragraphs, quotations, headings and rules.

A file is first cut into "pieces", at the lines where a new block certainly starts. Each piece is parsed once and
cached. Successive versions of a file share nearly all their pieces, so a long history parses only what changed.

A "label" is a line such as `**Reasons:**` or `- Done so far:`, which only introduces a list (see labels.py).
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import compress, pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

from gitmemory.core.markdown.labels import is_label_text
from gitmemory.core.markdown.starts import block_starts
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import is_unspaced, one_line

# "-", "*", "1." or "2)". A long dash may also start a line of prose, so it counts only before a checkbox.
_LIST_MARKER = r"(?:[-*+•]|[–—](?=[ \t]+\[.?\])|\d{1,9}[.)])"
_PARAGRAPH_START = r"(?<=\n\n)[^\W\d]"  # a letter after an empty line
BULLET = regex(rf"[ \t]*{_LIST_MARKER}(?:[ \t]+|$)")
# The line break before a list item, a table row, a heading, a "§" divider, a "**Label:**" or a paragraph.
# The two most common cases come first, which halves the time.
_PIECE_BOUNDARY = regex(
    rf"\n(?=- |\||{_LIST_MARKER}[ \t]|#{{1,6}}[ \t]|§(?:\n|\Z)|\*\*[^*\n]{{1,80}}(?:[:：]\*\*|\*\*[:：])"
    rf"|{_PARAGRAPH_START})"
)
_DELIMITER_ROW = regex(r"(?=.*[-–—])[ \t|:–—-]+")  # "|---|:-:|". A phone turns two hyphens into a long dash.
_DOUBLE_DASH = regex(r"[-–—]-")
_CELL = regex(r"((?:\\.|`[^`]{1,200}`(?=[^`]|$)|[^|])*+)(?:\||$)")  # up to a pipe that is not escaped or in code
_NORMALISED_ROW = regex(r"(?=\| \w)\|(?:(?: [^\s|`\\]++)++ \|)++")  # "| a | b c |", which `_parse_row` would not change
_PLAIN_ITEM = regex(r"- [^\s-]")  # "- Sales", but not the rule "- - -"
_LOG_LINE = regex(r"\W{0,3}\d{4}-\d\d-\d\d")  # "[2026-03-02"
_HEADING_UNDERLINE = regex(r" {0,3}(?:(?P<equals>=+)|-{2,})[ \t]*")  # "===" or "---"
_CLOSING_HASHES = regex(r" #+$")  # the end of "## Title ##"
_SENTENCE_CHARACTER = regex(r"[:.!?$%。]")

_NESTED_ITEM_PREFIX = "\n  - "  # how every nested item starts in a block's text
_MAX_CACHED_CHARS = 20_000_000
_CACHE_OVERHEAD_CHARS = 400  # the memory that one cached piece takes, beyond its text
_MAX_BLANK_LINES_AFTER_LABEL = 2  # a code block between a paragraph and a list is blanked out, and leaves more
_MAX_UNDERLINED_TITLE_CHARS = 60

# Every block has a level, and it ends each open heading or label whose level is the same or greater.
# Headings have the levels 1 to 6.
PARAGRAPH_LEVEL = 7  # any other block outside a list
ITEM_LEVEL = 8  # a top-level list item; each bullet label above an item adds one
_MAX_LEVEL = ITEM_LEVEL + 20  # a list that is nested more deeply stays one block


class Block(NamedTuple):
    """One block of a piece."""

    kind: Literal["item", "row", "paragraph", "quote", "heading", "label", "delimiter", "rule"]
    offset: int  # in lines, from the start of its piece
    height: int  # in lines
    text: str
    level: int = PARAGRAPH_LEVEL


class Piece:
    """The parsed blocks of one piece of a file."""

    # Slots are twice as fast to read as the fields of a NamedTuple.
    __slots__ = ("blocks", "has_structure", "height", "level", "texts", "variant_before_list")

    def __init__(self, height: int, blocks: list[Block]) -> None:
        self.height = height  # in lines
        self.blocks = blocks
        self.texts: list[str] = []  # the text of each block
        self.has_structure = False  # whether it has a heading, a label, a table's delimiter row or a rule
        self.level = ITEM_LEVEL  # the lowest level among its blocks
        # Set if the last block would be a label, were the next piece to start with a list.
        self.variant_before_list: Piece | None = None

        for block in blocks:
            self.texts.append(block.text)
            self.level = min(self.level, block.level)
            if block.kind in ("heading", "label", "delimiter", "rule"):
                self.has_structure = True


class _PieceCache(dict[str, Piece]):
    """Parsed pieces, by their text. This is a dict for speed, because a long history makes millions of look-ups."""

    def __init__(self, has_labels: bool) -> None:
        self._has_labels = has_labels
        self._cached_chars = 0

    def __missing__(self, text: str) -> Piece:
        self._cached_chars += len(text) + _CACHE_OVERHEAD_CHARS
        if self._cached_chars > _MAX_CACHED_CHARS:
            self.clear()
            self._cached_chars = 0

        lines = unicodedata.normalize("NFC", text).split("\n")
        piece = _parse_with_labels(lines) if self._has_labels else Piece(len(lines), _parse_blocks(lines))
        self[text] = piece
        return piece


_cache_with_labels = _PieceCache(has_labels=True)
_cache_without_labels = _PieceCache(has_labels=False)


def parse_pieces(text: str, has_labels: bool) -> list[Piece]:
    """Cut a text into pieces and parse them. Its front matter, comments and code blocks must already be blanked out."""
    cache = _cache_with_labels if has_labels else _cache_without_labels
    # This runs on every version of a file, so `map` and `compress` are used to keep the loops out of Python.
    pieces = list(map(cache.__getitem__, _PIECE_BOUNDARY.split(text)))
    variants = map(attrgetter("variant_before_list"), pieces)
    indexes_with_variant = compress(range(len(pieces) - 1), variants)

    for index in indexes_with_variant:
        variant = pieces[index].variant_before_list
        next_blocks = pieces[index + 1].blocks
        if variant and next_blocks and next_blocks[0].level == ITEM_LEVEL:
            pieces[index] = variant
    return pieces


def _parse_with_labels(lines: list[str]) -> Piece:
    blocks: list[Block] = []
    for block in _parse_blocks(lines):
        if block.kind != "item":
            blocks.append(block)
            continue
        if blocks and _introduces_list(blocks[-1], block.offset):
            blocks[-1] = blocks[-1]._replace(kind="label")
        blocks += _expand_bullet_label(block, lines)

    piece = Piece(len(lines), blocks)
    if blocks and _introduces_list(blocks[-1], len(lines)):
        label = blocks[-1]._replace(kind="label")
        piece.variant_before_list = Piece(len(lines), [*blocks[:-1], label])
    return piece


def _introduces_list(block: Block, list_offset: int) -> bool:
    """Return whether the block is a paragraph that would be the label of a list starting at this offset."""
    blank_lines = list_offset - (block.offset + block.height)
    if block.kind != "paragraph" or blank_lines > _MAX_BLANK_LINES_AFTER_LABEL:
        return False
    return is_label_text(block.text, "paragraph")


def _expand_bullet_label(item: Block, lines: list[str]) -> list[Block]:
    """Split an item such as "- Done so far:" into a label and the items under it. Leave any other item whole."""
    title, separator, _ = item.text.partition(_NESTED_ITEM_PREFIX)
    if not separator or item.level > _MAX_LEVEL or not is_label_text(title, "item"):
        return [item]
    children = _parse_children(item, lines)
    if not children:
        return [item]

    label_height = _count_lines_to_last_text(lines[item.offset : children[0].offset])
    blocks = [item._replace(kind="label", height=label_height, text=title)]
    for child in children:
        blocks += _expand_bullet_label(child, lines)
    return blocks


def _parse_children(item: Block, lines: list[str]) -> list[Block]:
    """Return the items nested directly under an item. Return [] if the item has more text of its own after them."""
    item_end = item.offset + item.height
    child_starts: list[int] = []
    child_indent = 0
    for index in range(item.offset + 1, item_end):
        line = lines[index].expandtabs(4)
        indent = _indent_of(line)
        is_under_child = bool(child_starts) and indent >= child_indent + 2
        starts_paragraph = line.strip() and not lines[index - 1].strip()
        if BULLET.match(line) and not is_under_child:
            child_starts.append(index)
            child_indent = indent
        elif child_starts and starts_paragraph and indent <= child_indent:
            return []

    children = []
    for start, end in pairwise([*child_starts, item_end]):
        child_lines = lines[start:end]
        first_line = child_lines[0].removeprefix(list_marker_of(child_lines[0]))
        text = _unwrap([first_line, *child_lines[1:]])
        if text:
            children.append(Block("item", start, _count_lines_to_last_text(child_lines), text, item.level + 1))
    return children


def _count_lines_to_last_text(lines: list[str]) -> int:
    """Return the number of lines, not counting the blank ones at the end."""
    count = len(lines)
    while count > 1 and not lines[count - 1].strip():
        count -= 1
    return count


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


@lru_cache(maxsize=1024)
def split_cells(row: str) -> tuple[str, ...]:
    """Split a table row into cells. A pipe that is escaped or inside backticks does not separate cells."""
    if is_tab_separated(row):
        return tuple(map(one_line, row.split("\t")))

    row = row.strip().removeprefix("|")
    if "`" in row or "\\" in row:
        return tuple(map(one_line, _CELL.findall(row)[:-1]))  # the last match is the empty one at the end of the row
    return tuple(map(one_line, row.removesuffix("|").split("|")))


def is_tab_separated(row: str) -> bool:
    """Return whether tabs separate the row's cells, as in a row pasted from a spreadsheet."""
    return "\t" in row.strip() and "|" not in row


def cell_spans(row: str) -> list[tuple[int, int]]:
    """Return the start and end offset of each cell in a table row."""
    start = row.index("|") + 1 if row.lstrip().startswith("|") else 0
    spans = [match.span(1) for match in _CELL.finditer(row, start)]
    return spans[: len(split_cells(row))]


def list_marker_of(line: str) -> str:
    """Return a list item's bullet or number, with the whitespace around it. Return "- " if the line has none."""
    match = BULLET.match(line)
    return match[0] if match else "- "


def _parse_blocks(lines: list[str]) -> list[Block]:
    """Return the top-level blocks of a piece."""
    if not lines:
        return []
    if len(lines) == 1 and _NORMALISED_ROW.fullmatch(lines[0]):
        return [Block("row", 0, 1, lines[0])]  # without this short cut, the hook is an eighth slower on a long ledger
    if _PLAIN_ITEM.match(lines[0]) and not any(lines[1:]):  # a short cut for the most common piece
        return [Block("item", 0, 1, one_line(lines[0][len("- ") :]), ITEM_LEVEL)]
    if lines[0].startswith("|"):  # we parse rows ourselves, so that a blank line between two does not end the table
        return [_parse_row(lines[0], 0), *_shift(_parse_blocks(lines[1:]), 1)]
    if lines[0] == "§":
        return [Block("rule", 0, 1, ""), *_shift(_parse_blocks(lines[1:]), 1)]

    starts = block_starts(lines)
    ends = [start for _, start in starts[1:]] + [len(lines)]
    blocks: list[Block] = []
    for (kind, start), end in zip(starts, ends, strict=False):
        height = _count_lines_to_last_text(lines[start:end])
        block_lines = lines[start : start + height]
        if kind == "ThematicBreak" and blocks and _is_underlined_title(blocks[-1], start, block_lines[0]):
            blocks[-1] = blocks[-1]._replace(kind="heading", height=2, level=2)
        else:
            blocks += _shift(_parse_block(kind, block_lines), start)
    return blocks


def _parse_block(kind: str, lines: list[str]) -> list[Block]:
    """Convert what mistletoe sees as one block, of the given kind, into our blocks. A table gives one for each row."""
    first_line = lines[0]
    if kind == "Heading":
        return [_parse_heading(first_line)]
    if kind == "Table" or all(line.lstrip().startswith("|") for line in lines):
        return _parse_rows(lines)
    if kind == "Quote":
        text = _unwrap([line.lstrip(" \t>") for line in lines])
        return [Block("quote", 0, len(lines), text)]
    if kind == "ThematicBreak":
        return [Block("rule", 0, 1, "")]

    bullet = BULLET.match(first_line)
    if not bullet:
        return _parse_plain_lines(lines)
    if kind == "Paragraph" and (indent := _indent_of(first_line)):
        # This list is indented so far that standard Markdown would treat it as code.
        dedented = [line[min(indent, _indent_of(line)) :] for line in lines]
        return _parse_blocks(dedented)
    text = _unwrap([first_line[bullet.end() :], *lines[1:]])
    return [Block("item", 0, len(lines), text, ITEM_LEVEL)] if text else []


def _parse_heading(line: str) -> Block:
    line = line.strip()
    without_hashes = line.lstrip("#")
    level = len(line) - len(without_hashes)
    title = _CLOSING_HASHES.sub("", one_line(without_hashes))
    return Block("heading", 0, 1, title, level)


def _parse_plain_lines(lines: list[str]) -> list[Block]:
    """Parse lines that have no marker: an underlined heading, a tab-separated table, a dated log or a paragraph."""
    first_line = lines[0]
    if len(lines) == 2 and (underline := _HEADING_UNDERLINE.fullmatch(lines[1])):
        level = 1 if underline["equals"] else 2
        return [Block("heading", 0, 2, one_line(first_line), level)]

    is_pasted_table = len(lines) > 1 and all(is_tab_separated(line) for line in lines)
    if is_pasted_table and not re.search(r"\d", first_line):  # a row with no digits is a header
        header, *rows = _parse_rows(lines)
        return [header, Block("delimiter", 0, 1, ""), *rows]

    starts = [0]
    if _LOG_LINE.match(first_line):  # in a log, each dated line starts a paragraph of its own
        starts = [index for index, line in enumerate(lines) if _LOG_LINE.match(line)]
    return [
        Block("paragraph", start, end - start, _unwrap(lines[start:end]))
        for start, end in pairwise([*starts, len(lines)])
    ]


def _is_underlined_title(block: Block, rule_offset: int, rule: str) -> bool:
    """Return whether the rule below a block turns that block into a heading.

    Agents often put `---` directly under a sentence, so only a short line with no punctuation counts as a title.
    """
    is_line_above = block.kind == "paragraph" and block.height == 1 and block.offset + 1 == rule_offset
    is_title = len(block.text) <= _MAX_UNDERLINED_TITLE_CHARS and not _SENTENCE_CHARACTER.search(block.text)
    return is_line_above and is_title and bool(_HEADING_UNDERLINE.fullmatch(rule))


def _parse_rows(lines: list[str]) -> list[Block]:
    return [_parse_row(line, offset) for offset, line in enumerate(lines)]


def _parse_row(line: str, offset: int) -> Block:
    # "| - | - |" is a row of empty values, but "|-|-|", "| -- |" and "| :-: |" are delimiters.
    if _DELIMITER_ROW.fullmatch(line) and (_DOUBLE_DASH.search(line) or " " not in line.strip() or ":" in line):
        return Block("delimiter", offset, 1, "")
    return Block("row", offset, 1, f"| {' | '.join(split_cells(line))} |")


def _shift(blocks: list[Block], line_count: int) -> list[Block]:
    if not line_count:
        return blocks
    return [block._replace(offset=block.offset + line_count) for block in blocks]


def _unwrap(lines: list[str]) -> str:
    """Join a block's wrapped lines. Only a nested item or a quotation stays on a line of its own."""
    parts = [one_line(lines[0])]
    for line in lines[1:]:
        if bullet := BULLET.match(line):
            parts.append(_NESTED_ITEM_PREFIX + one_line(line[bullet.end() :]))
            continue

        text = one_line(line)
        if not text:
            continue
        if text.startswith(">"):
            parts.append("\n  " + text)
        elif is_unspaced(text[0]) and is_unspaced(parts[-1][-1:]):
            parts.append(text)  # Chinese and Japanese are joined without a space
        else:
            parts.append(" " + text)
    return "".join(parts).strip()
