"""`gitmemory show`."""

from __future__ import annotations

import click

from gitmemory.cli import shared
from gitmemory.cli.shared import file_option, formats, memory
from gitmemory.cli.telling import changes_in, day_of


@click.command()
@click.argument("name", metavar="ID")
@file_option
@formats()
def show(name: str, file: str | None) -> int:
    """Tell one belief's life, with each change of words."""
    life = memory().show(name, file=file)
    state = (
        f"live in {life.path}"
        if life.live
        else f"no longer in {life.path}; `gitmemory restore {life.id}` brings it back"
    )
    lines = [
        f"{life.id}: {state}",
        f"  {life.text}",
        f"First seen {day_of(life.first_seen)}; as it is since {day_of(life.since)}.",
        "",
    ]
    for each in life.events:
        other = f" ({each.id})" if each.id != life.id else ""
        related = f" {'into' if each.event == 'merged' else 'and split from'} {each.related}" if each.related else ""
        lines += [
            f"{each.date[:10]} {each.commit[:8]} {each.event}{other}{related}, by {each.author}",
            f"    {changes_in(each)}",
        ]
        if each.inferred:
            lines.append(f"    inferred: {each.evidence}")
    return shared.show(life, lambda: "\n".join(lines))
