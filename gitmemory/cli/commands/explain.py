"""The `gitmemory explain` command."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from gitmemory.api.memory import Memory
from gitmemory.cli.shared import format_option, print_result
from gitmemory.core.text.words import shorten

if TYPE_CHECKING:
    from gitmemory.core.rules.explanation import Explanation

_MAX_SUMMARY_CHARS = 88
_WRAP_WIDTH = 100


@click.command()
@click.argument("rule", required=False)
@format_option()
def explain(rule: str | None) -> int:
    """Explain a rule, or list all the rules.

    RULE is the name in brackets in an error or a warning, such as undated-entry.
    """
    from gitmemory.core.rules import RULES

    if rule:
        explanation = Memory.explain(rule)
        return print_result(explanation, lambda: _format_explanation(explanation))

    explanations = [Memory.explain(name) for name in RULES]
    return print_result({"rules": explanations}, lambda: _format_rule_list(explanations))


def _format_explanation(explanation: Explanation) -> str:
    level = f"{explanation.level} by default"
    if explanation.protected:
        level += ", protected"

    paragraphs = [
        f"{explanation.rule} ({level})",
        textwrap.fill(explanation.summary, _WRAP_WIDTH),
        textwrap.fill(explanation.reason, _WRAP_WIDTH),
        f"Fails, in {explanation.path}:\n{textwrap.indent(explanation.failing, '    ')}",
        f"Passes:\n{textwrap.indent(explanation.passing, '    ')}",
    ]
    return "\n\n".join(paragraphs)


def _format_rule_list(explanations: Sequence[Explanation]) -> str:
    lines = []
    for explanation in explanations:
        summary = shorten(explanation.summary, _MAX_SUMMARY_CHARS)
        lines.append(f"{explanation.rule:<22} {explanation.level:<8} {summary}")
    return "\n".join(lines)
