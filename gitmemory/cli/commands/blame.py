"""`gitmemory blame`."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING

import click

from gitmemory.cli.shared import chosen_format, formats, memory, notes_option, page, show
from gitmemory.cli.telling import age_of
from gitmemory.core.base import clock
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.secrets.masking import printable
from gitmemory.core.text.words import one_line

if TYPE_CHECKING:
    from gitmemory.core.history.lineage import Belief

_COLUMNS = ("first seen", "since", "age", "commit", "id", "support")  # and last the text
_COLOURS = {"first seen": "green", "commit": "yellow", "id": "cyan"}
_GAP, _LEAST_TEXT, _WIDE = 2, 20, 100  # characters
_LEGEND = "~ inferred through a rewrite; `gitmemory show ID` gives the evidence"


@click.command()
@click.argument("file", required=False, type=click.Path())
@click.option("--rev", metavar="REV", help="As of this revision, not the work tree.")
@click.option("--grep", metavar="TEXT", help="Only the entries that hold this text.")
@notes_option
@formats()
def blame(file: str | None, rev: str | None, grep: str | None, no_notes: bool) -> int:
    """Show when each belief first appeared.

    First seen is when it was added, here or in a note; since is when it last changed in substance. The age and commit
    are those of since. Support is evidenced, named, estimate, none or broken. With no FILE, it shows every memory file.
    """
    beliefs = memory().blame(file, rev=rev, grep=grep, notes=not no_notes)
    if beliefs and chosen_format() == "text" and sys.stdout.isatty():
        page(_tables(beliefs, shutil.get_terminal_size().columns))
        return 0
    return show({"entries": beliefs}, lambda: _tables(beliefs) or "No entries.")


def _tables(beliefs: Sequence[Belief], terminal_width: int | None = None) -> str:
    """Return a table for each file, under its name if there are several."""
    files = {path: list(own) for path, own in groupby(beliefs, lambda belief: belief.path)}
    tables = []
    for path, own in files.items():
        lines = _table(own, terminal_width)
        if len(files) > 1:
            lines.insert(0, _styled(printable(path), terminal_width, bold=True))
        if any(belief.inferred for belief in own):
            lines.append(_LEGEND)
        tables.append("\n".join(lines))
    return "\n\n".join(tables)


def _table(beliefs: Sequence[Belief], terminal_width: int | None) -> list[str]:
    """Return the lines of one table. On a terminal it has colours, and a long text wraps within its column."""
    columns = list(_COLUMNS)
    if terminal_width and terminal_width < _WIDE:  # the text needs their room
        columns.remove("age")
        columns.remove("commit")
    today = clock.today()
    head = {title: title for title in (*columns, "text")}
    rows = [head, *(_row(belief, today) for belief in beliefs)]
    widths = {title: max(len(row[title]) for row in rows) + _GAP for title in columns}
    indent = sum(widths.values())
    lines = []
    for row in rows:
        cells = [_styled(row[title].ljust(widths[title]), terminal_width, _COLOURS.get(title)) for title in columns]
        text = row["text"]
        if terminal_width:
            text = _wrapped(printable(text), indent, terminal_width)
        lines.append("".join(cells) + text)
    return lines


def _row(belief: Belief, today: date) -> dict[str, str]:
    text = with_label(belief.label, belief.text)
    if belief.first_seen.path != belief.path:
        text += f" ← {belief.first_seen.path}"
    return {
        "first seen": belief.first_seen.day + ("~" if belief.inferred else ""),
        "since": belief.since.day.replace("at or before ", "≤"),
        "age": age_of(belief.since, today),
        "commit": "(new)" if belief.since.commit == UNCOMMITTED else belief.since.commit[:8],
        "id": belief.id,
        "support": belief.support,
        "text": "  ! ".join([one_line(text), *(concern.message for concern in belief.concerns)]),
    }


def _wrapped(text: str, indent: int, terminal_width: int) -> str:
    """Return the text in lines that fit after the indent. Unlike textwrap, rich knows that 中 takes two columns."""
    from rich.console import Console
    from rich.text import Text

    width = max(_LEAST_TEXT, terminal_width - indent)
    lines = [line.plain.rstrip() for line in Text(text).wrap(Console(), width, overflow="fold")]
    return ("\n" + " " * indent).join(lines)


def _styled(text: str, terminal_width: int | None, colour: str | None = None, bold: bool | None = None) -> str:
    is_plain = not terminal_width or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return text if is_plain else click.style(text, fg=colour, bold=bold)
