"""`gitmemory schedule`."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

import click

from gitmemory.cli.exits import FINDINGS, FINE, say
from gitmemory.cli.shared import formats, memory, show, text_or_stdin
from gitmemory.cli.telling import report_uncommitted
from gitmemory.core.base import clock
from gitmemory.core.text.words import shorten

if TYPE_CHECKING:
    from gitmemory.agent.schedules.schedules import Schedule


@click.group(invoke_without_command=True)
@formats()
@click.pass_context
def schedule(context: click.Context) -> int:
    """List, add, remove or export recurring runs."""
    return FINE if context.invoked_subcommand else int(context.invoke(schedule_list))


@schedule.command("list")
@formats()
def schedule_list() -> int:
    """List the schedules, with when each is next due."""
    listed = memory().schedules()
    status = FINDINGS if any(each.problem for each in listed) else FINE
    return show({"schedules": listed}, lambda: "\n".join(map(_described, listed)) or "No schedules.", status)


@schedule.command("add")
@click.argument("name")
@click.argument("cron", metavar="WHEN")
@click.argument("prompt", required=False)
@click.option("--timezone", default="UTC", show_default=True, help="Such as Europe/Paris.")
@click.option("--deliver", metavar="NAME", help="Send each result to a delivery in the config.")
@formats()
def schedule_add(name: str, cron: str, prompt: str | None, timezone: str, deliver: str | None) -> int:
    """Add a schedule.

    WHEN is a cron expression, a name such as @daily, or words such as "every 15 minutes". An agent's schedule waits
    for the owner if it fires more often than hourly, or repeats another.
    """
    added = memory().schedule_add(name, cron, text_or_stdin(prompt), timezone=timezone, deliver=deliver)
    show(added, lambda: f"{name} is not in force yet: {added.problem}." if added.problem else _described(added))
    report_uncommitted()
    return FINE


@schedule.command("remove")
@click.argument("name")
@formats()
def schedule_remove(name: str) -> int:
    """Remove a schedule. An agent may remove only its own."""
    show(memory().schedule_remove(name), lambda: f"Removed {name}.")
    report_uncommitted()
    return FINE


@schedule.command("export")
@click.option(
    "--to", required=True, type=click.Choice(["cron", "systemd", "github", "kubernetes"]), help="The scheduler."
)
def schedule_export(to: str) -> None:
    """Print what makes a scheduler call `tick`."""
    say(memory().schedule_export(to).rstrip())


def _described(each: Schedule) -> str:
    if each.problem:
        return f"{each.name}: never runs, as {each.problem}"
    delivery = f", to {each.deliver}" if each.deliver else ""
    firing = datetime.fromisoformat(each.next or "")
    is_due = firing <= clock.now()
    coming = "due now, so `gitmemory tick` will run it" if is_due else f"next {firing:%Y-%m-%d %H:%M}"
    when = f"{each.cron} {each.timezone}{delivery}; {coming}"
    return f"{each.name} ({each.by}'s): {when}\n    {shorten(each.prompt, 200)}"
