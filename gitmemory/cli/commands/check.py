"""`gitmemory check`."""

from __future__ import annotations

import click

from gitmemory.cli.findings import tally
from gitmemory.cli.shared import formats, memory
from gitmemory.cli.telling import show_findings


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path())
@click.option("--staged", is_flag=True, help="Judge the index, not the work tree.")
@click.option("--all", "everything", is_flag=True, help="Judge every entry, however old.")
@click.option("--fix", is_flag=True, help="First date the undated entries, and put them in order.")
@formats("github")
def check(files: tuple[str, ...], staged: bool, everything: bool, fix: bool) -> int:
    """Judge your changes against HEAD, as a commit would.

    With --fix, a new entry is dated today and, under --all, an old one by the commit since which it has stood. No
    source is ever written.
    """
    findings = memory().check(files, staged=staged, all=everything, fix=fix)
    mended = [f"Mended {each.path}: {each.dated} dated, {each.moved} moved." for each in findings.fixed]
    fields = {"findings": findings, **({"fixed": findings.fixed} if fix else {})}
    return show_findings(findings, fields, "\n".join([*mended, f"{tally(findings).capitalize()}."]))
