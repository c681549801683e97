"""`gitmemory doctor`."""

from __future__ import annotations

import click

from gitmemory.agent.need_kinds import WAITING
from gitmemory.api.findings_text import as_text
from gitmemory.cli.exits import FINDINGS, FINE
from gitmemory.cli.shared import formats, memory, show
from gitmemory.cli.telling import need_lines


@click.command()
@formats()
def doctor() -> int:
    """Find what is wrong with the set-up or the runs.

    It also lists what waits for the owner, such as a question or a failed run. That alone leaves the exit code at 0.
    """
    found = memory().doctor()
    waiting = [line for need in found.needs if need.kind in WAITING for line in need_lines(need)]
    lines = [as_text(found) or "The set-up is sound.", *(["Waiting for the owner:", *waiting] if waiting else [])]
    return show({"findings": found, "needs": found.needs}, lambda: "\n".join(lines), FINDINGS if found else FINE)
