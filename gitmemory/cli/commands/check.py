"""The `gitmemory check` command."""

from __future__ import annotations

import click

from gitmemory.agent.status.readings import Reading
from gitmemory.api.findings_text import format_counts, format_findings, format_similar_entries
from gitmemory.api.results import CheckFindings
from gitmemory.cli.output import print_commit_reminder, print_findings
from gitmemory.cli.shared import format_option, open_memory
from gitmemory.core.text.words import one_line, shorten

_MAX_UNREAD_LINES_PER_FILE = 10
_MAX_EXCERPT_CHARS = 70


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path())
@click.option("--staged", is_flag=True, help="Check the staged changes instead of the work tree.")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Check every entry, not only the changed ones, and report how each file was parsed.",
)
@click.option("--fix", is_flag=True, help="Before checking, add missing dates and sort the entries by date.")
@format_option("github")
def check(files: tuple[str, ...], staged: bool, everything: bool, fix: bool) -> int:
    """Check uncommitted changes, as the commit hook would.

    This also lists the existing entries most similar to each new one, and the problems in recent commits that the agent
    is asked to fix. The exit code is 1 if there is an error.

    With --fix, a new entry gets today's date. An undated entry that an earlier run committed gets the date on which its
    meaning last changed. With --fix --all, every older undated entry is dated in that way. A missing source is never
    filled in.
    """
    result = open_memory().check(files, staged=staged, all=everything, fix=fix)
    json_result = {"findings": result, "near": result.near, **result.extras}
    exit_code = print_findings(result, json_result, _format_summary(result, list_similar=not everything))
    if result.fixed:
        print_commit_reminder()
    return exit_code


def _format_summary(result: CheckFindings, list_similar: bool) -> str:
    """Return the text that follows the findings."""
    lines = []
    if list_similar:
        lines += format_similar_entries(result.near)
    if result.repairs:
        lines.append("The brief asks you to repair these problems from earlier commits. They do not block a commit.")
        lines.append(format_findings(result.repairs))
        lines.append("`gitmemory check --fix --all` dates and orders such entries.")
    for reading in result.files:
        lines += _describe_parsing(reading)
    for fixed in result.fixed:
        lines.append(f"Fixed {fixed.path}: {fixed.dated} dated, {fixed.moved} moved.")

    counts = format_counts(result).capitalize()
    lines.append(f"{counts} in your changes." if result.repairs else f"{counts}.")
    return "\n".join(lines)


def _describe_parsing(reading: Reading) -> list[str]:
    """Return lines that say how a file was parsed, and which of its lines could not be understood."""
    lines = [one_line(f"Read {reading.path} as {reading.role}: {reading.summary}")]
    shown = reading.unread[:_MAX_UNREAD_LINES_PER_FILE]
    for row in shown:
        lines.append(f"  line {row.line}: {row.problem}: {shorten(row.text, _MAX_EXCERPT_CHARS)}")
    if omitted_count := len(reading.unread) - len(shown):
        lines.append(f"  and {omitted_count} more, which --format json lists")
    return lines
