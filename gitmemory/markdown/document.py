"""A file as entries under headings, with exact line spans."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, count, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from gitmemory.core.model import Role
from gitmemory.markdown.blocks import cells, pieces
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.hidden import Hidden, veil
from gitmemory.text import dates
from gitmemory.text.secrets import redact
from gitmemory.text.words import one_line

ACK = re.compile(r"(?:>[ \t]*)?[*_]{0,2}ack\b[^:\n]{0,40}:", re.IGNORECASE)


class Heading(NamedTuple):
    line: int
    end_line: int
    level: int
    section: tuple[str, ...]  # ends with its own title


class Table(NamedTuple):
    line: int  # of its delimiter row
    columns: tuple[str, ...]
    section: tuple[str, ...]


class Outline(NamedTuple):
    blocks: list[Entry]  # items, rows and paragraphs, before a role groups them
    headings: list[Heading]
    tables: list[Table]
    hidden: list[Hidden]


@dataclass(frozen=True)
class Document:
    """One version of one file. Each part is parsed when it is first asked for."""

    text: str
    role: Role = "memory"
    former_end: str = field(default="\n", compare=False)  # its line end, should an edit leave it no line

    @cached_property
    def lines(self) -> list[str]:
        """Lines as git counts them, without their ends."""
        return self.text.replace("\r\n", "\n").removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def masked_lines(self) -> list[str]:
        """The lines with every credential masked, even one that spans several."""
        return Document(redact(self.text)).lines

    @cached_property
    def size(self) -> int:
        """In bytes, with LF line ends, so that every checkout of it measures the same."""
        return len(self.text.encode()) - self.text.count("\r\n")

    @cached_property
    def outline(self) -> Outline:
        return outline(self.text)

    @cached_property
    def blocks(self) -> list[Entry]:
        """Items, rows and paragraphs, before a directive log groups them under its headings."""
        return self.outline.blocks

    @cached_property
    def entries(self) -> list[Entry]:
        return _directives(self) if self.role == "directives" else self.blocks

    def source(self, entry: Entry) -> list[str]:
        return self.lines[entry.line - 1 : entry.end_line]


def texts_by_section(text: str) -> Iterator[tuple[tuple[str, ...], Iterable[str]]]:
    """The outline's texts without their lines, in runs under one heading. Several times faster, for histories."""
    parsed = pieces(_veiled(text)[0])
    marks = list(compress(count(), map(attrgetter("is_structural"), parsed)))
    if any(block.kind == "delimiter" for at in marks for block in parsed[at].blocks):
        for section, entries in groupby(outline(text).blocks, attrgetter("section")):
            yield section, map(attrgetter("text"), entries)
        return
    above: list[Heading] = []
    for start, end in pairwise([-1, *marks, len(parsed)]):
        for block in parsed[start].blocks if start >= 0 else ():
            if block.kind == "heading":
                above = _under(above, block.text, block.level, 0, 0)
            else:
                yield above[-1].section if above else (), [block.text]
        yield above[-1].section if above else (), chain.from_iterable(map(attrgetter("texts"), parsed[start + 1 : end]))


def _veiled(text: str) -> tuple[str, list[Hidden]]:
    if not text.isascii():
        text = text.replace("\u00a0", " ").replace("\u202f", " ")
    return veil(text.replace("\r\n", "\n") if "\r" in text else text)


def _under(above: list[Heading], title: str, level: int, line: int, end_line: int) -> list[Heading]:
    """The headings in force after one more."""
    above = [heading for heading in above if heading.level < level]
    return [*above, Heading(line, end_line, level, (*(above[-1].section if above else ()), title))]


def outline(text: str) -> Outline:
    visible, hidden = _veiled(text)
    rows: list[Entry] = []
    headings: list[Heading] = []
    tables: list[Table] = []
    above: list[Heading] = []
    section: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    at = 1
    for piece_height, blocks, _, _ in pieces(visible):
        for kind, offset, height, words, level in blocks:
            line = at + offset
            if kind == "heading":
                above = _under(above, words, level, line, line + height - 1)
                section = above[-1].section
                headings.append(above[-1])
            elif kind != "delimiter":
                rows.append(Entry(line, line + height - 1, words, kind, section, columns if kind == "row" else ()))
            elif rows and rows[-1].shape == "row" and not (rows[-1].columns and dates.mentions(rows[-1].text)):
                columns = cells(rows.pop().text)
                tables.append(Table(line, columns, section))
        at += piece_height
    return Outline(rows, headings, tables, hidden)


def _directives(document: Document) -> list[Entry]:
    """A dated heading takes all the text below it. Elsewhere each block stands alone, with its acks."""
    headings, last_line = document.outline.headings, len(document.lines)
    entries: list[Entry] = []
    for index, heading in enumerate(headings):
        if _is_dated(heading) and (heading.level > 1 or index or len(headings) == 1):
            ends = (headings[at] for at in range(index + 1, len(headings)))
            end = next((each.line - 1 for each in ends if each.level <= heading.level or _is_dated(each)), last_line)
            while end > heading.end_line and not document.lines[end - 1].strip(" \t-*_"):
                end -= 1
            body = [_tidied(line) for line in document.lines[heading.end_line : end]]
            text = "\n".join(filter(None, [heading.section[-1], *body]))
            entries.append(Entry(heading.line, end, text, "directive", heading.section[:-1]))
    taken = {line for entry in entries for line in range(entry.line, entry.end_line + 1)}
    loose: list[Entry] = []
    for block in document.blocks:
        if block.line in taken:
            continue
        if loose and block.shape == "quote" and ACK.match(block.text):
            loose[-1] = loose[-1]._replace(end_line=block.end_line, text=f"{loose[-1].text}\n> {block.text}")
        elif loose and _continues(loose[-1], block):
            loose[-1] = loose[-1]._replace(end_line=block.end_line, text=f"{loose[-1].text}\n{block.text}")
        else:
            loose.append(block)
    return sorted(entries + loose)


def _tidied(line: str) -> str:
    words = one_line(line)
    return f"- {words[2:]}" if words[:2] in ("* ", "+ ") else words


def _is_dated(heading: Heading) -> bool:
    return dates.stamp(heading.section[-1]) is not None


def _continues(entry: Entry, block: Entry) -> bool:
    """A paragraph that is only a date and a name does the work of a heading."""
    first = entry.text.partition("\n")[0]
    is_title = entry.shape == "paragraph" and dates.leading(first) and len(dates.without_leading(first).split()) <= 1
    return bool(is_title) and entry.section == block.section and not dates.leading(block.text)
