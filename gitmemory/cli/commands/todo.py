"""`gitmemory todo`."""

from __future__ import annotations

import click

from gitmemory.cli.exits import FINE
from gitmemory.cli.shared import TextCommand, formats, is_group_alone, memory, show, text_or_stdin
from gitmemory.cli.telling import wrote
from gitmemory.core.base import clock
from gitmemory.core.text.words import one_line, shorten


@click.group(invoke_without_command=True)
@formats()
def todo() -> int:
    """List the to-do items, or change them.

    An ITEM is its number in the list, or words that only it has.
    """
    if not is_group_alone():
        return FINE
    result = memory().todo()
    lines = [f"{item.number:>3}. {item.status:<7} {one_line(item.dated(clock.today()))}" for item in result.items]
    lines += [f"Line {row.line}: {row.problem}: {shorten(row.text, 70)}" for row in result.unread]
    none = "no task could be read" if result.unread and not result.items else "nothing is open"
    none = "nothing before its day" if any(item.status == "open" for item in result.items) else none
    return show(result, lambda: "\n".join([*lines, f"Next: {one_line(result.next_action or none)}"]))


@todo.command("add", cls=TextCommand)
@click.argument("text", required=False)
@click.option("--top", is_flag=True, help="Make it the next action.")
@click.option("--after", metavar="DATE", help="It is not the next action before this day: a date, tomorrow or 3d.")
@formats()
def todo_add(text: str | None, top: bool, after: str | None) -> int:
    """Add an item at the end of the list."""
    return wrote(memory().todo_add(text_or_stdin(text), top=top, after=after))


@todo.command("done")
@click.argument("item")
@formats()
def todo_done(item: str) -> int:
    """Tick an item."""
    return wrote(memory().todo_done(item))


@todo.command("block")
@click.argument("item")
@click.option("--on", required=True, metavar="WHAT", help="What it waits for.")
@click.option("--unblocks", required=True, metavar="WHO", help="Who can act.")
@formats()
def todo_block(item: str, on: str, unblocks: str) -> int:
    """Mark an item as blocked."""
    return wrote(memory().todo_block(item, on, unblocks))


@todo.command("unblock")
@click.argument("item")
@formats()
def todo_unblock(item: str) -> int:
    """Take the block off an item."""
    return wrote(memory().todo_unblock(item))


@todo.command("top")
@click.argument("item")
@formats()
def todo_top(item: str) -> int:
    """Make an item the next action."""
    return wrote(memory().todo_top(item))
