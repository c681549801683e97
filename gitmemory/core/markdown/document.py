"""Parse a Markdown file into entries under headings, each with its exact line numbers.

An "entry" is one list item, table row or paragraph. A "label" is a line such as `**Reasons:**`, which only introduces
a list and so acts as a heading. A "section" is the titles of the headings and labels above an entry, outermost first.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from gitmemory.core.markdown.blocks import ITEM_LEVEL, PARAGRAPH_LEVEL, Block, parse_pieces, split_cells
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.hidden import DIVIDER, HiddenPart, blank_hidden_parts
from gitmemory.core.markdown.labels import BulletLabel, Label
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact

# "<!-- observed: 2026-03-02", which OpenClaw writes on the line above an entry
_OBSERVED_COMMENT = regex(r"<!--\s*observed:\s*(\d{4}-\d\d-\d\d)")
_CHAPTER_BOUNDARY = regex(r"\n(?=#{1,6}[ \t])")  # the line break before a heading
_MAX_CACHED_CHAPTER_CHARS = 10_000  # bounds the cache's memory

SectionTexts = tuple[tuple[str, ...], list[str]]  # a section, and the texts of consecutive blocks in it

# A function that returns a document's entries, for a format in which an entry is not simply one block.
Grouping = Callable[["Document"], list[Entry]]


class Heading(NamedTuple):
    """A heading or a label. A label covers only the list below it."""

    line: int
    end_line: int
    level: int  # 1 to 6 for a heading, and more for a label
    section: tuple[str, ...]  # ends with its own title
    is_label: bool = False

    @property
    def is_bullet(self) -> bool:
        """Whether this is a label that is itself a list item, such as "- Done so far:"."""
        return self.level >= ITEM_LEVEL


class Table(NamedTuple):
    line: int  # the line of its delimiter row, "|---|---|"
    columns: tuple[str, ...]
    section: tuple[str, ...]


class Outline(NamedTuple):
    """Everything that the parser finds in a file."""

    blocks: list[Entry]  # list items, table rows and paragraphs, before any Grouping
    headings: list[Heading]  # includes labels
    tables: list[Table]
    hidden: list[HiddenPart]  # front matter, comments and code blocks


@dataclass(frozen=True)
class Document:
    """One version of one file. It is parsed lazily, when a property first needs that."""

    text: str
    grouping: Grouping | None = None  # by default, each block is one entry
    fallback_newline: str = field(default="\n", compare=False)  # for edits, if the text has no line ending to copy
    cache: object = field(default=None, compare=False)  # for the grouping to share work between versions of the file
    has_labels: bool = False  # whether a line that only introduces a list is read as a heading

    @cached_property
    def lines(self) -> list[str]:
        """The lines as git counts them, without their line endings."""
        if not self.text:
            return []
        return self.text.replace("\r\n", "\n").removesuffix("\n").split("\n")

    @cached_property
    def masked_lines(self) -> list[str]:
        """The lines with every secret masked, including one that spans several lines."""
        return Document(redact(self.text)).lines

    @cached_property
    def size(self) -> int:
        """The size in bytes. A CRLF counts as one byte, so that the size is the same in every checkout."""
        return len(self.text.encode()) - self.text.count("\r\n")

    @cached_property
    def outline(self) -> Outline:
        return _parse_outline(self.text, self.has_labels)

    @cached_property
    def hidden(self) -> list[HiddenPart]:
        """The front matter, comments and code blocks. Finding them does not parse the rest."""
        _, hidden = _split_visible_and_hidden(self.text, self.has_labels)
        return hidden

    @cached_property
    def labels(self) -> list[Heading]:
        return [heading for heading in self.outline.headings if heading.is_label]

    @cached_property
    def without_labels(self) -> Document:
        """The same file, read without labels. A label paragraph is then an entry, and a nested list is one entry."""
        if self.has_labels and self.labels:
            return replace(self, has_labels=False)
        return self

    @cached_property
    def blocks(self) -> list[Entry]:
        """The list items, table rows and paragraphs, before the grouping combines any of them."""
        return self.outline.blocks

    @cached_property
    def entries(self) -> list[Entry]:
        return self.grouping(self) if self.grouping else self.blocks

    @cached_property
    def has_title(self) -> bool:
        """Whether the first heading is the title of the whole file. A file with no headings counts as titled."""
        levels = [heading.level for heading in self.outline.headings if not heading.is_label]
        if not levels:
            return True
        if len(levels) == 1:
            return levels[0] == 1
        return levels[0] < min(levels[1:])

    def lines_of(self, entry: Entry) -> list[str]:
        """Return the entry's lines as they are written in the file."""
        return self.lines[entry.line - 1 : entry.end_line]

    def items_under(self, label: Heading) -> list[Entry]:
        """Return the entries in a label's list, at any depth, but not those of another label with the same title."""
        end_line = len(self.lines) + 1
        for heading in self.outline.headings:
            if heading.line > label.line and heading.level <= label.level:
                end_line = heading.line
                break

        first_index = bisect(self.entries, label.line, key=attrgetter("line"))
        items = []
        for entry in islice(self.entries, first_index, None):
            if entry.line >= end_line or entry.section[: len(label.section)] != label.section:
                break
            items.append(entry)
        return items


def texts_by_section(text: str, has_labels: bool = False) -> list[SectionTexts]:
    """Return each section of a file with the texts of its blocks. The caller must not change them.

    This skips line numbers, which makes it several times as fast as Document for reading a long history.
    """
    visible_text, hidden = _split_visible_and_hidden(text, has_labels)
    sections: list[SectionTexts] = []
    kinds: set[str] = set()
    open_headings: tuple[Heading, ...] = ()
    for chapter_text in _CHAPTER_BOUNDARY.split(visible_text):
        read = _read_short_chapter if len(chapter_text) <= _MAX_CACHED_CHAPTER_CHARS else _read_chapter
        chapter = read(chapter_text, has_labels, open_headings)
        sections += chapter.sections
        kinds |= chapter.kinds
        open_headings = chapter.open_headings

    # A table's header, and a label that is dated by a comment, both depend on lines.
    has_table = "delimiter" in kinds
    may_have_dated_label = "label" in kinds and bool(_find_observed_dates(hidden))
    if has_table or may_have_dated_label:
        blocks_by_section = groupby(_parse_outline(text, has_labels).blocks, key=attrgetter("section"))
        return [(section, [entry.text for entry in entries]) for section, entries in blocks_by_section]
    return sections


class _Chapter(NamedTuple):
    """The part of a file from one `#` heading to the next. Most of them stay the same from version to version."""

    sections: list[SectionTexts]
    kinds: set[str]  # the kinds of its blocks, though those of entries may be missing
    open_headings: tuple[Heading, ...]  # those that apply at its end


def _read_chapter(text: str, has_labels: bool, headings_above: tuple[Heading, ...]) -> _Chapter:
    sections: list[SectionTexts] = []
    kinds: set[str] = set()
    open_headings = list(headings_above)
    open_level = open_headings[-1].level if open_headings else 0
    texts: list[str] = []
    for piece in parse_pieces(text, has_labels):
        if piece.level > open_level and not piece.has_structure:  # the usual case: the section stays the same
            texts += piece.texts
            continue

        for block in piece.blocks:
            kinds.add(block.kind)
            if block.level <= open_level or block.kind in ("heading", "label"):
                if texts:
                    sections.append((_section_of(open_headings), texts))
                texts = []
                open_headings = _open_headings_after(block, open_headings, line=0)
                open_level = open_headings[-1].level if open_headings else 0
            if block.kind not in ("heading", "label", "rule"):
                texts.append(block.text)
    if texts:
        sections.append((_section_of(open_headings), texts))
    return _Chapter(sections, kinds, tuple(open_headings))


_read_short_chapter = lru_cache(maxsize=512)(_read_chapter)


def _split_visible_and_hidden(text: str, has_labels: bool) -> tuple[str, list[HiddenPart]]:
    """Normalise spaces and line endings, and then blank out front matter, comments and code blocks."""
    if not text.isascii():
        text = text.replace("\u00a0", " ").replace("\u202f", " ")  # no-break spaces
        if "§" in text:
            text = DIVIDER.sub("§" if has_labels else "", text)  # a divider matters only for ending a label's list
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return blank_hidden_parts(text)


def _section_of(open_headings: list[Heading]) -> tuple[str, ...]:
    return open_headings[-1].section if open_headings else ()


def _open_headings_after(block: Block, open_headings: list[Heading], line: int) -> list[Heading]:
    """Return the headings and labels that apply after the block on this line, outermost first."""
    still_open = [heading for heading in open_headings if heading.level < block.level]
    if block.kind == "heading":
        title = block.text
    elif block.kind == "label":
        title = Label(block.text) if block.level == PARAGRAPH_LEVEL else BulletLabel(block.text)
    else:
        return still_open

    section = (*_section_of(still_open), title)
    end_line = line + block.height - 1
    return [*still_open, Heading(line, end_line, block.level, section, block.kind == "label")]


def _parse_outline(text: str, has_labels: bool) -> Outline:
    visible_text, hidden = _split_visible_and_hidden(text, has_labels)
    observed_dates = _find_observed_dates(hidden)

    entries: list[Entry] = []
    headings: list[Heading] = []
    tables: list[Table] = []

    open_headings: list[Heading] = []
    section: tuple[str, ...] = ()
    table_columns: tuple[str, ...] = ()
    piece_line = 1
    for piece in parse_pieces(visible_text, has_labels):
        for block in piece.blocks:
            kind, offset, height, block_text, level = block
            line = piece_line + offset

            if kind == "label" and line in observed_dates:  # so that its items inherit the date
                block = block._replace(text=f"{observed_dates[line]} {block_text}")
            if kind in ("heading", "label") or (open_headings and level <= open_headings[-1].level):
                open_headings = _open_headings_after(block, open_headings, line)
                section = _section_of(open_headings)

            if kind == "heading" or kind == "label":
                headings.append(open_headings[-1])
            elif kind == "delimiter":
                if entries and _can_be_header(entries[-1]):
                    header = entries.pop()
                    table_columns = split_cells(header.text)
                    tables.append(Table(line, table_columns, section))
            elif kind != "rule":
                columns = table_columns if kind == "row" else ()
                observed = observed_dates.get(line, "")
                entries.append(Entry(line, line + height - 1, block_text, kind, section, columns, observed))
        piece_line += piece.height
    return Outline(entries, headings, tables, hidden)


def _can_be_header(entry: Entry) -> bool:
    """Return whether the entry above a delimiter row is a table's header, and not a dated row of an earlier table."""
    if entry.shape != "row":
        return False
    return not entry.columns or not dates.find_dates(entry.text)


def _find_observed_dates(hidden: list[HiddenPart]) -> dict[int, str]:
    """Map the number of each line below an `<!-- observed: DATE -->` comment to that date."""
    dates_by_line = {}
    for part in hidden:
        if comment := _OBSERVED_COMMENT.match(part.text):
            dates_by_line[part.line + 1] = comment[1]
    return dates_by_line
