"""The memory tool of Anthropic's SDK: its six commands, on the files of one memory."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence

from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import (
    BetaMemoryTool20250818Command,
    BetaMemoryTool20250818CreateCommand,
    BetaMemoryTool20250818DeleteCommand,
    BetaMemoryTool20250818InsertCommand,
    BetaMemoryTool20250818RenameCommand,
    BetaMemoryTool20250818StrReplaceCommand,
    BetaMemoryTool20250818ViewCommand,
)
from anyio import to_thread

from gitmemory.core.base.errors import GitMemoryError, Refused, UsageError
from gitmemory.core.base.model import Finding
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import printable
from gitmemory.integrations import memory_files

_ROOT = "/memories"
_VIEW_LIMIT = 16_000  # characters; the model is told that `view` cuts a file there
_ROOM_FOR_NOTE = 200  # characters
_COMMANDS: dict[str, dict[str, type]] = {  # with what each must be given, as the SDK does not check that
    "view": {"path": str},
    "create": {"path": str, "file_text": str},
    "str_replace": {"path": str, "old_str": str},
    "insert": {"path": str, "insert_line": int, "insert_text": str},
    "delete": {"path": str},
    "rename": {"old_path": str, "new_path": str},
}


class MemoryTool(BetaAbstractMemoryTool):
    def __init__(self, open_store: Callable[[], Store]) -> None:
        super().__init__()
        self._open = open_store

    def execute(self, command: BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        try:
            _require_fields(command)
            return super().execute(command)
        except Refused as refusal:
            today = self._open().today
            raise ToolError(_with_findings(f"Nothing was written. Today is {today}.", refusal.findings)) from None
        except (GitMemoryError, OSError) as error:
            raise ToolError(printable(str(error))) from None

    def view(self, command: BetaMemoryTool20250818ViewCommand) -> str:
        store = self._open()
        path = _path(store, command.path, may_be_root=True)
        inside = [each for each in memory_files.files_of(store) if not path or each.startswith(f"{path}/")]
        if inside or path == store.root.folder:
            rows = [f"{len(store.work_tree.read(file) or b'')}\t{_ROOT}/{store.root.inner(file)}" for file in inside]
            return printable(
                _page(f"The files in {command.path}, with their sizes in bytes:", rows, command.view_range)
            )
        lines = memory_files.text_of(store, path).replace("\r\n", "\n").split("\n")
        rows = [f"{number:>6}\t{line}" for number, line in enumerate(lines, 1)]
        return _page(f"{command.path}, with line numbers:", rows, command.view_range)

    def create(self, command: BetaMemoryTool20250818CreateCommand) -> str:
        return self._edit(command.path, lambda _: command.file_text, command.file_text, may_create=True)

    def str_replace(self, command: BetaMemoryTool20250818StrReplaceCommand) -> str:
        old, new = command.old_str.replace("\r\n", "\n"), str(command.new_str or "")

        def replaced(text: str) -> str:
            if (count := text.count(old)) != 1:
                raise UsageError(f"old_str must stand once in {command.path}, and stands there {count} times")
            return text.replace(old, new)

        return self._edit(command.path, replaced, new)

    def insert(self, command: BetaMemoryTool20250818InsertCommand) -> str:
        def inserted(text: str) -> str:
            lines = text.removesuffix("\n").split("\n") if text else []
            if not 0 <= command.insert_line <= len(lines):
                raise UsageError(f"insert_line must be from 0 to {len(lines)}")
            lines.insert(command.insert_line, command.insert_text.removesuffix("\n"))
            return "\n".join(lines) + "\n"

        return self._edit(command.path, inserted, command.insert_text)

    def delete(self, command: BetaMemoryTool20250818DeleteCommand) -> str:
        store = self._open()
        memory_files.delete(store, _path(store, command.path))
        return f"Deleted {command.path}."

    def rename(self, command: BetaMemoryTool20250818RenameCommand) -> str:
        store = self._open()
        memory_files.rename(store, _path(store, command.old_path), _path(store, command.new_path))
        return f"Renamed {command.old_path} to {command.new_path}."

    def _edit(self, given: str, edited: Callable[[str], str], offered: str, may_create: bool = False) -> str:
        store = self._open()
        warnings = memory_files.edit(store, _path(store, given), edited, offered, may_create)
        return _with_findings(f"Wrote {given}.", warnings)


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """The same tool for the asynchronous runner. Each command runs in a thread, since it waits for git and the disk."""

    def __init__(self, tool: BetaAbstractMemoryTool) -> None:
        super().__init__()
        self._tool = tool

    async def execute(self, command: BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        return await to_thread.run_sync(self._tool.execute, command)

    view = create = str_replace = insert = delete = rename = execute


def _page(title: str, rows: Sequence[str], view_range: Sequence[int] | None) -> str:
    """Return the title and as many rows of the range as fit the limit, with a note on how to get the rest."""
    first, last = _bounds(view_range, len(rows))
    wanted = rows[first - 1 : last]
    whole = "\n".join([title, *wanted])
    if len(whole) <= _VIEW_LIMIT or len(wanted) <= 1:  # a line that is asked for alone is never cut
        return whole

    start = whole[: _VIEW_LIMIT - _ROOM_FOR_NOTE]
    cut_line = first + start.removeprefix(title).count("\n") - 1
    if cut_line == first:
        note = f"Line {first} is cut. View it whole with view_range [{first}, {first}]"
        return f"{start}\n[{note}, and the rest with [{first + 1}, {last}].]"
    whole_lines = start.rpartition("\n")[0]
    return f"{whole_lines}\n[Cut at {_VIEW_LIMIT:,} characters. View the rest with view_range [{cut_line}, {last}].]"


def _bounds(view_range: Sequence[int] | None, count: int) -> tuple[int, int]:
    """Return the first and the last line that are asked for, of `count` lines."""
    match view_range:
        case None | []:
            return 1, count
        case [int(first), int(last)]:
            return max(first, 1), count if last < 0 else min(last, count)
        case _:
            raise UsageError("view_range is a first and a last line, such as [1, 20]")


def _require_fields(command: object) -> None:
    name = str(getattr(command, "command", ""))
    if name not in _COMMANDS:
        raise UsageError(f"the command must be one of {', '.join(_COMMANDS)}")
    for field, kind in _COMMANDS[name].items():
        if not isinstance(getattr(command, field, None), kind):
            raise UsageError(f"{name} needs {field}, as {'a number' if kind is int else 'text'}")


def _path(store: Store, given: str, may_be_root: bool = False) -> str:
    """From the repository's top."""
    path = posixpath.normpath(given)
    if path == _ROOT and may_be_root:
        return store.root.folder
    if not path.startswith(f"{_ROOT}/") or not path.isprintable():
        raise UsageError(f"give the path of a file or a folder under {_ROOT}, such as {_ROOT}/MEMORY.md")
    return store.root.path(path.removeprefix(f"{_ROOT}/"))


def _with_findings(opening: str, findings: Sequence[Finding]) -> str:
    lines = (f"Line {each.line}: {each.level}[{each.rule}] {each.message}; {each.help}" for each in findings)
    return printable("\n".join([opening, *lines]))
