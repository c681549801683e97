"""The `gitmemory tick` command."""

from __future__ import annotations

import click

from gitmemory.cli.exits import EXIT_ERROR, EXIT_OK, echo
from gitmemory.cli.output import print_run
from gitmemory.cli.shared import format_option, open_memory, output_format, print_json


@click.command()
@click.option("--save-only", is_flag=True, help="Start no new run. Only commit and push an interrupted run's work.")
@format_option()
def tick(save_only: bool) -> int:
    """Run the agent once for each schedule that is due.

    Have cron or another scheduler call this regularly. `gitmemory schedule export` prints the configuration for that.
    """
    from gitmemory.runner.signals import hold_signals, stop_status

    # Catch signals such as Ctrl-C, so that the result is still printed. The exit code then reports the signal.
    with hold_signals(deliver_on_exit=False):
        result = open_memory().tick(save_only=save_only)

        if output_format() == "text":
            for run in result.runs:
                print_run(run)
        echo("\n".join(f"gitmemory: {problem}" for problem in result.problems), stderr=True)
        if output_format() == "json":
            print_json(result)

        if result.problems:
            return EXIT_ERROR
        worst_exit_code = max((run.status for run in result.runs), default=EXIT_OK)
        return stop_status() or worst_exit_code
