"""`gitmemory show`."""

from __future__ import annotations

import click

from gitmemory.beliefs.tracing import Life
from gitmemory.cli import shared
from gitmemory.cli.shared import file_option, formats, memory
from gitmemory.cli.telling import changes_in, day_of, maker_of
from gitmemory.history.lineage import Event
from gitmemory.rules.support import SUPPORT_IN_WORDS
from gitmemory.text.words import one_line


@click.command()
@click.argument("name", metavar="ID")
@file_option
@formats()
def show(name: str, file: str | None) -> int:
    """Tell one belief's life, with each change of words."""
    life = memory().show(name, file=file)
    origin = f" in {life.first_seen.path}" if life.first_seen.path != life.path else ""
    lines = [
        f"{life.id}: {_state(life)}",
        f"  {life.text}",
        f"First seen {day_of(life.first_seen)}{origin}; as it is since {day_of(life.since)}.",
        *([f"Support: {life.support}, as {SUPPORT_IN_WORDS[life.support]}."] if life.support else []),
        *(f"{concern.rule}: {concern.message}" for concern in life.concerns),
        *([life.retraction] if life.retraction else []),
        "",
    ]
    for event in life.events:
        other = f" ({event.id})" if event.id != life.id else ""
        said = one_line(event.text) if event.previous_path and event.related else changes_in(event)
        lines += [
            f"{event.date[:10]} {event.commit[:8]} {event.event}{other}{_where(event, life)}, by {maker_of(event)}",
            f"    {said}",
        ]
        if event.forgotten is not None:
            lines.append(f"    forgotten: {event.forgotten or 'no reason was given'}")
        if event.inferred:
            lines.append(f"    inferred: {event.evidence}")
    return shared.show(life, lambda: "\n".join(lines))


def _state(life: Life) -> str:
    if life.retraction:
        return f"retracted as false, and no longer in {life.path}"
    if life.live:
        return f"live in {life.path}"
    return f"no longer in {life.path}; `gitmemory restore {life.id}` brings it back"


def _where(event: Event, life: Life) -> str:
    if event.previous_path:
        return f" from {event.previous_path} to {event.path}"
    if event.related and event.event != "retracted":
        return f" {'into' if event.event == 'merged' else 'and split from'} {event.related}"
    return f" in {event.path}" if event.path != life.path else ""
