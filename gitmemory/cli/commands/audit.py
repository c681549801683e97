"""The `gitmemory audit` command."""

from __future__ import annotations

import click

from gitmemory.api.findings_text import format_backstop_notice, format_counts
from gitmemory.cli.output import print_findings
from gitmemory.cli.shared import format_option, open_memory
from gitmemory.core.text.words import format_count


@click.command()
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option("--was", metavar="REV", help="The branch's tip before a push, to check if the push rewrote history.")
@click.option(
    "--ref",
    metavar="REF",
    help="The ref that was pushed to origin, such as refs/heads/main. Checks that push as the push hooks would.",
)
@click.option("--not", "without", metavar="REV", multiple=True, help="Skip the commits that are reachable from REV.")
@click.option("--no-cache", is_flag=True, help="Check every commit again, without trusting the results cached in .git.")
@format_option("github")
def audit(revisions: str | None, was: str | None, ref: str | None, without: tuple[str, ...], no_cache: bool) -> int:
    """Check past commits, even those that skipped the hooks.

    RANGE is a git range such as main..topic. By default, every commit since gitmemory was set up is checked. The exit
    code is 1 if there is an error.
    """
    result = open_memory().audit(revisions, was=was, without=without, cache=not no_cache, ref=ref)

    summary_lines = [f"{format_count(result.commits, 'commit')} audited: {format_counts(result)}."]
    if result.backstops:
        summary_lines.append(format_backstop_notice(result.backstops))
    if result.is_cut_short:
        summary_lines.append("This clone is shallow, so older commits were not checked; run `git fetch --unshallow`.")

    json_result = {
        "findings": result,
        "commits": result.commits,
        "backstops": result.backstops,
        "is_cut_short": result.is_cut_short,
    }
    return print_findings(result, json_result, "\n".join(summary_lines))
