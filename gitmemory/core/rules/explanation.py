"""Describe a rule in words, for `gitmemory explain` and docs/reference.md."""

from __future__ import annotations

from dataclasses import dataclass

from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError
from gitmemory.core.rules import RULES
from gitmemory.core.rules.rule import Trait
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import shorten

_MAX_DIFF_LINES = 10
_MAX_DIFF_LINE_CHARS = 90


@dataclass(frozen=True)
class Explanation:
    """The documentation of a rule. `level` is its default. `failing` and `passing` are sample diffs of `path`."""

    rule: str
    level: str
    protected: bool  # the rule also applies to the commit that saves what an agent left uncommitted
    summary: str  # the first paragraph of the rule's docstring
    reason: str  # the other paragraphs
    path: str
    failing: str
    passing: str


def explain(name: str) -> Explanation:
    if name not in RULES:
        raise UsageError(f'there is no rule "{name}"{did_you_mean(name, RULES)}')
    rule = RULES[name]
    summary, _, details = rule.documentation.partition("\n\n")

    sample = rule.sample
    failing = _format_diff(sample.before, sample.failing)
    passing = _format_diff(sample.before, sample.passing)
    if sample.circumstances:
        when_failing, when_passing = sample.circumstances
        failing += f"\n({when_failing})"
        passing += f"\n({when_passing})"

    return Explanation(
        rule=name,
        level=rule.level,
        protected=Trait.ENFORCED_ON_BACKSTOP in rule.traits,
        summary=summary,
        reason=details,
        path=sample.path,
        failing=failing,
        passing=passing,
    )


def _format_diff(before: str, after: str | None) -> str:
    from difflib import ndiff

    if after is None:
        return "(the file is deleted)"

    old_lines = before.splitlines()
    new_lines = redact(after).splitlines()
    if len(old_lines) > _MAX_DIFF_LINES:
        return f"(the file goes from {len(old_lines)} lines to {len(new_lines)})"

    diff_lines = []
    for line in ndiff(old_lines, new_lines):
        prefix = line[:2]
        if prefix != "? ":  # such a line only points at the characters that differ
            diff_lines.append(prefix + shorten(line[2:], _MAX_DIFF_LINE_CHARS))
    return "\n".join(diff_lines)
