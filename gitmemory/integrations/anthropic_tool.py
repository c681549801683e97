"""Implement the memory tool of Anthropic's SDK on top of a gitmemory repository.

The model sees the memory's files under the folder /memories. Every write is checked against gitmemory's rules.
"""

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
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.integrations import memory_files

_VIRTUAL_ROOT = "/memories"
_MAX_VIEW_CHARS = 16_000  # the model has been told that `view` truncates a file at this length
_TRUNCATION_NOTE_CHARS = 200

# The SDK does not check that the model has supplied these.
_REQUIRED_FIELDS_BY_COMMAND: dict[str, dict[str, type]] = {
    "view": {"path": str},
    "create": {"path": str, "file_text": str},
    "str_replace": {"path": str, "old_str": str},
    "insert": {"path": str, "insert_line": int, "insert_text": str},
    "delete": {"path": str},
    "rename": {"old_path": str, "new_path": str},
}


class MemoryTool(BetaAbstractMemoryTool):
    """The memory tool for the SDK's synchronous tool runner."""

    def __init__(self, open_store: Callable[[], Store]) -> None:
        super().__init__()
        self._open_store = open_store

    def execute(self, command: BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        """Run one command, and turn any failure into an error that the model can act on."""
        try:
            _validate_command(command)
            return super().execute(command)
        except Refused as refusal:
            today = self._open_store().today
            raise ToolError(_format_reply(f"Nothing was written. Today is {today}.", refusal.findings)) from None
        except (GitMemoryError, OSError) as error:
            raise ToolError(make_printable(str(error))) from None

    def view(self, command: BetaMemoryTool20250818ViewCommand) -> str:
        store = self._open_store()
        path = _to_repository_path(store, command.path, may_be_root=True)

        files_in_folder = [file for file in memory_files.list_files(store) if not path or file.startswith(f"{path}/")]
        if files_in_folder or path == store.root.folder:
            title = f"The files in {command.path}, with their sizes in bytes:"
            rows = [_format_file_row(store, file) for file in files_in_folder]
            return make_printable(_format_view(title, rows, command.view_range))

        lines = memory_files.read_for_model(store, path).replace("\r\n", "\n").split("\n")
        rows = [f"{number:>6}\t{line}" for number, line in enumerate(lines, 1)]
        return _format_view(f"{command.path}, with line numbers:", rows, command.view_range)

    def create(self, command: BetaMemoryTool20250818CreateCommand) -> str:
        return self._edit(command.path, lambda _: command.file_text, command.file_text, may_create=True)

    def str_replace(self, command: BetaMemoryTool20250818StrReplaceCommand) -> str:
        old = command.old_str.replace("\r\n", "\n")
        new = str(command.new_str or "")

        def replace_once(text: str) -> str:
            count = text.count(old)
            if count != 1:
                raise UsageError(f"old_str must occur exactly once in {command.path}, but it occurs {count} times")
            return text.replace(old, new)

        return self._edit(command.path, replace_once, new)

    def insert(self, command: BetaMemoryTool20250818InsertCommand) -> str:
        def insert_line(text: str) -> str:
            lines = text.removesuffix("\n").split("\n") if text else []
            if not 0 <= command.insert_line <= len(lines):
                raise UsageError(f"insert_line must be from 0 to {len(lines)}")
            lines.insert(command.insert_line, command.insert_text.removesuffix("\n"))
            return "\n".join(lines) + "\n"

        return self._edit(command.path, insert_line, command.insert_text)

    def delete(self, command: BetaMemoryTool20250818DeleteCommand) -> str:
        store = self._open_store()
        memory_files.delete(store, _to_repository_path(store, command.path))
        return f"Deleted {command.path}."

    def rename(self, command: BetaMemoryTool20250818RenameCommand) -> str:
        store = self._open_store()
        old_path = _to_repository_path(store, command.old_path)
        new_path = _to_repository_path(store, command.new_path)
        memory_files.rename(store, old_path, new_path)
        return f"Renamed {command.old_path} to {command.new_path}."

    def _edit(self, virtual_path: str, transform: Callable[[str], str], new_text: str, may_create: bool = False) -> str:
        store = self._open_store()
        path = _to_repository_path(store, virtual_path)
        warnings = memory_files.edit(store, path, transform, new_text, may_create)
        return _format_reply(f"Wrote {virtual_path}.", warnings)


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """The memory tool for the asynchronous tool runner. Commands run in a thread, as they wait for git and the disk."""

    def __init__(self, tool: BetaAbstractMemoryTool) -> None:
        super().__init__()
        self._tool = tool

    async def execute(self, command: BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        return await to_thread.run_sync(self._tool.execute, command)

    # The base class requires a method for each command, and `execute` handles them all.
    view = create = str_replace = insert = delete = rename = execute


def _validate_command(command: object) -> None:
    name = str(getattr(command, "command", ""))
    if name not in _REQUIRED_FIELDS_BY_COMMAND:
        raise UsageError(f"the command must be one of {', '.join(_REQUIRED_FIELDS_BY_COMMAND)}")

    for field, field_type in _REQUIRED_FIELDS_BY_COMMAND[name].items():
        if not isinstance(getattr(command, field, None), field_type):
            type_name = "a number" if field_type is int else "text"
            raise UsageError(f"{name} needs {field}, as {type_name}")


def _to_repository_path(store: Store, virtual_path: str, may_be_root: bool = False) -> str:
    """Convert a path under /memories to a path relative to the repository root."""
    path = posixpath.normpath(virtual_path)
    if path == _VIRTUAL_ROOT and may_be_root:
        return store.root.folder

    prefix = f"{_VIRTUAL_ROOT}/"
    if not path.startswith(prefix) or not path.isprintable():
        raise UsageError(f"give the path of a file or a folder under {_VIRTUAL_ROOT}, such as {prefix}MEMORY.md")
    return store.root.path(path.removeprefix(prefix))


def _format_file_row(store: Store, path: str) -> str:
    size = len(store.work_tree.read(path) or b"")
    return f"{size}\t{_VIRTUAL_ROOT}/{store.root.relative_path(path)}"


def _format_view(title: str, lines: Sequence[str], view_range: Sequence[int] | None) -> str:
    """Return the title and the requested lines. If that is too long, truncate it and say how to get the rest."""
    first, last = _resolve_view_range(view_range, len(lines))
    requested_lines = lines[first - 1 : last]
    text = "\n".join([title, *requested_lines])
    if len(text) <= _MAX_VIEW_CHARS or len(requested_lines) <= 1:  # a line that is requested alone is never cut
        return text

    truncated = text[: _MAX_VIEW_CHARS - _TRUNCATION_NOTE_CHARS]
    complete_line_count = truncated.removeprefix(title).count("\n") - 1
    if complete_line_count == 0:
        return (
            f"{truncated}\n[Line {first} is cut. View it whole with view_range [{first}, {first}], "
            f"and the rest with [{first + 1}, {last}].]"
        )

    complete_lines, _, _ = truncated.rpartition("\n")
    next_line = first + complete_line_count
    note = f"Cut at {_MAX_VIEW_CHARS:,} characters. View the rest with view_range [{next_line}, {last}]."
    return f"{complete_lines}\n[{note}]"


def _resolve_view_range(view_range: Sequence[int] | None, line_count: int) -> tuple[int, int]:
    """Return the numbers of the first and last lines to show. A negative last line means the end of the file."""
    match view_range:
        case None | []:
            return 1, line_count
        case [int(first), int(last)]:
            if last < 0 or last > line_count:
                last = line_count
            return max(first, 1), last
        case _:
            raise UsageError("view_range must be a first and a last line, such as [1, 20]")


def _format_reply(summary: str, findings: Sequence[Finding]) -> str:
    lines = [summary]
    for finding in findings:
        lines.append(f"Line {finding.line}: {finding.level}[{finding.rule}] {finding.message}; {finding.help}")
    return make_printable("\n".join(lines))
