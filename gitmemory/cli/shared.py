"""What the commands share: common options, opening the memory, reading standard input, and printing a result."""

from __future__ import annotations

import json
import re
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gitmemory.api.memory import Memory
from gitmemory.api.results import as_json
from gitmemory.cli.exits import EXIT_OK
from gitmemory.cli.terminal import display_width, render
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError

if TYPE_CHECKING:
    from rich.progress import Progress

Command = TypeVar("Command", bound=Callable[..., Any])

_PROGRESS_BAR_DELAY_SECONDS = 0.5
_OPTION_NAME = re.compile(r"--[A-Za-z][\w-]*|-[A-Za-z]+")  # "--dry-run" or "-x", but not "-3.50"
_LONG_OPTION = re.compile(r"--[a-z-]+(?:=.*)?")  # "--top" or "--kind=fact"

file_option = click.option(
    "--file", type=click.Path(), help="Look only in this Markdown file, which need not be part of the memory."
)
evidence_option = click.option(
    "--evidence",
    metavar="FILE",
    help="A file that supports the entry, such as a command's output; - reads standard input. "
    "The file must contain every number in the entry. A copy is stored, and the entry cites that copy.",
)
author_option = click.option("--author", default="owner", show_default=True, help="The name to record as the author.")
commit_option = click.option(
    "--commit/--no-commit",
    default=True,
    help="Commit this change at once (the default). "
    "When the agent uses this command in a run, the change is committed at the end of the run instead.",
)


class FreeTextCommand(click.Command):
    """A command whose arguments are free text that may start with a dash, such as "-3.50 USD".

    Text that looks like an option is still rejected as a likely typo, unless it comes after `--`.
    """

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        return super().make_context(
            info_name, args, parent, ignore_unknown_options=True, help_option_names=["--help"], **extra
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        self._reject_unknown_options(ctx, args)
        return super().parse_args(ctx, args)

    def _reject_unknown_options(self, ctx: click.Context, args: list[str]) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        option_by_name = {name: option for option in options for name in (*option.opts, *option.secondary_opts)}

        previous = ""
        for argument in args:
            if argument == "--":
                break
            is_option_value = previous in option_by_name and not option_by_name[previous].is_flag
            name = argument.partition("=")[0]
            if not is_option_value and name not in option_by_name and _OPTION_NAME.fullmatch(name):
                suggestion = did_you_mean(name, option_by_name)
                raise UsageError(f"there is no option {name} (put -- before it if it is text){suggestion}")
            previous = argument


def format_option(*extra_formats: str) -> Callable[[Command], Command]:
    """Return the decorator for the --format option, which accepts "text", "json" and any `extra_formats`.

    The value is saved in the global settings rather than passed to the command, so the error handler can read it too.
    """

    def save_format(context: click.Context, _parameter: click.Parameter, value: str | None) -> None:
        if value:
            context.find_root().obj["format"] = value

    return click.option(
        "--format",
        type=click.Choice(["text", "json", *extra_formats]),
        expose_value=False,
        callback=save_format,
        help="The output format (default: text).",
    )


def output_format() -> str:
    """Return the value of the --format option."""
    return str(_global_settings().get("format", "text"))


def has_subcommand() -> bool:
    """Return whether the current group was given a subcommand, as in `todo add` as opposed to `todo`."""
    return click.get_current_context().invoked_subcommand is not None


def open_memory(subfolder: str = ".") -> Memory:
    """Return the memory in the working folder, which the -C and --auto options can change."""
    path = Path(_global_settings()["folder"], subfolder)
    progress_bar = _ProgressBar() if sys.stderr.isatty() else None
    return Memory(path, progress=progress_bar)


def print_result(result: object, format_text: Callable[[], str], exit_code: int = EXIT_OK) -> int:
    """Print `result` as JSON if --format asks for that, or else print `format_text()`. Return `exit_code`."""
    if output_format() == "json":
        print_json(result)
    else:
        print_with_pager(render(format_text()))
    return exit_code


def print_with_pager(text: str) -> None:
    """Print text, through the user's pager if it does not fit the terminal. The caller must have masked any secrets."""
    is_interactive = sys.stdout.isatty() and sys.stdin.isatty()
    if is_interactive and _is_taller_than_terminal(text):
        click.echo_via_pager(text)
    elif text:
        print(text, flush=True)


def print_json(value: object) -> None:
    """Print a value as JSON. That escapes control characters, so it is safe to show on a terminal."""
    indent = 2 if sys.stdout.isatty() else None
    print(json.dumps(as_json(value), indent=indent), flush=True)


def text_or_stdin(text: str | None) -> str:
    """Return a text argument, or read standard input if the argument is missing or is "-"."""
    if text is not None and text != "-":
        # A FreeTextCommand has already rejected unknown options, and allows such text after `--`.
        if _LONG_OPTION.fullmatch(text) and not isinstance(click.get_current_context().command, FreeTextCommand):
            raise UsageError(f"there is no option {text}")
        return text

    if sys.stdin.isatty():
        raise UsageError("no text was given; give the text as an argument, or on standard input")
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("the text on standard input is not UTF-8") from None


def file_or_stdin(evidence: str | None) -> str | bytes | None:
    """Return the value of --evidence: a file name, or the bytes on standard input if the value is "-"."""
    from gitmemory.agent.memory.writing.evidence import MAX_EVIDENCE_BYTES

    if evidence != "-":
        return evidence
    if sys.stdin.isatty():
        raise UsageError("`--evidence -` reads standard input, so pipe a command's output into it")
    return sys.stdin.buffer.read(MAX_EVIDENCE_BYTES + 1)  # one byte more, so that input over the limit is detected


def _global_settings() -> dict[str, Any]:
    settings: dict[str, Any] = click.get_current_context().find_root().obj
    return settings


def _is_taller_than_terminal(text: str) -> bool:
    columns, rows = shutil.get_terminal_size()
    rows_needed = 0
    for line in text.split("\n"):
        wrapped_rows = display_width(click.unstyle(line)) // (columns + 1)
        rows_needed += 1 + wrapped_rows
    return rows_needed >= rows


class _ProgressBar:
    """A progress callback that shows a bar on standard error, but only once the command has run for a moment."""

    def __init__(self) -> None:
        self._show_after = time.monotonic() + _PROGRESS_BAR_DELAY_SECONDS
        self._bar: Progress | None = None

    def __call__(self, done: int, total: int) -> None:
        if not self._bar and done < total and time.monotonic() > self._show_after:
            self._bar = _start_progress_bar(total)
        if not self._bar:
            return

        self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        if done == total:
            self._bar.stop()
            self._bar = None


def _start_progress_bar(total: int) -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("Reading the history", total=total)
    bar.start()
    click.get_current_context().call_on_close(bar.stop)
    return bar
