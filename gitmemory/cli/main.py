"""The `gitmemory` and `git memory` program."""

from __future__ import annotations

import sys
from collections import UserDict
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import click

from gitmemory.cli.exits import FINDINGS, FINE, TROUBLE, finish, say
from gitmemory.core.base.errors import Refused, UsageError

SECTIONS = {
    "Start here": "init run status blame search".split(),
    "For the owner, to steer": "answer accept reject directive schedule pause resume publish report".split(),
    "For the owner, to look back": "diff log show at runs undo restore audit".split(),
    "For the owner, to look after the set-up": "doctor import uninstall".split(),
    "For the agent": "brief add todo ledger ask check explain verify reconfirm forget retract compact".split(),
}
PLUMBING = "tick mcp hook completion quarantine".split()  # which other programs call, and --help leaves out
EXIT_CODES = "Exit codes: 0 fine, 1 findings, 2 usage, config or repository trouble, 3 a bug."


class _Commands(UserDict[str, click.Command]):
    """Each command is loaded from its file when it is asked for."""

    def __getitem__(self, name: str) -> click.Command:
        if name not in self:
            raise KeyError(name)
        file = "import_file" if name == "import" else name
        command: click.Command = getattr(import_module(f"gitmemory.cli.commands.{file}"), file)
        return command


class _Program(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = [self.commands[name] for name in names]
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{each.name:<10}", each.get_short_help_str(formatter.width - 14)) for each in commands]
                )


@click.group(
    "gitmemory",
    cls=_Program,
    commands=_Commands.fromkeys(name for names in (*SECTIONS.values(), PLUMBING) for name in names),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=f"`gitmemory COMMAND -h` explains a command. `git memory` is the same program.\n\n{EXIT_CODES}",
)
@click.option("-C", "folders", multiple=True, metavar="DIR", help="Work in this folder, as `git -C` does.")
@click.option("--auto", is_flag=True, help="Work in this project's Claude Code auto memory, which the plugin keeps.")
@click.version_option(package_name="gitmemory", message="gitmemory %(version)s")
@click.pass_obj
def program(settings: dict[str, Any], folders: tuple[str, ...], auto: bool) -> None:
    """Keep an AI agent's Markdown memory trustworthy in git, and see when each belief first appeared."""
    settings["folder"] = _auto_memory(Path(*folders)) if auto else Path(*folders)


def _auto_memory(project: Path) -> Path:
    """That of a project, or the folder itself if it is one."""
    from gitmemory.integrations.plugin.folder import AutoMemory, of_project
    from gitmemory.integrations.plugin.renames import left_behind

    memory = itself if (itself := AutoMemory(project.resolve())).history.is_dir() else of_project(project)
    if not memory.is_adopted:
        if news := left_behind(memory, project):
            raise UsageError(news)
        if not memory.history.is_dir():
            raise UsageError(
                f"the auto memory in {memory.folder} has no history yet. With the plugin (`claude plugin install "
                "gitmemory@gitmemory`), it gets one as soon as a session finds or writes something there"
            )
        memory.enter()
    return memory.folder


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
        from gitmemory.api.findings_text import as_text, tally
        from gitmemory.cli.shared import print_json

        if settings.get("format") == "json":
            print_json({"findings": refusal.findings, "text": refusal.text})
        else:
            say(
                f"{as_text(refusal.findings)}\nNot written: {tally(refusal.findings)}. Your text was:\n{refusal.text}",
                error=True,
            )
        return FINDINGS
