"""Front matter, comments and code fences: text that is in the file but holds no entries."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from gitmemory.core.text.patterns import regex

_FRONT_MATTER = regex(r"---[ \t]*\n((?:.*\n){0,200}?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_YAML_KEY = regex(r"""["']?[^\W\d][\w .-]{0,60}["']?:(?:\s|$)""")
DIVIDER = regex(r"^[ \t]*§[ \t]*(?=\r?$)", re.MULTILINE)
_OPENER = regex(r"^[ \t]*(?:(`{3,})[^`\n]*|(~{3,})[^~\n]*)$|`[^`\n]{1,500}`|<!--", re.MULTILINE)


class Hidden(NamedTuple):
    kind: Literal["front matter", "comment", "fence"]
    line: int
    text: str
    is_closed: bool = True

    @property
    def lines(self) -> range:
        return range(self.line, self.line + self.text.rstrip("\n").count("\n") + 1)


def front_matter_span(text: str) -> re.Match[str] | None:
    """The leading front matter, unless it is really Markdown between two rules."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return None
    rows = [row for row in match[1].split("\n") if row.strip() and not row.startswith("#")]
    if not rows or not _YAML_KEY.match(rows[0]):
        return None
    opens_block = False
    for row in rows:
        if _YAML_KEY.match(row):
            opens_block = row.rstrip().endswith(":")
        elif not row[0].isspace() and not (opens_block and row.startswith("- ")):
            return None
    return match


def is_divided(text: str) -> bool:
    """Whether lone "§" lines stand between its entries, as Hermes Agent writes them."""
    return "§" in text and bool(DIVIDER.search(text))


def veil(text: str) -> tuple[str, list[Hidden]]:
    """Blank out what holds no entries, keeping every line's number. An unclosed opener hides nothing."""
    hidden: list[Hidden] = []
    pieces: list[str] = []
    at = 0
    if matter := front_matter_span(text):
        hidden.append(Hidden("front matter", 1, matter[0]))
        pieces.append("\n" * matter[0].count("\n"))
        at = matter.end()
    if not any(cue[0] in text and cue in text for cue in ("<!--", "```", "~~~")):  # one character is found faster
        return "".join(pieces) + text[at:], hidden
    line, counted_to, search_from, unclosed = 1, 0, at, set()
    while opener := _OPENER.search(text, search_from):
        search_from = opener.end()
        fence = opener[1] or opener[2]
        if not fence and opener[0] != "<!--":
            continue  # a code span, inside which "<!--" opens nothing
        line += text.count("\n", counted_to, opener.start())
        counted_to = opener.start()
        kind: Literal["fence", "comment"] = "fence" if fence else "comment"
        closing = rf"\n[ \t]*{fence}{fence[0]}*[ \t]*(?=\n|\Z)" if fence else "-->"
        closer = None if kind in unclosed else re.compile(closing).search(text, opener.end())
        if not closer:
            if kind not in unclosed:
                hidden.append(Hidden(kind, line, opener[0], is_closed=False))
            unclosed.add(kind)
            continue
        body = text[opener.start() : closer.end()]
        hidden.append(Hidden(kind, line, body))
        pieces += [text[at : opener.start()], _stand_in(body, kind)]
        at = search_from = closer.end()
    return "".join(pieces) + text[at:], hidden


def _stand_in(body: str, kind: str) -> str:
    """An indented fence stays as plain words, so that it remains part of the list item above it."""
    if kind == "fence" and body.startswith(("  ", "\t")):
        return "\n".join(f"    `{row.strip(' `~')}`" if row.strip(" \t`~") else "    `" for row in body.split("\n"))
    return "\n" * body.count("\n")
