"""A rule in words, for `explain` and the rule reference."""

from __future__ import annotations

from dataclasses import dataclass

from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError
from gitmemory.core.rules import RULES
from gitmemory.core.rules.rule import Trait
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import shorten


@dataclass(frozen=True)
class Explanation:
    """`level` is the default. `failing` and `passing` are sample changes to `path`, as diffs."""

    rule: str
    level: str
    protected: bool
    summary: str
    reason: str
    path: str
    failing: str
    passing: str


def explain(name: str) -> Explanation:
    if name not in RULES:
        raise UsageError(f'there is no rule "{name}"{did_you_mean(name, RULES)}')
    rule = RULES[name]
    summary, _, reason = rule.reason.partition("\n\n")
    path, before, failing, passing, given = rule.sample
    samples = (
        _diff(before, failing) + (f"\n({given})" if given else ""),
        _diff(before, passing) + (f"\n(not {given})" if given else ""),
    )
    return Explanation(
        name,
        rule.level,
        Trait.ENFORCED_ON_BACKSTOP in rule.traits,
        summary,
        reason,
        path,
        *(each.replace("not without", "with") for each in samples),
    )


def _diff(before: str, after: str | None) -> str:
    from difflib import ndiff

    if after is None:
        return "(the file is deleted)"
    old, new = before.splitlines(), redact(after).splitlines()
    if len(old) > 10:
        return f"(the file goes from {len(old)} lines to {len(new)})"
    return "\n".join(line[:2] + shorten(line[2:], 90) for line in ndiff(old, new) if line[0] != "?")
