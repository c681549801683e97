"""What a rule is. Its docstring and samples feed `explain`, the rule reference and a test."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gitmemory.core.model import Level
from gitmemory.markdown.entry import Entry
from gitmemory.rules.change import Change, FileChange


class Fault(NamedTuple):
    file: FileChange
    where: Entry | int  # an entry or a line of the new file
    message: str
    help: str
    word: str = ""  # the text to point at
    excerpt: str | None = None  # in place of the line, for text that is gone
    is_mild: bool = False  # a warning at most


class Sample(NamedTuple):
    """A file before a change, then after one that the rule faults, and after one that it passes."""

    path: str
    before: str
    failing: str | None  # None deletes the file
    passing: str
    given: str = ""  # the circumstance under which the failing one fails, and the passing one does not


class Rule(NamedTuple):
    name: str
    level: Level
    is_protected: bool  # even a backstop commit keeps it
    sample: Sample
    find: Callable[[Change], Iterable[Fault]]

    @property
    def reason(self) -> str:
        paragraphs = (self.find.__doc__ or "").strip().split("\n\n")
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def rule(
    level: Level, sample: Sample, protected: bool = False
) -> Callable[[Callable[[Change], Iterable[Fault]]], Rule]:
    return lambda find: Rule(find.__name__.replace("_", "-"), level, protected, sample, find)
