"""The `gitmemory blame` command."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING

import click

from gitmemory.cli.exits import EXIT_OK
from gitmemory.cli.output import format_time_since
from gitmemory.cli.shared import format_option, open_memory, output_format, print_result, print_with_pager
from gitmemory.core.base import clock
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import one_line

if TYPE_CHECKING:
    from gitmemory.core.history.lineage import Belief

_COLUMNS = ("first seen", "since", "age", "commit", "id", "support")  # the entry's text follows these
_COLUMN_COLOURS = {"first seen": "green", "commit": "yellow", "id": "cyan"}
_COLUMN_GAP = 2
_MIN_TEXT_WIDTH = 20
_MIN_WIDTH_FOR_ALL_COLUMNS = 100
_LEGEND = "~ inferred through a rewrite; `gitmemory show ID` gives the evidence"


@click.command()
@click.argument("file", required=False, type=click.Path())
@click.option("--rev", metavar="REV", help="Show the file as of this revision, instead of the work tree.")
@click.option("--grep", metavar="TEXT", help="Show only the entries that contain this text.")
@click.option("--no-notes", is_flag=True, help="Do not look in the agent's note files for where an entry began.")
@format_option()
def blame(file: str | None, rev: str | None, grep: str | None, no_notes: bool) -> int:
    """Show when each entry in the memory first appeared.

    Unlike `git blame`, this follows an entry when it is reworded or moved. Without FILE, it shows every memory file.

    The "first seen" column shows when the entry was first written, in this file or in the agent's notes. The "since"
    column shows when its meaning last changed. The "age" and "commit" columns describe that same change. Pass the value
    in the "id" column to `gitmemory show` for the entry's full history.

    The "support" column rates the source that the entry cites. "evidenced" means that the source contains the entry's
    numbers. "named" means that a source is cited, but gitmemory cannot check it. "broken" means that the source is
    missing or lacks the numbers. "estimate" means that the entry is marked as an estimate, and "none" that it cites no
    source.
    """
    beliefs = open_memory().blame(file, rev=rev, grep=grep, notes=not no_notes)
    if beliefs and output_format() == "text" and sys.stdout.isatty():
        print_with_pager(_format_tables(beliefs, shutil.get_terminal_size().columns))
        return EXIT_OK
    return print_result({"entries": beliefs}, lambda: _format_tables(beliefs) or "No entries.")


def _format_tables(beliefs: Sequence[Belief], terminal_width: int | None = None) -> str:
    """Return a table for each file, under the file's name if there are several. For a pipe, the width is None."""
    beliefs_by_path = {path: list(group) for path, group in groupby(beliefs, lambda belief: belief.path)}

    tables = []
    for path, beliefs_in_file in beliefs_by_path.items():
        lines = _format_table(beliefs_in_file, terminal_width)
        if len(beliefs_by_path) > 1:
            lines.insert(0, _style(make_printable(path), terminal_width, bold=True))
        if any(belief.inferred for belief in beliefs_in_file):
            lines.append(_LEGEND)
        tables.append("\n".join(lines))
    return "\n\n".join(tables)


def _format_table(beliefs: Sequence[Belief], terminal_width: int | None) -> list[str]:
    """Return the lines of one table. On a terminal it has colours, and a long text wraps within its column."""
    columns = list(_COLUMNS)
    if terminal_width and terminal_width < _MIN_WIDTH_FOR_ALL_COLUMNS:  # make room for the text
        columns.remove("age")
        columns.remove("commit")

    today = clock.today()
    header = {column: column for column in (*columns, "text")}
    rows = [header] + [_make_row(belief, today) for belief in beliefs]
    widths = {column: max(len(row[column]) for row in rows) + _COLUMN_GAP for column in columns}
    text_indent = sum(widths.values())

    lines = []
    for row in rows:
        cells = []
        for column in columns:
            padded = row[column].ljust(widths[column])
            cells.append(_style(padded, terminal_width, _COLUMN_COLOURS.get(column)))
        text = row["text"]
        if terminal_width:
            text = _wrap(make_printable(text), text_indent, terminal_width)
        lines.append("".join(cells) + text)
    return lines


def _make_row(belief: Belief, today: date) -> dict[str, str]:
    """Return the cells of a belief's row, by column."""
    first_seen = belief.first_seen.day
    if belief.inferred:
        first_seen += "~"

    text = with_label(belief.label, belief.text)
    if belief.first_seen.path != belief.path:
        text += f" ← {belief.first_seen.path}"
    text = one_line(text)
    for concern in belief.concerns:
        text += f"  ! {concern.message}"

    return {
        "first seen": first_seen,
        "since": belief.since.day.replace("at or before ", "≤"),
        "age": format_time_since(belief.since, today),
        "commit": "(new)" if belief.since.commit == UNCOMMITTED else belief.since.commit[:8],
        "id": belief.id,
        "support": belief.support,
        "text": text,
    }


def _wrap(text: str, indent: int, terminal_width: int) -> str:
    """Wrap text to fit after the indent. This uses rich, which unlike textwrap knows that 中 takes two columns."""
    from rich.console import Console
    from rich.text import Text

    width = max(_MIN_TEXT_WIDTH, terminal_width - indent)
    lines = [line.plain.rstrip() for line in Text(text).wrap(Console(), width, overflow="fold")]
    return ("\n" + " " * indent).join(lines)


def _style(text: str, terminal_width: int | None, colour: str | None = None, bold: bool | None = None) -> str:
    """Colour the text, but only on a terminal that allows it."""
    if not terminal_width or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return click.style(text, fg=colour, bold=bold)
