"""`gitmemory blame`."""

from __future__ import annotations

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

_WIDE = 100  # columns
_STYLES = {"first seen": "green", "commit": "yellow", "id": "cyan"}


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
    files = {path: list(own) for path, own in groupby(beliefs, lambda belief: belief.path)}
    titles = {path: path if len(files) > 1 else "" for path in files}
    if beliefs and chosen_format() == "text" and sys.stdout.isatty():
        page("".join(_drawn_table(own, titles[path]) for path, own in files.items()).rstrip("\n"))
        return 0
    tables = (f"{titles[path]}\n{_table(own, clock.today())}".lstrip() for path, own in files.items())
    return show({"entries": beliefs}, lambda: "\n\n".join(tables) or "No entries.")


def _rows(beliefs: Sequence[Belief], today: date) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("first seen", "since", "age", "commit", "id", "support", "text")]
    for belief in beliefs:
        commit = "(new)" if belief.since.commit == UNCOMMITTED else belief.since.commit[:8]
        first, since = (
            belief.first_seen.day + ("~" if belief.inferred else ""),
            belief.since.day.replace("at or before ", "≤"),
        )
        origin = f"  ← {belief.first_seen.path}" if belief.first_seen.path != belief.path else ""
        text = one_line(with_label(belief.label, belief.text) + origin)
        text += "".join(f"  ! {concern.message}" for concern in belief.concerns)
        rows.append((first, since, age_of(belief.since, today), commit, belief.id, belief.support, text))
    return rows


def _legend(beliefs: Sequence[Belief]) -> str:
    if not any(belief.inferred for belief in beliefs):
        return ""
    return "~ inferred through a rewrite; `gitmemory show ID` gives the evidence"


def _table(beliefs: Sequence[Belief], today: date) -> str:
    rows = _rows(beliefs, today)
    widths = [max(len(row[at]) for row in rows) for at in range(6)]
    lines = ["  ".join([*map(str.ljust, row, widths), row[6]]) for row in rows]
    return "\n".join([*lines, _legend(beliefs)]).rstrip()


def _drawn_table(beliefs: Sequence[Belief], name: str) -> str:
    """On a terminal, long entries wrap within their column. A narrow one gives them the room of two others."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console, (titles, *rows) = Console(), _rows(beliefs, clock.today())
    shown = [at for at, title in enumerate(titles) if console.width >= _WIDE or title not in ("age", "commit")]
    table = Table(
        *(Column(titles[at], style=_STYLES.get(titles[at], ""), no_wrap=True) for at in shown[:-1]),
        Column(titles[-1], overflow="fold"),
        title=Text(printable(name), "bold") if name else None,
        title_justify="left",
        box=None,
        pad_edge=False,
        caption=_legend(beliefs),
        caption_justify="left",
    )
    for row in rows:
        table.add_row(*(Text(printable(row[at])) for at in shown))
    with console.capture() as drawn:
        console.print(table)
    return drawn.get()
