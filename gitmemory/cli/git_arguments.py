"""Read revisions and files from a command line as git does: `[REV] [--] [FILE]`, and `-3` for `-n 3`."""

from __future__ import annotations

import re
from collections.abc import Sequence

import click

from gitmemory.cli.shared import open_memory
from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.repository import Repository

_COUNT_SHORTCUT = re.compile(r"-[0-9]+")  # "-3"
_SEPARATOR = "--"


class GitStyleCommand(click.Command):
    """A command that finds `--` among its arguments, and that takes `-3` if it has the option -n."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [param for param in self.params if isinstance(param, click.Option)]
        names_with_value = {name for option in options if not option.is_flag for name in option.opts}

        rewritten: list[str] = []
        is_value = False
        for index, argument in enumerate(args):
            if argument == _SEPARATOR and not is_value:
                rewritten += [_SEPARATOR, *args[index:]]  # click drops the first one
                break
            if _COUNT_SHORTCUT.fullmatch(argument) and not is_value and "-n" in names_with_value:
                argument = "-n" + argument.removeprefix("-")
            rewritten.append(argument)
            is_value = argument in names_with_value and not is_value
        return super().parse_args(ctx, rewritten)


def split_revision_and_file(arguments: Sequence[str]) -> tuple[str | None, str | None]:
    """Return the revision or range, and the file. Both are optional, and without `--` they may be in either order."""
    if _SEPARATOR in arguments:
        position = arguments.index(_SEPARATOR)
        rest = arguments[position + 1 :]
        files = [argument for argument in rest if not _is_range(argument)]  # a script may guard its range with --
        revisions = [*arguments[:position], *(argument for argument in rest if argument not in files)]
    else:
        revisions = [argument for argument in arguments if _is_revision(argument)]
        files = [argument for argument in arguments if argument not in revisions]
        if len(files) == 2 and not revisions and not _exists(files[0]):  # a mistyped revision, which is reported later
            return files[0], files[1]

    if len(revisions) > 1 or len(files) > 1:
        raise UsageError("too many arguments; give one revision or range, and one file at most")
    return next(iter(revisions), None), next(iter(files), None)


def _is_revision(argument: str) -> bool:
    if _is_range(argument):
        return True
    return not _exists(argument) and bool(Repository(open_memory().path).find_commit(argument))


def _is_range(argument: str) -> bool:
    """Return whether an argument is a range such as main..topic, rather than a path such as ../MEMORY.md."""
    return ".." in argument and ".." not in argument.split("/") and not _exists(argument)


def _exists(path: str) -> bool:
    return (open_memory().path / path).exists()
