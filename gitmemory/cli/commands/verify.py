"""`gitmemory verify`."""

from __future__ import annotations

from collections import defaultdict

import click

from gitmemory.agent.memory.verify.doubts import Doubt, told_once
from gitmemory.cli.exits import FINDINGS, FINE
from gitmemory.cli.shared import formats, memory, show
from gitmemory.core.text.words import shorten

_MOST_LISTED = 10  # beliefs


@click.command()
@click.option("--all", "everything", is_flag=True, help=f"List every doubt, and not just the first {_MOST_LISTED}.")
@formats()
def verify(everything: bool) -> int:
    """Run the configured checks, and find beliefs to check again.

    Those most worth doubting come first, each with why. Age alone ranks last.
    """
    result = memory().verify()
    failed = [each for each in result.checks if not each.passed]
    lines = [f"check {each.name}: {'passed' if each.passed else f'FAILED ({each.failure})'}" for each in result.checks]
    by_belief: dict[tuple[str, int], list[Doubt]] = defaultdict(list)
    for doubt in told_once(result.doubts):
        by_belief[doubt.path, doubt.line].append(doubt)
    for own in list(by_belief.values())[: None if everything else _MOST_LISTED]:
        lines += [f"{doubt.path}:{doubt.line}: {doubt.reason}: {doubt.message}" for doubt in own]
        lines += [f"    {own[0].id} {shorten(own[0].text, 200)}"] if own[0].id else []
    if not everything and len(by_belief) > _MOST_LISTED:
        lines.append(f"And {len(by_belief) - _MOST_LISTED:,} more, which --all lists.")
    if result.doubts:
        lines.append(
            'Check each. If it holds, run `gitmemory reconfirm ID "how you checked"`. If it was false, run '
            '`gitmemory retract ID "why"`. If it is out of date or said twice, `gitmemory forget ID`, or '
            "`gitmemory add TEXT --replaces ID`."
        )
    elif not failed:
        lines.append("No belief is in doubt.")
    return show(result, lambda: "\n".join(lines), FINDINGS if failed or result.doubts else FINE)
