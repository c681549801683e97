"""The `gitmemory` and `git memory` program."""

from __future__ import annotations

import sys
from typing import Any, NoReturn

import click

from gitmemory.cli.commands.add import add
from gitmemory.cli.commands.at import at
from gitmemory.cli.commands.audit import audit
from gitmemory.cli.commands.blame import blame
from gitmemory.cli.commands.brief import brief
from gitmemory.cli.commands.check import check
from gitmemory.cli.commands.compact import compact
from gitmemory.cli.commands.completion import completion
from gitmemory.cli.commands.directive import directive
from gitmemory.cli.commands.doctor import doctor
from gitmemory.cli.commands.explain import explain
from gitmemory.cli.commands.import_file import import_file
from gitmemory.cli.commands.init import init
from gitmemory.cli.commands.ledger import ledger
from gitmemory.cli.commands.log import log
from gitmemory.cli.commands.mcp import mcp
from gitmemory.cli.commands.pause import pause
from gitmemory.cli.commands.quarantine import quarantine
from gitmemory.cli.commands.reconfirm import reconfirm
from gitmemory.cli.commands.report import report
from gitmemory.cli.commands.restore import restore
from gitmemory.cli.commands.resume import resume
from gitmemory.cli.commands.run import run
from gitmemory.cli.commands.runs import runs
from gitmemory.cli.commands.schedule import schedule
from gitmemory.cli.commands.search import search
from gitmemory.cli.commands.show import show
from gitmemory.cli.commands.tick import tick
from gitmemory.cli.commands.todo import todo
from gitmemory.cli.commands.uninstall import uninstall
from gitmemory.cli.commands.verify import verify
from gitmemory.cli.exits import FINDINGS, FINE, TROUBLE, finish, say
from gitmemory.cli.findings import as_text, tally
from gitmemory.cli.shared import print_json
from gitmemory.core.errors import Refused

SECTIONS: dict[str, list[click.Command]] = {
    "Set up": [init, uninstall, doctor, mcp, completion],
    "Check": [check, audit, explain, verify, report],
    "Look back": [blame, log, show, at, restore, search],
    "Read and write": [brief, add, reconfirm, todo, ledger, directive, compact, import_file, quarantine],
    "Run unattended": [run, runs, pause, resume, schedule, tick],
}


class _Program(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{each.name:<10}", each.get_short_help_str(formatter.width - 14)) for each in commands]
                )


@click.group(
    "gitmemory",
    cls=_Program,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 fine, 1 findings, 2 usage, config or repository trouble, 3 a bug.",
)
@click.option("-C", "folder", default=".", metavar="DIR", help="Work in this folder.")
@click.version_option(package_name="gitmemory", message="gitmemory %(version)s")
@click.pass_obj
def program(settings: dict[str, Any], folder: str) -> None:
    """Keep an AI agent's Markdown memory trustworthy in git, and see when each belief first appeared."""
    settings["folder"] = folder


def main() -> NoReturn:
    finish(_run)


def _run() -> int:
    settings: dict[str, Any] = {}
    arguments = sys.argv[1:] or ["help"]
    if arguments[0] == "help":  # git itself sends `git memory --help` to man
        arguments = [*arguments[1:], "--help"]
    if arguments[-1] == "-h" and not {"--", "run"} & {*arguments}:  # also where text may start with a dash
        arguments[-1] = "--help"
    try:
        return int(program.main(arguments, "gitmemory", obj=settings, standalone_mode=False) or FINE)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "gitmemory"
        say(f"gitmemory: {' '.join(error.format_message().split())} See `{command} -h`.", error=True)
        return TROUBLE
    except Refused as refusal:
        if settings.get("format") == "json":
            print_json({"findings": refusal.findings, "text": refusal.text})
        else:
            say(
                f"{as_text(refusal.findings)}\nNot written: {tally(refusal.findings)}. Your text was:\n{refusal.text}",
                error=True,
            )
        return FINDINGS
