"""`gitmemory verify`."""

from __future__ import annotations

import click

from gitmemory.beliefs.verify import told_once
from gitmemory.cli.exits import FINDINGS, FINE
from gitmemory.cli.shared import formats, memory, show
from gitmemory.text.words import shorten


@click.command()
@formats()
def verify() -> int:
    """Run the configured checks, and find beliefs to check again."""
    result = memory().verify()
    failed = [each for each in result.checks if not each.passed]
    lines = [f"check {each.name}: {'passed' if each.passed else f'FAILED ({each.failure})'}" for each in result.checks]
    lines += [
        f"{doubt.path}:{doubt.line}: {doubt.reason}: {doubt.message}\n    {doubt.id} {shorten(doubt.text, 200)}"
        for doubt in told_once(result.doubts)
    ]
    if result.doubts:
        lines.append(
            'Check each. If it holds, run `gitmemory reconfirm ID "how you checked"`. If it was false, run '
            '`gitmemory retract ID "why"`. If it is out of date or said twice, `gitmemory forget ID`, or '
            "`gitmemory add TEXT --replaces ID`."
        )
    elif not failed:
        lines.append("No belief is in doubt.")
    return show(result, lambda: "\n".join(lines), FINDINGS if failed or result.doubts else FINE)
