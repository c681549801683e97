"""`gitmemory show`."""

from __future__ import annotations

import click

from gitmemory.agent.memory.show import Work
from gitmemory.cli import shared
from gitmemory.cli.listings import block_lines, listed
from gitmemory.cli.shared import file_option, formats, memory
from gitmemory.cli.telling import changes_in, maker_of
from gitmemory.core.beliefs.tracing import Life
from gitmemory.core.history.lineage import Event
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.text.words import counted, named, one_line, shorten


@click.command()
@click.argument("name", metavar="ID|RUN|COMMIT")
@click.option("--all", "is_whole", is_flag=True, help="List every change of a run, uncut.")
@file_option
@formats()
def show(name: str, is_whole: bool, file: str | None) -> int:
    """Tell one belief's life, or what one run did."""
    found = memory().show(name, file=file)
    return shared.show(found, lambda: "\n".join(_life(found) if isinstance(found, Life) else _work(found, is_whole)))


def _work(work: Work, is_whole: bool) -> list[str]:
    made = f"{counted(len(work.commits), 'commit')}, up to {work.commits[-1][:8]}"
    groups = {
        "Learned": work.added,
        "Revised": work.revised,
        "Moved": work.moved,
        "Dropped": work.removed,
        "Booked": work.booked,
    }
    changes = listed(groups, is_whole) + block_lines("Other text", work.blocks, is_whole)
    return [
        f"{f'Run {work.run}: ' if work.run else ''}{made}, on {work.date[:16].replace('T', ' ')}",
        *(changes or ["No belief changed."]),
        *([f"Also changed: {', '.join(work.files) if is_whole else named(work.files)}"] if work.files else []),
    ]


def _life(life: Life) -> list[str]:
    lines = [f"{life.id}: {life.state}", f"  {with_label(life.label, life.text)}", *life.facts, ""]
    if life.list_items:
        lines[:0] = [f"That id stands for a list, whose items are {', '.join(life.list_items)}. This is the first.", ""]
    for event in life.events:
        other = f" ({event.id})" if event.id != life.id else ""
        is_promotion = event.previous_path and event.related
        said = one_line(with_label(event.label, event.text)) if is_promotion else changes_in(event)
        lines += [
            f"{event.date[:10]} {event.commit[:8]} {event.event}{other}{_where(event, life)}, by {maker_of(event)}",
            f"    {said}",
        ]
        if event.forgotten is not None:
            lines.append(f"    forgotten: {event.forgotten or 'no reason was given'}")
        if event.inferred:
            lines.append(f"    inferred: {event.evidence}")
    if life.possible_origins:
        lines += ["", "It may have begun earlier, in one of these. Each has only a part of its wording:"]
    for origin in life.possible_origins:
        lines += [
            f"{origin.date[:10]} {origin.id} in {origin.path} ({origin.share:.0%})",
            f"    {shorten(with_label(origin.label, origin.text), 300)}",
        ]
    return lines


def _where(event: Event, life: Life) -> str:
    if event.previous_path:
        return f" from {event.previous_path} to {event.path}"
    if event.related and event.event != "retracted":
        return f" {'into' if event.event == 'merged' else 'and split from'} {event.related}"
    return f" in {event.path}" if event.path != life.path else ""
