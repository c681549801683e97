"""The `gitmemory search` command."""

from __future__ import annotations

import click

from gitmemory.agent.search.ranking import Hit
from gitmemory.cli.shared import FreeTextCommand, file_option, format_option, open_memory, print_result
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.words import one_line


@click.command(cls=FreeTextCommand)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, default=10, show_default=True, help="The maximum number of results.")
@click.option(
    "--semantic",
    is_flag=True,
    help="Also find entries with a similar meaning. Needs gitmemory to be installed with its [semantic] extra.",
)
@click.option("--runs", type=int, metavar="N", help="Search only the records of the agent's last N runs.")
@file_option
@format_option()
def search(query: tuple[str, ...], limit: int, semantic: bool, runs: int | None, file: str | None) -> int:
    """Search the memory, including entries that were removed.

    This also searches the agent's note files, its skills and the records of its runs. The best matches come first.
    """
    hits = open_memory().search(" ".join(query), limit, semantic, runs=runs, file=file)

    lines = []
    for hit in hits:
        lines.append(f"{hit.date or '':<10} {hit.id} {_format_location(hit)}")
        lines.append(f"    {one_line(with_label(hit.label, hit.text))}")
    return print_result({"results": hits}, lambda: "\n".join(lines) or "Nothing found.")


def _format_location(hit: Hit) -> str:
    if hit.live:
        return f"{hit.path}:{hit.line}"
    if hit.retracted:
        return f"{hit.path} (retracted as false)"
    return f"{hit.path} (removed)"
