"""A file as entries under headings, with exact line spans."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from gitmemory.core.markdown.blocks import ITEM_LEVEL, PARAGRAPH_LEVEL, Token, cells, pieces
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.hidden import DIVIDER, Hidden, veil
from gitmemory.core.markdown.labels import BulletLabel, Label
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact

_OBSERVED = regex(r"<!--\s*observed:\s*(\d{4}-\d\d-\d\d)")

Grouping = Callable[["Document"], list[Entry]]


class Heading(NamedTuple):
    """A heading, or a label. A label's section ends with its list, and its level is above 6."""

    line: int
    end_line: int
    level: int
    section: tuple[str, ...]  # ends with its own title
    is_label: bool = False

    @property
    def is_bullet(self) -> bool:
        """Whether it is a label that is itself a list item."""
        return self.level >= ITEM_LEVEL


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
    has_labels: bool = False  # whether a line that only introduces a list is read as a heading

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
        return outline(self.text, self.has_labels)

    @cached_property
    def labels(self) -> list[Heading]:
        return [heading for heading in self.outline.headings if heading.is_label]

    @cached_property
    def flat(self) -> Document:
        """The file as its top-level blocks. A paragraph's label is an entry there, and a nested list is one entry."""
        return replace(self, has_labels=False) if self.has_labels and self.labels else self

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
        first, *others = [heading.level for heading in self.outline.headings if not heading.is_label] or [0]
        return first < min(others, default=2)

    def source(self, entry: Entry) -> list[str]:
        return self.lines[entry.line - 1 : entry.end_line]

    def items_under(self, label: Heading) -> list[Entry]:
        """Return the entries of a label's list, at any depth. Another label with the same title has its own."""
        peers = (other for other in self.outline.headings if other.line > label.line and other.level <= label.level)
        end = next((other.line for other in peers), len(self.lines) + 1)
        first = bisect(self.entries, label.line, key=attrgetter("line"))
        items = []
        for entry in islice(self.entries, first, None):
            if entry.line >= end or entry.section[: len(label.section)] != label.section:
                break
            items.append(entry)
        return items


def texts_by_section(text: str, has_labels: bool = False) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The outline's texts without their lines, in runs under one heading. Several times faster, for histories."""
    visible, hidden = _veiled(text, has_labels)
    parsed = pieces(visible, has_labels)
    kinds = {block.kind for piece in parsed if piece.is_structural for block in piece.blocks}
    if "delimiter" in kinds or ("label" in kinds and _observed_days(hidden)):  # these need the lines
        for section, entries in groupby(outline(text, has_labels).blocks, attrgetter("section")):
            yield section, [entry.text for entry in entries]
        return
    above: list[Heading] = []
    level = 0  # of the last of them
    texts: list[str] = []
    for piece in parsed:
        if piece.level > level and not piece.is_structural:
            texts += piece.texts
            continue
        for block in piece.blocks:
            if block.level <= level or block.kind in ("heading", "label"):
                if texts:
                    yield _section_under(above), texts
                texts = []
                above = _in_force(above, block, 0)
                level = above[-1].level if above else 0
            if block.kind not in ("heading", "label", "rule"):
                texts.append(block.text)
    if texts:
        yield _section_under(above), texts


def _veiled(text: str, has_labels: bool) -> tuple[str, list[Hidden]]:
    if not text.isascii():
        text = text.replace("\u00a0", " ").replace("\u202f", " ")
        if "§" in text:
            text = DIVIDER.sub("§" if has_labels else "", text)  # where it stays, it ends a label's list
    return veil(text.replace("\r\n", "\n") if "\r" in text else text)


def _section_under(above: list[Heading]) -> tuple[str, ...]:
    return above[-1].section if above else ()


def _in_force(above: list[Heading], block: Token, line: int) -> list[Heading]:
    """Return the headings and labels that are in force after a block, outermost first."""
    above = [heading for heading in above if heading.level < block.level]
    if block.kind not in ("heading", "label"):
        return above
    title = block.text
    if block.kind == "label":
        title = Label(title) if block.level == PARAGRAPH_LEVEL else BulletLabel(title)
    section = (*_section_under(above), title)
    return [*above, Heading(line, line + block.height - 1, block.level, section, block.kind == "label")]


def outline(text: str, has_labels: bool = False) -> Outline:
    visible, hidden = _veiled(text, has_labels)
    observed = _observed_days(hidden)
    rows: list[Entry] = []
    headings: list[Heading] = []
    tables: list[Table] = []
    above: list[Heading] = []
    section: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    at = 1
    for piece in pieces(visible, has_labels):
        for block in piece.blocks:
            kind, offset, height, words, level = block
            line = at + offset
            if kind == "label" and line in observed:  # its items inherit that date as they would a written one
                block = block._replace(text=f"{observed[line]} {words}")
            if kind in ("heading", "label") or (above and level <= above[-1].level):
                above = _in_force(above, block, line)
                section = _section_under(above)
            if kind == "heading" or kind == "label":
                headings.append(above[-1])
            elif kind == "delimiter":
                if rows and rows[-1].shape == "row" and not (rows[-1].columns and dates.mentions(rows[-1].text)):
                    columns = cells(rows.pop().text)
                    tables.append(Table(line, columns, section))
            elif kind != "rule":
                own_columns = columns if kind == "row" else ()
                rows.append(Entry(line, line + height - 1, words, kind, section, own_columns, observed.get(line, "")))
        at += piece.height
    return Outline(rows, headings, tables, hidden)


def _observed_days(hidden: list[Hidden]) -> dict[int, str]:
    """Return the date of each line that has one in a comment on the line above it, as OpenClaw writes it."""
    return {each.line + 1: found[1] for each in hidden if (found := _OBSERVED.match(each.text))}
