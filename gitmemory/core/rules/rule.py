"""The `@rule` decorator, and the types that describe a rule.

A rule is a function that takes a change and yields findings. The function's name is the rule's public name. Its
docstring and its `Sample` are shown by `gitmemory explain`, and the sample is also run as a test.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Flag, auto
from typing import NamedTuple

from gitmemory.core.base.config import Config
from gitmemory.core.base.model import Finding, Level
from gitmemory.core.rules.change import Change

RuleFunction = Callable[[Change], Iterable[Finding]]


class Sample(NamedTuple):
    """An example for a rule: one file before a change, after a change that fails, and after a change that passes."""

    path: str
    before: str
    failing: str | None  # None deletes the file
    passing: str
    # When it fails and when it passes, if the text alone does not decide, such as ("inside a run", "outside a run").
    circumstances: tuple[str, str] | None = None


class Trait(Flag):
    """How the rest of gitmemory treats a rule's findings. The *brief* is the text that an agent is given at start."""

    # The rule also applies to the backstop commit, which saves what an agent left uncommitted.
    ENFORCED_ON_BACKSTOP = auto()
    # The rule also applies to the files of other memory tools. Rules without this trait only enforce our own style.
    APPLIES_TO_ALL_LAYOUTS = auto()
    # The warnings under one heading are combined into one finding, and so are the errors under a dated heading.
    ONCE_PER_SECTION = auto()
    # No later commit can fix the problem, because it stays in the history.
    PERMANENT = auto()
    # The finding is about lost entries. The next brief reports the commit, and says how to undo it.
    LOSS = auto()
    # The brief reports the finding even while the edit is uncommitted.
    REPORTED_WHILE_UNCOMMITTED = auto()
    # The finding is about the whole file, so it is still the same finding if its line or excerpt changes.
    ABOUT_WHOLE_FILE = auto()
    # The excerpt is always a line of the file, so the problem is fixed once the file has no line like it.
    QUOTES_ITS_LINE = auto()
    # The rule reads only lines, so it finds the same however they are split into entries.
    IGNORES_ENTRIES = auto()


_NO_TRAITS = Trait(0)


class Rule(NamedTuple):
    name: str
    level: Level  # the default, which the config can override
    traits: Trait
    sample: Sample
    find: RuleFunction

    def level_in(self, config: Config) -> Level:
        return config.rules.get(self.name, self.level)

    @property
    def documentation(self) -> str:
        """The rule's docstring, with each paragraph on one line."""
        docstring = self.find.__doc__ or ""
        paragraphs = docstring.strip().split("\n\n")
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def rule(level: Level, sample: Sample, traits: Trait = _NO_TRAITS) -> Callable[[RuleFunction], Rule]:
    """Turn a function into a `Rule`. The function `size_cap` becomes the rule "size-cap"."""

    def decorator(function: RuleFunction) -> Rule:
        name = function.__name__.replace("_", "-")
        return Rule(name, level, traits, sample, function)

    return decorator
