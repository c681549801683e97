"""A file as entries under headings, with exact line spans."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from gitmemory.markdown.blocks import cells, pieces
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.hidden import DIVIDER, Hidden, veil
from gitmemory.text import dates
from gitmemory.text.patterns import regex
from gitmemory.text.secrets.quick import redact

_OBSERVED = regex(r"<!--\s*observed:\s*(\d{4}-\d\d-\d\d)")

Grouping = Callable[["Document"], list[Entry]]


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
    grouping: Grouping | None = None  # how blocks make entries, where not each block is one
    former_end: str = field(default="\n", compare=False)  # its line end, should an edit leave it no line
    cache: object = field(default=None, compare=False)  # what its role remembers of other versions of the file

    @cached_property
    def lines(self) -> list[str]:
        """Lines as git counts them, without their ends."""
        if not self.text:
            return []
        return self.text.replace("\r\n", "\n").removesuffix("\n").split("\n")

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
        return self.grouping(self) if self.grouping else self.blocks

    @cached_property
    def is_titled(self) -> bool:
        """Whether its first heading names the whole file, and not just a part."""
        first, *others = [heading.level for heading in self.outline.headings] or [0]
        return first < min(others, default=2)

    def source(self, entry: Entry) -> list[str]:
        return self.lines[entry.line - 1 : entry.end_line]


def texts_by_section(text: str) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The outline's texts without their lines, in runs under one heading. Several times faster, for histories."""
    parsed = pieces(_veiled(text)[0])
    if any(block.kind == "delimiter" for piece in parsed if piece.is_structural for block in piece.blocks):
        for section, entries in groupby(outline(text).blocks, attrgetter("section")):
            yield section, [entry.text for entry in entries]
        return
    above: list[Heading] = []
    texts: list[str] = []
    for piece in parsed:
        if not piece.is_structural:
            texts += piece.texts
            continue
        for block in piece.blocks:
            if block.kind != "heading":
                texts.append(block.text)
                continue
            if texts:
                yield above[-1].section if above else (), texts
            above, texts = _under(above, block.text, block.level, 0, 0), []
    if texts:
        yield above[-1].section if above else (), texts


def _veiled(text: str) -> tuple[str, list[Hidden]]:
    if not text.isascii():
        text = text.replace("\u00a0", " ").replace("\u202f", " ")
        text = DIVIDER.sub("", text) if "§" in text else text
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
    for piece in pieces(visible):
        for kind, offset, height, words, level in piece.blocks:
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
        at += piece.height
    return Outline(_with_observed(rows, hidden), headings, tables, hidden)


def _with_observed(rows: list[Entry], hidden: list[Hidden]) -> list[Entry]:
    """OpenClaw dates an entry by a comment on the line above it."""
    days = {each.line + 1: found[1] for each in hidden if (found := _OBSERVED.match(each.text))}
    if not days:
        return rows
    return [entry._replace(observed=days.get(entry.line, "")) for entry in rows]
