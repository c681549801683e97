"""`gitmemory check`."""

from __future__ import annotations

from collections.abc import Iterator

import click

from gitmemory.cli.findings import tally
from gitmemory.cli.shared import formats, memory
from gitmemory.cli.telling import show_findings
from gitmemory.status.readings import Reading
from gitmemory.text.words import one_line, shorten

_MOST_UNREAD = 10  # lines for one file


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

    With --fix, a new entry is dated today and, under --all, an old one by the commit since which it has stood. No
    source is ever written.
    """
    findings = memory().check(files, staged=staged, all=everything, fix=fix)
    mended = [f"Mended {fixed.path}: {fixed.dated} dated, {fixed.moved} moved." for fixed in findings.fixed]
    fields = {"findings": findings, "fixed": findings.fixed, "files": findings.files}
    lines = [
        *(line for reading in findings.files for line in _told(reading)),
        *mended,
        f"{tally(findings).capitalize()}.",
    ]
    return show_findings(findings, {name: each for name, each in fields.items() if each != ()}, "\n".join(lines))


def _told(reading: Reading) -> Iterator[str]:
    yield one_line(f"Read {reading.path} as {reading.role}: {reading.summary}")
    for row in reading.unread[:_MOST_UNREAD]:
        yield f"  line {row.line}: {row.problem}: {shorten(row.text, 70)}"
    if more := len(reading.unread[_MOST_UNREAD:]):
        yield f"  and {more} more, which --format json lists"
