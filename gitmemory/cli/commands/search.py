"""`gitmemory search`."""

from __future__ import annotations

import click

from gitmemory.agent.search.ranking import Hit
from gitmemory.cli.shared import TextCommand, file_option, formats, memory, show
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.words import one_line


@click.command(cls=TextCommand)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, default=10, show_default=True, help="How many results.")
@click.option("--semantic", is_flag=True, help="Also search by meaning (needs the semantic extra).")
@click.option("--runs", type=int, metavar="N", help="Only the records of the last N runs.")
@file_option
@formats()
def search(query: tuple[str, ...], limit: int, semantic: bool, runs: int | None, file: str | None) -> int:
    """Search live and removed entries, notes, runs and skills."""
    hits = memory().search(" ".join(query), limit, semantic, runs=runs, file=file)
    lines = []
    for hit in hits:
        lines += [f"{hit.date or '':<10} {hit.id} {_place(hit)}", f"    {one_line(with_label(hit.label, hit.text))}"]
    return show({"results": hits}, lambda: "\n".join(lines) or "Nothing found.")


def _place(hit: Hit) -> str:
    if hit.live:
        return f"{hit.path}:{hit.line}"
    return f"{hit.path} ({'retracted as false' if hit.retracted else 'removed'})"
