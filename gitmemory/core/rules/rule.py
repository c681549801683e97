"""What a rule is. Its docstring and samples feed `explain`, the rule reference and a test."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Flag, auto
from typing import NamedTuple

from gitmemory.core.base.config import Config
from gitmemory.core.base.model import Finding, Level
from gitmemory.core.rules.change import Change


class Sample(NamedTuple):
    """A file before a change, then after one that the rule faults, and after one that it passes."""

    path: str
    before: str
    failing: str | None  # None deletes the file
    passing: str
    given: str = ""  # the circumstance under which the failing one fails, and the passing one does not


class Trait(Flag):
    """How a rule's findings are treated outside the check itself."""

    ENFORCED_ON_BACKSTOP = auto()  # it also refuses the commit that saves what an agent left uncommitted
    APPLIES_TO_ALL_LAYOUTS = auto()  # also to another tool's, where the other rules are only our house style
    ONCE_A_SECTION = auto()  # its warnings under one heading are one finding, as are its errors under a dated one
    LASTING = auto()  # no later commit mends its fault, as the history keeps it
    LOSS = auto()  # the next brief tells of a commit that has it, with how to undo that
    TOLD_UNCOMMITTED = auto()  # the brief tells of it while it is only on disk
    OF_WHOLE_FILE = auto()  # a finding stays the same one, whatever its line and excerpt become
    QUOTES_ITS_LINE = auto()  # every excerpt is of a line of the file, so its fault is gone once no line is like it


_NO_TRAITS = Trait(0)


class Rule(NamedTuple):
    name: str
    level: Level
    traits: Trait
    sample: Sample
    find: Callable[[Change], Iterable[Finding]]

    def level_in(self, config: Config) -> Level:
        return config.rules.get(self.name, self.level)

    @property
    def reason(self) -> str:
        paragraphs = (self.find.__doc__ or "").strip().split("\n\n")
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def rule(
    level: Level, sample: Sample, traits: Trait = _NO_TRAITS
) -> Callable[[Callable[[Change], Iterable[Finding]]], Rule]:
    return lambda find: Rule(find.__name__.replace("_", "-"), level, traits, sample, find)
