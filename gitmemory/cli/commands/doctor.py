"""The `gitmemory doctor` command."""

from __future__ import annotations

import click

from gitmemory.agent.need_kinds import KINDS_CAUSED_BY_AGENT
from gitmemory.api.findings_text import format_findings
from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK
from gitmemory.cli.output import format_need
from gitmemory.cli.shared import format_option, open_memory, print_result


@click.command()
@format_option()
def doctor() -> int:
    """Diagnose problems with the set-up or with the agent's runs.

    Examples are a missing hook or a failed push. The exit code is 1 if there is such a problem. The agent's questions,
    failed runs and other items that wait for you are listed too, but do not affect the exit code.
    """
    diagnosis = open_memory().doctor()

    lines = [format_findings(diagnosis) or "The set-up has no problems."]
    waiting = [need for need in diagnosis.needs if need.kind in KINDS_CAUSED_BY_AGENT]
    if waiting:
        lines.append("Waiting for the owner:")
    for need in waiting:
        lines += format_need(need)

    json_result = {"findings": diagnosis, "needs": diagnosis.needs}
    return print_result(json_result, lambda: "\n".join(lines), EXIT_FINDINGS if diagnosis else EXIT_OK)
