"""Find the line on which each top-level Markdown block starts: headings, quotations, rules, tables, paragraphs, items.

The mistletoe library is the authority on this, but importing it makes a commit hook or a repeated `blame` take 1.6 to
2 times as long. So it reads only tables and unusual items and quotations. A property test checks that the fast path
agrees with it on the rest.
"""

from __future__ import annotations

import threading
from functools import lru_cache
from typing import Any

from gitmemory.core.text.patterns import regex

Starts = list[tuple[str, int]]  # for each block, mistletoe's name for its kind and the index of its first line

_MAX_LINE_CHARS = 300  # only the start of a line decides its block, and mistletoe is slow on long lines
# The start of "## Title", "> quote", "---" or "- item". Each group has mistletoe's name for that block. An item is
# "unusual" if it is empty, has no number before its ".", or has a tab or a wide gap after its marker.
_BLOCK_OPENING = regex(
    r"""(?x) [ ]{0,3} (?:
      (?P<Heading> \#{1,6} (?:\s|$) )
    | (?P<Quote> > )
    | (?P<ThematicBreak> (?P<stroke>[-_*]) (?:\s*(?P=stroke)){2,} $ )
    | (?P<List> (?:[-*+]|(?P<number>\d{1,9})[.)]) [ ]{1,4} (?=\S) )
    | (?P<unusual> (?:[-*+]|\d{0,9}[.)]) (?:\s|$) ) )"""
)
_MAY_BE_DELIMITER_ROW = regex(r"[\s|:]*+-[\s|:-]*+")  # "|---|:-:|"
_QUOTED_TEXT = regex(r" {0,3}> {0,3}[^\s`~]")  # a line of a quotation that is not blank and not code

_mistletoe_lock = threading.Lock()  # mistletoe's tokenizer keeps its state on its classes


def block_starts(lines: list[str]) -> Starts:
    """Return the kind and the first line of each top-level block."""
    clipped_lines = [line[:_MAX_LINE_CHARS].rstrip() for line in lines]
    starts = _try_fast_path(clipped_lines)
    if starts is None:
        return _parse_with_mistletoe(clipped_lines)
    return starts


def _try_fast_path(lines: list[str]) -> Starts | None:
    """Return the same result as mistletoe would, or None if any line could be read in more than one way."""
    starts: Starts = []
    item_indent = ""  # a line with this indent belongs to the current list item
    open_kind = ""  # the kind of block that the previous line is in, if the next line can continue that block
    for index, line in enumerate(lines):
        if not line:
            open_kind = ""
            continue
        if item_indent and _is_indented_by(line, item_indent):
            open_kind = "List"
            continue

        opening = _BLOCK_OPENING.match(line)
        kind = str(opening.lastgroup) if opening else "Paragraph"
        if kind == "unusual" or ("|" in line and _is_above_delimiter_row(lines, index)):
            return None

        # Only a list that starts at 1 can interrupt a paragraph or a quotation.
        is_mere_number = opening and opening["number"] not in (None, "1") and open_kind != "List"
        if open_kind and (kind == "Paragraph" or is_mere_number):
            if open_kind == "Quote" and not _QUOTED_TEXT.match(lines[index - 1]):
                return None
            continue
        if kind == open_kind == "Quote":
            continue

        starts.append((kind, index))
        item_indent = " " * opening.end() if opening and kind == "List" else ""
        open_kind = "" if kind in ("Heading", "ThematicBreak") else kind
    return starts


def _is_indented_by(line: str, indent: str) -> bool:
    return line.expandtabs(4).startswith(indent) and not line.lstrip(" \t")[0].isspace()


def _is_above_delimiter_row(lines: list[str], index: int) -> bool:
    return index + 1 < len(lines) and bool(_MAY_BE_DELIMITER_ROW.fullmatch(lines[index + 1]))


@lru_cache(maxsize=1)
def _token_types() -> list[Any]:
    """Return the kinds of block that mistletoe should look for.

    Link definitions are left out because they would swallow `[date]: text`. Inline parsing takes quadratic time.
    """
    from mistletoe import block_token as tokens

    # We recognise underlined (setext) headings ourselves.
    paragraph = type("Paragraph", (tokens.Paragraph,), {"parse_setext": False})
    return [tokens.Heading, tokens.Quote, tokens.ThematicBreak, tokens.List, tokens.Table, paragraph]


def _parse_with_mistletoe(lines: list[str]) -> Starts:
    from mistletoe import block_token, block_tokenizer

    lines_with_endings = [line + "\n" for line in lines]
    with _mistletoe_lock:
        original_types = block_token._token_types
        block_token._token_types = _token_types()
        try:
            blocks = block_tokenizer.tokenize_block(lines_with_endings, _token_types(), start_line=0)
        except RecursionError:
            return [("Paragraph", 0)]
        finally:
            block_token._token_types = original_types

    starts: Starts = []
    for token_type, content, first_line in blocks:
        if token_type is block_token.List:
            for *_, item_first_line in content:  # each item of a list is a block of its own
                starts.append(("List", item_first_line))
        else:
            starts.append((token_type.__name__, first_line))
    return starts
