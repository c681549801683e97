"""`gitmemory check`."""

from __future__ import annotations

from collections.abc import Iterator

import click

from gitmemory.agent.status.readings import Reading
from gitmemory.api.findings_text import as_text, near_lines, tally
from gitmemory.cli.shared import formats, memory
from gitmemory.cli.telling import report_uncommitted, show_findings
from gitmemory.core.text.words import one_line, shorten

_MOST_UNREAD = 10  # lines for one file
_HOW = "`gitmemory check --fix --all` dates and orders such entries."
_OWED = "The brief asks you to repair these, from earlier commits. They stop no commit."


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path())
@click.option("--staged", is_flag=True, help="Judge the index, not the work tree.")
@click.option(
    "--all", "everything", is_flag=True, help="Judge every entry, however old, and say how each file was read."
)
@click.option("--fix", is_flag=True, help="First date the undated entries, and put them in order.")
@formats("github")
def check(files: tuple[str, ...], staged: bool, everything: bool, fix: bool) -> int:
    """Check your changes, as a commit would.

    It also lists the nearest neighbours of each new entry, and the repairs that the brief asks for.

    With --fix, a new entry is dated today. One that a run left, or under --all any old one, is dated by the commit
    since which it has stood. No source is ever written.
    """
    findings = memory().check(files, staged=staged, all=everything, fix=fix)
    mended = [f"Mended {fixed.path}: {fixed.dated} dated, {fixed.moved} moved." for fixed in findings.fixed]
    fields = {"findings": findings, "near": findings.near, **findings.extras}
    lines = [
        *([] if everything else near_lines(findings.near)),
        *([_OWED, as_text(findings.repairs), _HOW] if findings.repairs else []),
        *(line for reading in findings.files for line in _told(reading)),
        *mended,
        f"{tally(findings).capitalize()}{' in your changes' * bool(findings.repairs)}.",
    ]
    status = show_findings(findings, fields, "\n".join(lines))
    if findings.fixed:
        report_uncommitted()
    return status


def _told(reading: Reading) -> Iterator[str]:
    yield one_line(f"Read {reading.path} as {reading.role}: {reading.summary}")
    for row in reading.unread[:_MOST_UNREAD]:
        yield f"  line {row.line}: {row.problem}: {shorten(row.text, 70)}"
    if more := len(reading.unread[_MOST_UNREAD:]):
        yield f"  and {more} more, which --format json lists"
