"""Editing a file by lines, so that every other byte stays as it was."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.text.words import one_line

_NUMBER = re.compile(r"(\s*)(\d{1,9})(?=[.)](?:\s|$))")


class Splice(NamedTuple):
    """Put `lines` in place of the `height` lines from `line` on. A height of 0 inserts them above that line."""

    line: int
    height: int
    lines: Sequence[str] = ()


def replacing(entry: Entry, lines: Sequence[str] = ()) -> Splice:
    return Splice(entry.line, entry.end_line - entry.line + 1, lines)


def spliced(document: Document, *splices: Splice) -> Document:
    """New lines end as most of the file's lines do."""
    text = document.text
    end = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n" if "\n" in text else document.former_end
    old = re.findall(r"[^\n]*\n|[^\n]+", text)
    new: list[str] = []
    at = 0
    for splice in sorted(splices, key=lambda each: each[:2]):
        new += old[at : splice.line - 1]
        if splice.lines and new and not new[-1].endswith("\n"):
            new[-1] += end
        new += [line + end for line in splice.lines]
        at = max(at, splice.line - 1 + splice.height)
    return Document("".join(new + old[at:]), document.grouping, end)


def appending(document: Document, lines: Sequence[str]) -> Splice:
    """Lines for the end of the file, set off by a blank one."""
    gap = [""] if document.lines and document.lines[-1].strip() else []
    return Splice(len(document.lines) + 1, 0, [*gap, *lines])


def inserting_item(document: Document, line: int, lines: Sequence[str]) -> Splice:
    """A list item above `line`, with a blank line wherever it would else run into what is not a list."""
    above, below = (document.lines[at] if 0 <= at < len(document.lines) else "" for at in (line - 2, line - 1))
    is_item = any(entry.line == line and entry.shape == "item" for entry in document.entries)
    before = [""] if above.lstrip().startswith("|") else []
    return Splice(
        line, 0, [*before, *lines, *([""] if below.strip() and not is_item and not below.startswith("#") else [])]
    )


def end_of_section(document: Document, heading_line: int) -> int:
    """The line below the last text under a heading and above the next one. 0 stands for the top of the file."""
    following = (heading.line for heading in document.outline.headings if heading.line > heading_line)
    line = next(following, len(document.lines) + 1)
    floor = next((heading.end_line for heading in document.outline.headings if heading.line == heading_line), 0)
    floor = max([floor, *(each.text.count("\n") for each in document.outline.hidden if each.kind == "front matter")])
    while line - 1 > floor and not document.lines[line - 2].strip(" \t-*_"):
        line -= 1
    return line


def renumbered(document: Document) -> Document:
    """Number each ordered list from 1, unless it gives every item the same number."""
    lists: dict[tuple[str, ...], list[tuple[Entry, re.Match[str]]]] = {}
    for entry in document.entries:
        if entry.shape == "item" and (match := _NUMBER.match(document.lines[entry.line - 1])):
            lists.setdefault(entry.section, []).append((entry, match))
    splices = []
    for items in lists.values():
        if len(items) > 2 and len({match[2] for _, match in items}) == 1:
            continue
        for number, (entry, match) in enumerate(items, 1):
            if match[2] != str(number):
                first, *rest = document.source(entry)
                pad = " " * max(0, len(str(number)) - len(match[2]))  # children must stay under the item's text
                lines = [f"{match[1]}{number}{first[match.end() :]}", *(line and pad + line for line in rest)]
                splices.append(replacing(entry, lines))
    return spliced(document, *splices)


def as_text(words: str) -> str:
    """A user's words on one line, unable to open a comment."""
    return one_line(words).replace("<!--", "&lt;!--")


def as_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in cells) + " |"
