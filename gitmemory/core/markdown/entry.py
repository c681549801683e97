"""The Entry type: the smallest unit of a memory file that gitmemory checks and tracks."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from gitmemory.core.markdown.labels import format_labels, with_label
from gitmemory.core.markdown.marks import Marks, Shape, marks_of
from gitmemory.core.text.causes import without_causes


class Entry(NamedTuple):
    """One list item (with its nested items), table row, paragraph or directive."""

    line: int  # counts from 1
    end_line: int  # inclusive
    text: str  # without its bullet, line wrapping, padding or comments
    shape: Shape
    section: tuple[str, ...]  # the titles of the headings and labels above it, outermost first
    columns: tuple[str, ...] = ()  # for a table row, the cells of the table's header
    observed: str = ""  # the date in an `<!-- observed: DATE -->` comment on the line above

    @property
    def marks(self) -> Marks:
        """The entry's date, source, kind and other attributes, parsed from its text."""
        return marks_of(self.text, self.section, self.shape, self.columns, self.observed)

    @property
    def label(self) -> str:
        """The words that introduce the entry's list, such as "Never:", or "" if there are none."""
        return format_labels(self.section)

    @property
    def labelled_text(self) -> str:
        """The text with its label in front, for showing or quoting: "Never: Buy ads"."""
        return with_label(self.label, self.text)

    @property
    def without_causes(self) -> Entry:
        """The entry as it would be without its `(because: ...)` marks."""
        text = without_causes(self.text)
        return self if text == self.text else self._replace(text=text)

    @property
    def list_key(self) -> tuple[Shape, tuple[str, ...], tuple[str, ...]]:
        """A value that is the same for all the entries of one list or table."""
        return self.shape, self.section, self.columns

    @property
    def content_key(self) -> Hashable:
        """A value that identifies the entry regardless of its line numbers."""
        return self.text, self.shape, self.section, self.columns
