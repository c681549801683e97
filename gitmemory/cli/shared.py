"""What the commands share: the group, the memory that they work on, and text or JSON output."""

from __future__ import annotations

import json
import re
import shutil
import sys
import time
from collections.abc import Callable
from functools import cache
from itertools import pairwise, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gitmemory.api.memory import Memory
from gitmemory.api.results import as_json
from gitmemory.cli.exits import FINE
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError
from gitmemory.core.text.secrets.masking import printable

if TYPE_CHECKING:
    from rich.progress import Progress

Command = TypeVar("Command", bound=Callable[..., Any])

_PATIENCE = 0.5  # seconds, before a bar shows

file_option = click.option("--file", type=click.Path(), help="Look in this Markdown file.")
evidence_option = click.option(
    "--evidence", metavar="FILE", help="What you saw, or - for standard input. It is stored, and must hold the figures."
)
notes_option = click.option("--no-notes", is_flag=True, help="Leave the notes out.")


class TextCommand(click.Command):
    """Its text may start with a dash, as "-3.50 USD" does. A word that looks like an option must come after `--`."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        return super().make_context(
            info_name, args, parent, ignore_unknown_options=True, help_option_names=["--help"], **extra
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        known = {name: each for each in options for name in (*each.opts, *each.secondary_opts)}
        for before, word in pairwise(["", *takewhile("--".__ne__, args)]):
            name, is_value = word.partition("=")[0], before in known and not known[before].is_flag
            if not is_value and name not in known and re.fullmatch(r"--[A-Za-z][\w-]*|-[A-Za-z]+", name):
                raise UsageError(
                    f"there is no option {name} (put -- before it if it is text){did_you_mean(name, known)}"
                )
        return super().parse_args(ctx, args)


def formats(*more: str) -> Callable[[Command], Command]:
    """The --format option. It is kept on the context, where the handler of a refusal finds it too."""

    def keep(context: click.Context, _: click.Parameter, value: str | None) -> None:
        if value:
            context.find_root().obj["format"] = value

    choices = click.Choice(["text", "json", *more])
    return click.option("--format", type=choices, expose_value=False, callback=keep, help="How to print the result.")


def chosen_format() -> str:
    return str(click.get_current_context().find_root().obj.get("format", "text"))


def is_group_alone() -> bool:
    return click.get_current_context().invoked_subcommand is None


def memory(inner: str = ".") -> Memory:
    settings = click.get_current_context().find_root().obj
    return Memory(Path(settings["folder"], inner), progress=_ProgressBar() if sys.stderr.isatty() else None)


def notes_test(commit: str | None = None) -> Callable[[str], bool]:
    """Tells whether a path is a note's, now or at that commit."""
    from gitmemory.core.git.repository import Repository
    from gitmemory.core.store.store import Store

    store = Store(Repository(memory().path))
    return cache(store.layout_of(store.at(commit) if commit else store.current).is_note)


def show(value: object, text: Callable[[], str], status: int = FINE) -> int:
    if chosen_format() == "json":
        print_json(value)
    else:
        page(printable(text().replace("\r\n", "\n")))
    return status


def page(text: str) -> None:
    """Print text that is fit for a terminal. If it is taller than the one that someone sits at, their pager has it."""
    if sys.stdout.isatty() and sys.stdin.isatty():
        columns, rows = shutil.get_terminal_size()
        if sum(1 + len(click.unstyle(line)) // (columns + 1) for line in text.split("\n")) >= rows:
            return click.echo_via_pager(text)
    if text:
        print(text, flush=True)
    return None


def print_json(value: object) -> None:
    """Control characters are escaped, so this is as safe on a terminal as text is."""
    print(json.dumps(as_json(value), indent=2 if sys.stdout.isatty() else None), flush=True)


def text_or_stdin(text: str | None) -> str:
    if (
        text
        and re.fullmatch(r"--[a-z-]+(?:=.*)?", text)
        and not isinstance(click.get_current_context().command, TextCommand)
    ):
        raise UsageError(f"there is no option {text}")
    if text not in (None, "-"):
        return str(text)
    if sys.stdin.isatty():
        raise UsageError("give the text as an argument, or on standard input")
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("the text on standard input is not UTF-8") from None


def file_or_stdin(evidence: str | None) -> str | bytes | None:
    from gitmemory.agent.memory.writing.evidence import MOST_BYTES

    if evidence != "-":
        return evidence
    if sys.stdin.isatty():
        raise UsageError("--evidence - reads standard input, so pipe a command's output into it")
    return sys.stdin.buffer.read(MOST_BYTES + 1)


class _ProgressBar:
    """Appears once the command has taken a while."""

    _bar: Progress | None = None

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE

    def __call__(self, done: int, total: int) -> None:
        if not self._bar and done < total and time.monotonic() > self._due:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task("Reading the history", total=total)
            self._bar.start()
            click.get_current_context().call_on_close(self._bar.stop)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
            if done == total:
                self._bar.stop()
                self._bar = None
