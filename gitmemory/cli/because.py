"""The `--because ID...` option of the commands that add something, and the printing of what they added."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

import click

from gitmemory.cli.output import print_written
from gitmemory.cli.shared import FreeTextCommand, open_memory
from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.agent.memory.writing.added import Added

_OPTION = "--because"
_SEPARATORS = re.compile(r"[\s,]+")
# An id or its prefix, even a mistyped one. "1000" is an amount.
_POSSIBLE_ID = re.compile(r"(?!\d{4,7}$)[a-z\d]{4,8}|[A-Z2-7]{8}")
# A word that would be an odd text for an entry: it has the length of a whole id, or a digit.
_LIKELY_ID = re.compile(r".{8}|.*\d.*")


def _require_ids(_context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    """Refuse an empty value, such as an unset shell variable gives, since the link would be lost silently."""
    if not all(value.strip() for value in values):
        raise UsageError(f"nothing was written: {_OPTION} needs an id")
    return values


because_option = click.option(
    _OPTION,
    multiple=True,
    metavar="ID...",
    callback=_require_ids,
    help="The ids of the entries, tasks, ledger rows, directives or notes that this rests on. "
    "`gitmemory why` and `retract` follow these links.",
)


class CitingCommand(FreeTextCommand):
    """A command on which one --because takes several ids. Click gives an option only a fixed number of values."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # the shell is completing a word
            return super().parse_args(ctx, args)

        positions = self._find_arguments(ctx, args)
        id_positions = _find_ids_after_option(args, positions)

        # In `todo add --because ID deploy`, the last word is the text.
        text_count = sum(isinstance(param, click.Argument) and param.nargs == 1 for param in self.params)
        while id_positions and len(positions) - len(id_positions) < text_count:
            if _names_causes(args[id_positions[-1]]):
                break
            id_positions.pop()

        args = [f"{_OPTION}={word}" if index in id_positions else word for index, word in enumerate(args)]
        return super().parse_args(ctx, args)

    def _find_arguments(self, ctx: click.Context, args: list[str]) -> list[int]:
        """Return the positions of the words that are neither an option nor an option's value."""
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        option_by_name = {name: option for option in options for name in option.opts}

        positions = []
        words = enumerate(args)
        for index, word in words:
            option = option_by_name.get(word.partition("=")[0])
            if word == "--":
                positions += [later for later, _word in words]
            elif not option:
                positions.append(index)
            elif not option.is_flag and "=" not in word:
                next(words, None)
        return positions


def print_added(added: Added, extra_lines: Sequence[str] = ()) -> int:
    """Print a new entry with its id, so that the next one can cite it. Return the exit code."""
    id_lines = [f"id: {added.id}"] if added.id else []
    return print_written(added, [*id_lines, *extra_lines])


def _find_ids_after_option(args: list[str], positions: list[int]) -> list[int]:
    """Return those of the arguments' positions that follow the value of a --because, and could be more ids."""

    def could_be_ids(index: int) -> bool:
        return index in positions and bool(args[index]) and all(map(_POSSIBLE_ID.fullmatch, _split(args[index])))

    id_positions: list[int] = []
    for index, word in enumerate(args):
        name, equals_sign, _value = word.partition("=")
        if name == _OPTION and index not in positions:
            start = index + 1 if equals_sign else index + 2
            id_positions += takewhile(could_be_ids, range(start, len(args)))
    return id_positions


def _names_causes(argument: str) -> bool:
    """Return whether an argument is made of known ids, and so is not the text. Raise if it could be a mistyped id."""
    from gitmemory.agent.memory.causes.citing import find_cited_versions

    store = Store(Repository(open_memory().path))
    words = _split(argument)
    unknown = [word for word in words if not find_cited_versions(store, word)]
    if not unknown:
        return True
    if all(map(_LIKELY_ID.fullmatch, words)):
        raise UsageError(
            f'nothing was written: "{unknown[0]}" is not the id of any entry. If it is text, put it before {_OPTION}'
        )
    return False


def _split(argument: str) -> list[str]:
    return [word for word in _SEPARATORS.split(argument) if word]
