"""The `gitmemory check` command."""

from __future__ import annotations

import click

from gitmemory.api.findings_text import format_github_annotations
from gitmemory.cli.check_text import CheckRequest, format_check, format_summary, select_findings_in_full
from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK, echo
from gitmemory.cli.output import print_commit_reminder
from gitmemory.cli.shared import format_option, open_memory, output_format, print_result
from gitmemory.core.base.model import only_errors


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
    is asked to fix. If nothing has changed, it reports the damage in the committed files, such as a secret or garbled
    text, which blocks nothing. The exit code is 1 if a change has an error, or with --all, if any entry has one.

    With --all, damage comes first. In another tool's layout, each of gitmemory's conventions takes one line, and is
    never an error. Name a FILE to list every finding in it.

    With --fix, a new entry gets today's date. An undated entry that an earlier run committed gets the date on which its
    meaning last changed. With --fix --all, every older undated entry is dated in that way. A missing source is never
    filled in.
    """
    result = open_memory().check(files, staged=staged, all=everything, fix=fix, details=output_format() == "json")
    json_result = {"findings": result, "near": result.near, **result.extras}
    exit_code = EXIT_FINDINGS if only_errors(result) else EXIT_OK

    request = CheckRequest(everything=everything, staged=staged, names_files=bool(files))
    if output_format() == "github":
        echo(format_github_annotations(select_findings_in_full(result, request)))
        echo(format_summary(result, request))
    else:
        print_result(json_result, lambda: format_check(result, request), exit_code)

    if result.fixed:
        print_commit_reminder()
    return exit_code
