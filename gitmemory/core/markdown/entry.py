"""One entry of a file."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from gitmemory.core.markdown.labels import label_of, with_label
from gitmemory.core.markdown.marks import Marks, Shape, marks_of


class Entry(NamedTuple):
    """One list item with its children, table row, paragraph or directive. Lines count from 1."""

    line: int
    end_line: int
    text: str  # without its bullet, wrapping, padding or comments
    shape: Shape
    section: tuple[str, ...]  # the headings and labels above it, outermost first
    columns: tuple[str, ...] = ()  # for a row: its table's header
    observed: str = ""  # the date that a comment above gives it

    @property
    def marks(self) -> Marks:
        return marks_of(self.text, self.section, self.shape, self.columns, self.observed)

    @property
    def label(self) -> str:
        """The words that introduce its list, or "" if it has none."""
        return label_of(self.section)

    @property
    def labelled_text(self) -> str:
        """Its text as it is to be shown or quoted, as in "Never: Buy ads"."""
        return with_label(self.label, self.text)

    @property
    def setting(self) -> tuple[Shape, tuple[str, ...], tuple[str, ...]]:
        """What the entries of one list or table have in common."""
        return self.shape, self.section, self.columns

    @property
    def content(self) -> Hashable:
        """All of it but its lines."""
        return self.text, self.shape, self.section, self.columns
