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
@formats("github")
def check(files: tuple[str, ...], staged: bool, everything: bool) -> int:
    """Judge your changes against HEAD, as a commit would."""
    findings = memory().check(files, staged=staged, all=everything)
    return show_findings(findings, {"findings": findings}, f"{tally(findings).capitalize()}.")
