"""The `gitmemory search` command."""

from __future__ import annotations

from collections.abc import Sequence

import click

from gitmemory.agent.search.ranking import Hit
from gitmemory.cli.excerpts import excerpt
from gitmemory.cli.shared import FreeTextCommand, file_option, format_option, open_memory, print_result
from gitmemory.cli.terminal import cut, display_width, join, paint, terminal_width, wrap
from gitmemory.core.markdown.kinds import without_file_title
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.words import one_line

_INDENT = "    "
_GAP = "  "
_ROWS_PER_TEXT = 2
_WRAPPING_LOSS = 6  # the columns of a row that stay empty, on average, because it breaks between words
_MIN_ROW_WIDTH = 20
_MIN_HEADINGS_WIDTH = 12
_MAX_PIPED_TEXT_WIDTH = 600  # about the longest that an entry may be
_MAX_PIPED_HEADINGS_WIDTH = 100


@click.command(cls=FreeTextCommand)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, metavar="N", default=10, show_default=True, help="The maximum number of results.")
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

    This also searches the agent's note files, its skills and the records of its runs. The best matches come first,
    and current entries rank above notes and removed text. A long entry is cut to the part that matches.
    """
    words = " ".join(query)
    hits = open_memory().search(words, limit, semantic, runs=runs, file=file)
    return print_result({"results": hits}, lambda: _format_hits(hits, words) or "Nothing found.")


def _format_hits(hits: Sequence[Hit], query: str) -> str:
    width = terminal_width()
    text_width = _MAX_PIPED_TEXT_WIDTH
    if width:
        text_width = _ROWS_PER_TEXT * max(width - len(_INDENT) - _WRAPPING_LOSS, _MIN_ROW_WIDTH)

    lines = []
    for hit in hits:
        lines.append(_format_header(hit, width))
        text = excerpt(with_label(hit.label, hit.text), query, text_width)
        lines.append(wrap(join([_INDENT, text]), width, indent=len(_INDENT)))
    return join(lines, "\n")


def _format_header(hit: Hit, width: int | None) -> str:
    """Return the line with a hit's date, id and place and, as far as there is room, the headings above it."""
    location = paint(_format_location(hit), "cyan" if hit.live else "red")
    header = join([paint(f"{hit.date or '':<10}", "dim"), paint(hit.id, "yellow"), location], " ")

    titles = [one_line(title) for title in without_file_title(hit.section)]
    room = width - display_width(header) - len(_GAP) if width else _MAX_PIPED_HEADINGS_WIDTH
    if not titles or room < _MIN_HEADINGS_WIDTH:
        return header

    while len(titles) > 1 and display_width(" › ".join(titles)) > room:
        del titles[0]  # the nearest heading says the most
    return join([header, paint(cut(" › ".join(titles), room), "dim")], _GAP)


def _format_location(hit: Hit) -> str:
    if hit.live:
        return f"{hit.path}:{hit.line}"
    if hit.superseded:
        return f"{hit.path} (older wording of a live entry)"
    if hit.retracted:
        return f"{hit.path} (retracted as false)"
    return f"{hit.path} (removed)"
