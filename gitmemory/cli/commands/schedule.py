"""The `gitmemory schedule` command."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

import click

from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK, echo
from gitmemory.cli.output import format_commit_reminder
from gitmemory.cli.shared import format_option, has_subcommand, open_memory, print_result, text_or_stdin
from gitmemory.core.base import clock
from gitmemory.core.text.words import shorten

if TYPE_CHECKING:
    from gitmemory.agent.schedules.schedules import Schedule

_MAX_PROMPT_CHARS = 200


@click.group(invoke_without_command=True)
@format_option()
@click.pass_context
def schedule(context: click.Context) -> int:
    """Run the agent on a recurring schedule.

    Without a subcommand, this lists the schedules. They run only when something calls `gitmemory tick` regularly, and
    `gitmemory schedule export` helps you to set that up.
    """
    if has_subcommand():
        return EXIT_OK
    return int(context.invoke(schedule_list))


@schedule.command("list")
@format_option()
def schedule_list() -> int:
    """List the schedules, and when each is next due."""
    schedules = open_memory().schedules()
    exit_code = EXIT_FINDINGS if any(schedule.problem for schedule in schedules) else EXIT_OK

    def format_text() -> str:
        return "\n".join(_format_schedule(schedule) for schedule in schedules) or "No schedules."

    return print_result({"schedules": schedules}, format_text, exit_code)


@schedule.command("add")
@click.argument("name")
@click.argument("cron", metavar="WHEN")
@click.argument("prompt", required=False)
@click.option("--timezone", default="UTC", show_default=True, help="The time zone of WHEN, such as Europe/Paris.")
@click.option(
    "--deliver",
    metavar="NAME",
    help="Send the agent's answer from each run with the command under [deliveries.NAME] in the config.",
)
@format_option()
def schedule_add(name: str, cron: str, prompt: str | None, timezone: str, deliver: str | None) -> int:
    """Add a schedule.

    WHEN is a cron expression, a name such as @daily, or words such as "every 15 minutes". PROMPT is the agent's task.
    If you leave out PROMPT, the task is read from standard input. If the agent adds a schedule that runs more often
    than hourly or duplicates another, the owner must accept it first.
    """
    added = open_memory().schedule_add(name, cron, text_or_stdin(prompt), timezone=timezone, deliver=deliver)
    description = f"{name} is not in force yet: {added.problem}." if added.problem else _format_schedule(added)
    return print_result(added, lambda: f"{description}\n{format_commit_reminder()}".rstrip())


@schedule.command("remove")
@click.argument("name")
@format_option()
def schedule_remove(name: str) -> int:
    """Remove a schedule.

    The agent may remove only the schedules that it added.
    """
    removed = open_memory().schedule_remove(name)
    return print_result(removed, lambda: f"Removed {name}.\n{format_commit_reminder()}".rstrip())


@schedule.command("export")
@click.option(
    "--to",
    required=True,
    type=click.Choice(["cron", "systemd", "github", "kubernetes"]),
    help="The scheduler to write the configuration for.",
)
def schedule_export(to: str) -> None:
    """Print the configuration for cron or another scheduler.

    Once you install it, the scheduler calls `gitmemory tick` regularly, which runs the schedules that are due.
    """
    echo(open_memory().schedule_export(to).rstrip())


def _format_schedule(schedule: Schedule) -> str:
    if schedule.problem:
        return f"{schedule.name}: never runs, as {schedule.problem}"

    settings = f"{schedule.cron} {schedule.timezone}"
    if schedule.deliver:
        settings += f", to {schedule.deliver}"

    next_time = datetime.fromisoformat(schedule.next or "")
    is_due = next_time <= clock.now()
    next_run = "due now, so `gitmemory tick` will run it" if is_due else f"next {next_time:%Y-%m-%d %H:%M}"

    prompt = shorten(schedule.prompt, _MAX_PROMPT_CHARS)
    return f"{schedule.name} ({schedule.by}'s): {settings}; {next_run}\n    {prompt}"
