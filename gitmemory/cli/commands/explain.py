"""`gitmemory explain`."""

from __future__ import annotations

import textwrap

import click

from gitmemory.api.memory import Memory
from gitmemory.cli.shared import formats, show
from gitmemory.core.text.words import shorten


@click.command()
@click.argument("rule", required=False)
@formats()
def explain(rule: str | None) -> int:
    """Say why a rule exists, or list the rules."""
    from gitmemory.core.rules import RULES

    if not rule:
        rules = list(map(Memory.explain, RULES))
        return show(
            {"rules": rules},
            lambda: "\n".join(
                f"{explanation.rule:<22} {explanation.level:<8} {shorten(explanation.summary, 88)}"
                for explanation in rules
            ),
        )
    found = Memory.explain(rule)
    parts = [
        f"{found.rule} ({found.level} by default{', protected' * found.protected})",
        *(textwrap.fill(words, 100) for words in (found.summary, found.reason)),
        f"Fails, in {found.path}:\n{textwrap.indent(found.failing, '    ')}",
        f"Passes:\n{textwrap.indent(found.passing, '    ')}",
    ]
    return show(found, lambda: "\n\n".join(parts))
