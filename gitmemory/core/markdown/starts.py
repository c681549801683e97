"""Where the top-level blocks of a piece start: its headings, quotations, rules, tables, paragraphs and list items.

mistletoe decides that. But its import makes a commit hook or a repeated `blame` take 1.6 to 2 times as long. So one
fast path, `_if_plain`, reads the shapes that leave no doubt, and a property test holds it to mistletoe's reading.
"""

from __future__ import annotations

import threading
from functools import lru_cache
from typing import Any

from gitmemory.core.text.patterns import regex

Starts = list[tuple[str, int]]  # each block's kind, by mistletoe's name for it, and its first line

_STRUCTURE_CHARS = 300  # a line's opening decides its block, and mistletoe's patterns are slow on long lines
_WORDS = r"[*_]{0,3}[^\s*_|:-]"  # which no rule or table's delimiter has
_OPENING = regex(
    rf"""(?x)
      (?P<List> (?:[-*+]|\d{{1,9}}[.)])[ ] (?={_WORDS}) )
    | (?P<Heading> \#{{1,6}}[ ] )
    | (?P<Quote> > )
    | (?P<ThematicBreak> -{{3,}}$ )
    | (?P<Paragraph> [ ]* (?! [#>] | (?:[*+]|\d*[.)])(?:\s|$) ) (?={_WORDS}) )"""
)

_mistletoe_lock = threading.Lock()  # its tokenizer keeps state on its classes


def block_starts(lines: list[str]) -> Starts:
    """Return the kind and the first line of each top-level block."""
    clipped = [line[:_STRUCTURE_CHARS].rstrip() for line in lines]
    starts = _if_plain(clipped)
    if starts is None:
        return _by_mistletoe(clipped)
    return starts


def _if_plain(lines: list[str]) -> Starts | None:
    """Return what `_by_mistletoe` would, or None if any line could be read in more than one way."""
    starts: Starts = []
    margin = ""  # of the open list item: whatever is indented so far belongs to it
    above = ""  # the kind of the block that the line above is in, if that can go on
    for number, line in enumerate(lines):
        if not line:
            above = ""
            continue
        if margin and line.startswith(margin) and not line.lstrip(" ")[0].isspace():
            above = "List"
            continue
        opening = _OPENING.match(line)
        if not opening:
            return None
        kind = str(opening.lastgroup)
        if above:
            continues = kind == ("Quote" if above == "Quote" else "Paragraph")
            may_start_a_table = bool(margin) and "|" in line
            if may_start_a_table or not continues:
                return None
            continue
        starts.append((kind, number))
        margin = " " * opening.end() if kind == "List" else ""
        above = "" if kind in ("Heading", "ThematicBreak") else kind
    return starts


@lru_cache(maxsize=1)
def _token_types() -> list[Any]:
    """Return block tokens only. Link definitions would swallow `[date]: text`, and inline parsing is quadratic."""
    from mistletoe import block_token as tokens

    paragraph = type("Paragraph", (tokens.Paragraph,), {"parse_setext": False})
    return [tokens.Heading, tokens.Quote, tokens.ThematicBreak, tokens.List, tokens.Table, paragraph]


def _by_mistletoe(lines: list[str]) -> Starts:
    from mistletoe import block_token, block_tokenizer

    with _mistletoe_lock:
        usual = block_token._token_types
        block_token._token_types = _token_types()
        try:
            parsed = block_tokenizer.tokenize_block([line + "\n" for line in lines], _token_types(), start_line=0)
        except RecursionError:
            return [("Paragraph", 0)]
        finally:
            block_token._token_types = usual
    starts: Starts = []
    for token, result, line in parsed:
        if token is block_token.List:
            starts += [("List", item[-1]) for item in result]
        else:
            starts.append((token.__name__, line))
    return starts
