"""The entry point of the command-line program, which runs as `gitmemory` or as `git memory`."""

from __future__ import annotations

import os
import sys
from collections import UserDict
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import click

from gitmemory.cli.exits import EXIT_ERROR, EXIT_FINDINGS, EXIT_OK, echo, handle_closed_pipe, run_and_exit
from gitmemory.core.base.errors import Refused, UsageError

# The commands that --help lists, by heading.
SECTIONS = {
    "Start here": "init run status blame why search".split(),
    "Direct the agent": "answer accept reject directive schedule pause resume publish report".split(),
    "Review and undo its changes": "diff log show at runs undo restore audit".split(),
    "Maintain the set-up": "doctor import uninstall".split(),
    "Used by the agent": "brief add todo ledger ask check explain verify reconfirm forget retract compact".split(),
}
# The commands that are mostly called by other programs. --help leaves them out.
PLUMBING = "tick mcp hook completion quarantine".split()
EXIT_CODES = "Exit codes: 0 success, 1 problems found, 2 a usage, config or repository error, 3 a bug."

_ALL_COMMANDS = [name for names in (*SECTIONS.values(), PLUMBING) for name in names]
_NAME_COLUMN_WIDTH = 10
_SUMMARY_INDENT = _NAME_COLUMN_WIDTH + 4  # click puts two spaces before the name, and two after it
_EPILOG = (
    'An "entry" is one list item, table row or paragraph in the memory. An entry keeps its id when it is reworded or '
    'moved, and all its versions together are called a "belief". A "run" is one working session of the agent. The '
    '"owner" is the person that the agent works for.\n\n'
    f"`gitmemory COMMAND -h` explains a command. `git memory` is the same program.\n\n{EXIT_CODES}"
)
_WELCOME = """\
Usage: {program} COMMAND [ARGS]...

Keep an AI agent's Markdown memory trustworthy in git.

Look at a memory (no set-up needed):
  status        What it holds, what changed last, and what needs you
  blame         When each entry first appeared, and who wrote it
  why WORDS     Where an entry came from, and what it led to
  log           How the entries changed, commit by commit
  show WORDS    The whole history of one entry
  search WORDS  Find an entry, even one that was removed
  check         Find secrets, lost entries and other damage

Guard it, and run the agent:
  init          Check every commit from now on, or start a new memory
  run           Run the agent once, and commit its work even if it fails

Start with `{program} status` in your agent's repository.
`{program} help` lists all commands. `{program} help COMMAND` explains one."""


class _LazyCommands(UserDict[str, click.Command]):
    """A mapping from names to commands that imports each command's module only when it is needed."""

    def __getitem__(self, name: str) -> click.Command:
        if name not in self:
            raise KeyError(name)
        python_name = "import_file" if name == "import" else name  # `import` is a keyword
        module = import_module(f"gitmemory.cli.commands.{python_name}")
        command: click.Command = getattr(module, python_name)
        return command


class _SectionedGroup(click.Group):
    """A group whose --help lists the commands under the headings of `SECTIONS`."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1, which here means that problems were found
            return handle_closed_pipe()

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            rows = []
            for name in names:
                summary = self.commands[name].get_short_help_str(formatter.width - _SUMMARY_INDENT)
                rows.append((name.ljust(_NAME_COLUMN_WIDTH), summary))
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(
    "gitmemory",
    cls=_SectionedGroup,
    commands=_LazyCommands.fromkeys(_ALL_COMMANDS),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_EPILOG,
)
@click.option("-C", "folders", multiple=True, metavar="DIR", help="Run as if started in DIR, as `git -C` does.")
@click.option(
    "--auto",
    is_flag=True,
    help='Work on the notes that Claude Code writes for itself about this project (its "auto memory"). '
    "Needs the gitmemory plugin for Claude Code.",
)
@click.version_option(package_name="gitmemory", message="gitmemory %(version)s")
@click.pass_obj
def program(settings: dict[str, Any], folders: tuple[str, ...], auto: bool) -> None:
    """Check the Markdown files that an AI agent uses as its memory, and track each entry's history in git."""
    folder = Path(*folders)
    settings["folder"] = _find_auto_memory(folder) if auto else folder


def _find_auto_memory(project: Path) -> Path:
    """Return the folder of a project's Claude Code auto memory. `project` may also be that folder itself."""
    from gitmemory.integrations.plugin.folder import AutoMemory, find_project_memory
    from gitmemory.integrations.plugin.renames import describe_moved_memory

    memory = AutoMemory(project.resolve())
    if not memory.history.is_dir():
        memory = find_project_memory(project)
    if memory.is_adopted:
        return memory.folder

    if rename_notice := describe_moved_memory(memory, project):
        raise UsageError(rename_notice)
    if not memory.history.is_dir():
        raise UsageError(
            f"Claude Code's auto memory in {memory.folder} has no history yet. Install the plugin with `claude plugin "
            "install gitmemory@gitmemory`. The history starts once a session finds or writes a file in that folder"
        )
    memory.enter()
    return memory.folder


def main() -> NoReturn:
    run_and_exit(_run_command)


def _run_command() -> int:
    is_shell_completion = "_GITMEMORY_COMPLETE" in os.environ  # click's protocol, which passes no arguments
    if len(sys.argv) == 1 and not is_shell_completion:
        echo(_format_welcome())
        return EXIT_OK

    arguments = _normalize_help_request(sys.argv[1:])
    settings: dict[str, Any] = {}  # the options fill in "folder" and "format"
    try:
        exit_code = program.main(arguments, "gitmemory", obj=settings, standalone_mode=False)
        return int(exit_code or EXIT_OK)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "gitmemory"
        message = " ".join(error.format_message().split())
        echo(f"gitmemory: {message} See `{command} -h`.", stderr=True)
        return EXIT_ERROR
    except Refused as refusal:
        _print_refused_write(refusal, as_json=settings.get("format") == "json")
        return EXIT_FINDINGS


def _format_welcome() -> str:
    """Return the short screen for a newcomer. It calls the program what the user called it."""
    is_git_subcommand = Path(sys.argv[0]).stem == "git-memory"
    return _WELCOME.format(program="git memory" if is_git_subcommand else "gitmemory")


def _normalize_help_request(arguments: list[str]) -> list[str]:
    """Rewrite the other ways of asking for help to `--help`."""
    if not arguments:
        return arguments
    if arguments[0] == "help":  # useful because git sends `git memory --help` to man
        return [*arguments[1:], "--help"]
    # A command that takes free text would read a final -h as text. After `--` or `run`, it is not gitmemory's option.
    if arguments[-1] == "-h" and "--" not in arguments and "run" not in arguments:
        return [*arguments[:-1], "--help"]
    return arguments


def _print_refused_write(refusal: Refused, as_json: bool) -> None:
    """Print why the rules refused a write, and the text that was not written."""
    from gitmemory.api.findings_text import format_counts, format_findings
    from gitmemory.cli.shared import print_json

    if as_json:
        print_json({"findings": refusal.findings, "text": refusal.text})
        return
    summary = f"Not written: {format_counts(refusal.findings)}. Your text was:"
    echo("\n".join([format_findings(refusal.findings), summary, refusal.text]), stderr=True)
