"""The `gitmemory todo` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gitmemory.cli.because import CitingCommand, because_option, print_added
from gitmemory.cli.exits import EXIT_OK
from gitmemory.cli.output import print_written
from gitmemory.cli.shared import (
    FreeTextCommand,
    format_option,
    has_subcommand,
    open_memory,
    print_result,
    text_or_stdin,
)
from gitmemory.core.base import clock
from gitmemory.core.text.words import one_line, shorten

if TYPE_CHECKING:
    from gitmemory.agent.todo.items import Todo

_MAX_EXCERPT_CHARS = 70


@click.group(invoke_without_command=True)
@format_option()
def todo() -> int:
    """Show or change the agent's to-do list.

    Without a subcommand, this lists the items, and names the one that the agent should do next. If there is
    no to-do list, it lists the next steps in the memory.
    """
    if has_subcommand():
        return EXIT_OK

    todo_list = open_memory().todo()
    lines = []
    if todo_list.source:
        lines.append(f"There is no to-do list. These are the next steps in {todo_list.source}; edit them there.")
    for item in todo_list.items:
        lines.append(f"{item.number:>3}. {item.status:<7} {one_line(item.text_with_date(clock.today()))}")
    for row in todo_list.unread:
        lines.append(f"Line {row.line}: {row.problem}: {shorten(row.text, _MAX_EXCERPT_CHARS)}")
    lines.append(f"Next: {_describe_next_action(todo_list)}")
    return print_result(todo_list, lambda: "\n".join(lines))


@todo.command("add", cls=CitingCommand)
@click.argument("text", required=False)
@click.option("--top", is_flag=True, help="Put the item at the top, so that the agent does it next.")
@click.option("--after", metavar="DATE", help="Postpone the item until this day, such as 2026-03-31, tomorrow or 3d.")
@because_option
@format_option()
def todo_add(text: str | None, top: bool, after: str | None, because: tuple[str, ...]) -> int:
    """Add an item at the end of the list.

    If you leave out TEXT, the text is read from standard input.
    """
    return print_added(open_memory().todo_add(text_or_stdin(text), top=top, after=after, because=because))


@todo.command("done")
@click.argument("item")
@format_option()
def todo_done(item: str) -> int:
    """Mark an item as done.

    ITEM is the item's number in `gitmemory todo`, its id, or some words that appear only in that item.
    """
    return print_written(open_memory().todo_done(item))


@todo.command("drop", cls=FreeTextCommand)
@click.argument("item")
@click.argument("reason", default="", required=False)
@format_option()
def todo_drop(item: str, reason: str) -> int:
    """Remove an item that will not be done, or withdraw a question.

    ITEM is the item's number in `gitmemory todo`, its id, or some words that appear only in that item.
    The history keeps the item and the REASON.
    """
    return print_written(open_memory().todo_drop(item, reason))


@todo.command("block")
@click.argument("item")
@click.option("--on", required=True, metavar="WHAT", help="What the item is waiting for.")
@click.option("--unblocks", required=True, metavar="WHO", help="Who can unblock it, such as owner.")
@format_option()
def todo_block(item: str, on: str, unblocks: str) -> int:
    """Mark an item as blocked.

    ITEM is the item's number in `gitmemory todo`, its id, or some words that appear only in that item.
    """
    return print_written(open_memory().todo_block(item, on, unblocks))


@todo.command("unblock")
@click.argument("item")
@format_option()
def todo_unblock(item: str) -> int:
    """Mark an item as no longer blocked.

    ITEM is the item's number in `gitmemory todo`, its id, or some words that appear only in that item.
    """
    return print_written(open_memory().todo_unblock(item))


@todo.command("top")
@click.argument("item")
@format_option()
def todo_top(item: str) -> int:
    """Move an item to the top, so that the agent does it next.

    ITEM is the item's number in `gitmemory todo`, its id, or some words that appear only in that item.
    """
    return print_written(open_memory().todo_top(item))


def _describe_next_action(todo_list: Todo) -> str:
    """Return the text of the next action, or the reason why there is none."""
    if todo_list.next_action:
        return one_line(todo_list.next_action)
    if any(item.status == "open" for item in todo_list.items):
        return "nothing is due yet"
    if todo_list.unread and not todo_list.items:
        return "no task could be read"
    return "nothing is open"
