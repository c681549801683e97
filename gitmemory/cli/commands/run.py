"""The `gitmemory run` command."""

from __future__ import annotations

import sys

import click

from gitmemory.cli.output import print_run
from gitmemory.cli.shared import format_option, open_memory, output_format, print_json, text_or_stdin


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--task", help="What the agent should do; - reads standard input. The default is its next to-do item.")
@click.option(
    "--timeout",
    metavar="T",
    help="Stop the agent after this long, such as 90s or 15m. The default is the config's timeout, or 30m.",
)
@click.option(
    "--conversation",
    default="",
    metavar="KEY",
    help="Continue the conversation with this name, so that the agent sees its earlier messages. "
    "The task may then be piped in.",
)
@click.option(
    "--transcript", is_flag=True, help="Save the agent's whole input and output in the run's record, under runs/."
)
@click.option(
    "--deliver", default="", metavar="NAME", help="Send the result with the config's delivery command of this name."
)
@format_option()
def run(
    command: tuple[str, ...], task: str | None, timeout: str | None, conversation: str, transcript: bool, deliver: str
) -> int:
    """Run the agent once, and commit its work even if it fails.

    COMMAND starts the agent, and defaults to the command in the config. On standard input, the agent gets its charter
    (the file with its goals and limits), the output of `gitmemory brief`, and the task.

    The exit code is the agent's own, or 124 after a timeout, or 0 if the run was skipped.
    """
    from gitmemory.runner.signals import hold_signals, stop_status

    is_task_piped_in = bool(conversation) and not sys.stdin.isatty()  # as it usually is for a conversation
    task_text = text_or_stdin(task).strip() if task or is_task_piped_in else ""

    # After a stop signal the result is still printed, and the exit code then names the signal.
    with hold_signals(deliver_on_exit=False):
        result = open_memory().run(
            command, task=task_text, timeout=timeout, conversation=conversation, transcript=transcript, deliver=deliver
        )
        if output_format() == "json":
            print_json(result)
        else:
            print_run(result)
        return stop_status() or result.status
