"""`gitmemory audit`."""

from __future__ import annotations

import click

from gitmemory.api.findings_text import backstops_named, tally
from gitmemory.cli.shared import formats, memory
from gitmemory.cli.telling import show_findings
from gitmemory.core.text.words import counted


@click.command()
@click.argument("revisions", metavar="[RANGE]", required=False)
@click.option("--was", metavar="REV", help="Where the branch stood before a push; reports rewritten history.")
@click.option("--ref", metavar="REF", help="The branch or tag of origin that was pushed; judges as the push hooks do.")
@click.option("--not", "without", metavar="REV", multiple=True, help="Leave out the commits that REV holds.")
@click.option("--no-cache", is_flag=True, help="Judge every commit afresh, and trust nothing kept in .git.")
@formats("github")
def audit(revisions: str | None, was: str | None, ref: str | None, without: tuple[str, ...], no_cache: bool) -> int:
    """Check past commits, even those that skipped the hooks.

    By default it starts at the commit that adopted gitmemory.
    """
    result = memory().audit(revisions, was=was, without=without, cache=not no_cache, ref=ref)
    summary = f"{counted(result.commits, 'commit')} audited: {tally(result)}."
    if result.backstops:
        summary += f"\n{backstops_named(result.backstops)}"
    if result.is_cut_short:
        summary += "\nThis clone is shallow, so older commits were not judged; run `git fetch --unshallow`."
    fields = {
        "findings": result,
        "commits": result.commits,
        "backstops": result.backstops,
        "is_cut_short": result.is_cut_short,
    }
    return show_findings(result, fields, summary)
