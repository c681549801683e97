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
    help="Stop the agent after this long, such as 90s or 15m. The default is `timeout` in the config, or 30m.",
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
    "--deliver",
    default="",
    metavar="NAME",
    help="Send the agent's answer, for example to your phone, with the command under [deliveries.NAME] in the config.",
)
@format_option()
def run(
    command: tuple[str, ...], task: str | None, timeout: str | None, conversation: str, transcript: bool, deliver: str
) -> int:
    """Run the agent once, and commit its work even if it fails.

    COMMAND starts the agent, and defaults to the command in the config. On standard input, the agent gets its
    instruction file (such as CLAUDE.md), the output of `gitmemory brief`, and the task.

    The exit code is the agent's own, or 124 after a timeout, or 0 if the run was skipped.
    """
    from gitmemory.runner.signals import hold_signals, stop_status

    # With --conversation, a chat bot may pipe in the user's message as the task, without giving `--task -`.
    is_task_piped_in = bool(conversation) and not sys.stdin.isatty()
    task_text = ""
    if task or is_task_piped_in:
        task_text = text_or_stdin(task).strip()

    # Catch signals such as Ctrl-C, so that the result is still printed. The exit code then reports the signal.
    with hold_signals(deliver_on_exit=False):
        result = open_memory().run(
            command, task=task_text, timeout=timeout, conversation=conversation, transcript=transcript, deliver=deliver
        )
        if output_format() == "json":
            print_json(result)
        else:
            print_run(result)
        return stop_status() or result.status
