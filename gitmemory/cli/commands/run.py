"""`gitmemory run`."""

from __future__ import annotations

import sys

import click

from gitmemory.cli.shared import chosen_format, formats, memory, print_json, text_or_stdin
from gitmemory.cli.telling import tell_run


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--task", help="What to do; - reads standard input. By default, the next action.")
@click.option("--timeout", metavar="T", help="Such as 90s or 15m; by default, the config's, or 30m.")
@click.option("--conversation", default="", metavar="KEY", help="Carry on this exchange; its task may be piped in.")
@click.option("--transcript", is_flag=True, help="Keep the whole input and output in the run's record.")
@click.option("--deliver", default="", metavar="NAME", help="Send the result to a delivery in the config.")
@formats()
def run(
    command: tuple[str, ...], task: str | None, timeout: str | None, conversation: str, transcript: bool, deliver: str
) -> int:
    """Run an agent once, and save its work whatever happens.

    The agent gets the charter, the brief and the task on its standard input. This exits with the agent's status;
    with 124 after a timeout; and with 0 if the run was skipped.
    """
    from gitmemory.runner.stopping import holding_signals, stop_status

    is_piped = bool(conversation) and not sys.stdin.isatty()  # a conversation's message is most often piped in
    words = text_or_stdin(task).strip() if task or is_piped else ""
    with holding_signals(passes_on=False):  # the result is printed, and the exit status names the signal
        result = memory().run(
            command, task=words, timeout=timeout, conversation=conversation, transcript=transcript, deliver=deliver
        )
        if chosen_format() == "json":
            print_json(result)
        else:
            tell_run(result)
        return stop_status() or result.status
