"""The `gitmemory directive` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gitmemory.cli.exits import EXIT_OK
from gitmemory.cli.output import print_written
from gitmemory.cli.shared import (
    FreeTextCommand,
    author_option,
    format_option,
    has_subcommand,
    open_memory,
    print_result,
    text_or_stdin,
)

if TYPE_CHECKING:
    from gitmemory.agent.directives import Directive


@click.group(invoke_without_command=True)
@format_option()
def directive() -> int:
    """List or add the owner's instructions to the agent.

    A directive is an instruction that the agent reads at the start of a run. It applies until you cancel it with
    `directive retire`. Without a subcommand, this lists the directives with their numbers.
    """
    if has_subcommand():
        return EXIT_OK

    directives = open_memory().directives()
    text = "\n".join(_format_directive(directive) for directive in directives)
    return print_result({"directives": directives}, lambda: text or "No directives.")


@directive.command("add", cls=FreeTextCommand)
@click.argument("text", required=False)
@author_option
@click.option("--commit/--no-commit", default=True, help="Commit the directive at once (the default).")
@click.option(
    "--standing",
    is_flag=True,
    help="Show this directive to the agent in every run, even when older ones are left out to save space.",
)
@format_option()
def directive_add(text: str | None, author: str, commit: bool, standing: bool) -> int:
    """Give the agent an instruction.

    If you leave out TEXT, the text is read from standard input.
    """
    written = open_memory().directive_add(text_or_stdin(text), author=author, commit=commit, standing=standing)
    return print_written(written)


@directive.command("retire", cls=FreeTextCommand)
@click.argument("name", metavar="NUMBER|WORDS")
@click.argument("reason", default="", required=False)
@author_option
@format_option()
def directive_retire(name: str, reason: str, author: str) -> int:
    """Cancel a directive.

    Name the directive by its number, or by some of its words. Directives are never deleted, so this commits a new one
    that cancels the old one.
    """
    return print_written(open_memory().directive_retire(name, reason, author=author))


@directive.command("ack")
@click.argument("note", default="", required=False)
@click.option(
    "--directive",
    "name",
    metavar="NUMBER|WORDS",
    help="The directive to acknowledge. The default is the newest one that is not acknowledged yet.",
)
@format_option()
def directive_ack(note: str, name: str | None) -> int:
    """Record that the agent has read a directive.

    NOTE says what the agent will do about it.
    """
    return print_written(open_memory().directive_ack(note, name))


def _format_directive(directive: Directive) -> str:
    """Return a directive's number and text, with its state on indented lines below."""
    lines = [f"{directive.number}. {directive.text}".replace("\n", "\n   ")]
    if directive.archived:
        lines.append("   (archived)")
    elif directive.retired:
        lines.append("   (retired)")
    else:
        if not directive.confirmed:
            lines.append("   (not confirmed by the owner)")
        if not directive.acks:
            lines.append("   (not acknowledged)")
        lines += [f"   ack: {ack}" for ack in directive.acks]
    return "\n".join(lines)
