"""Where the top-level blocks of a piece start: its headings, quotations, rules, tables, paragraphs and list items.

mistletoe decides that. But its import takes longer than all the rest of a hook, so the shapes that leave no doubt are
read here, and a test holds them to its reading.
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
    clipped = [line[:_STRUCTURE_CHARS].rstrip() for line in lines]
    starts = _if_plain(clipped)
    return _by_mistletoe(clipped) if starts is None else starts


def _if_plain(lines: list[str]) -> Starts | None:
    """None if any line could be read in more than one way."""
    starts: Starts = []
    margin = ""  # of the open list item: whatever is indented so far belongs to it
    above = ""  # the kind of the block that the line above is in, if that can go on
    for at, line in enumerate(lines):
        if not line or (margin and line.startswith(margin) and not line.lstrip(" ")[0].isspace()):
            above = "List" if line else ""
            continue
        if not (opening := _OPENING.match(line)):
            return None
        kind = str(opening.lastgroup)
        if not above:
            starts.append((kind, at))
            margin = " " * opening.end() if kind == "List" else ""
            above = "" if kind in ("Heading", "ThematicBreak") else kind
        elif kind != ("Quote" if above == "Quote" else "Paragraph") or (margin and "|" in line):  # a table's header?
            return None
    return starts


@lru_cache(maxsize=1)
def _token_types() -> list[Any]:
    """Block tokens only. Link definitions would swallow `[date]: text`, and inline parsing is quadratic."""
    from mistletoe import block_token as tokens

    paragraph = type("Paragraph", (tokens.Paragraph,), {"parse_setext": False})
    return [tokens.Heading, tokens.Quote, tokens.ThematicBreak, tokens.List, tokens.Table, paragraph]


def _by_mistletoe(lines: list[str]) -> Starts:
    from mistletoe import block_token, block_tokenizer

    with _mistletoe_lock:
        usual, block_token._token_types = block_token._token_types, _token_types()
        try:
            parsed = block_tokenizer.tokenize_block([line + "\n" for line in lines], _token_types(), start_line=0)
        except RecursionError:
            return [("Paragraph", 0)]
        finally:
            block_token._token_types = usual
    starts: Starts = []
    for token, result, line in parsed:
        starts += [("List", item[-1]) for item in result] if token is block_token.List else [(token.__name__, line)]
    return starts
