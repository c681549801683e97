"""The memory tool of Anthropic's SDK: its six commands, on the files of one memory."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence

from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types.beta import (
    BetaMemoryTool20250818Command,
    BetaMemoryTool20250818CreateCommand,
    BetaMemoryTool20250818DeleteCommand,
    BetaMemoryTool20250818InsertCommand,
    BetaMemoryTool20250818RenameCommand,
    BetaMemoryTool20250818StrReplaceCommand,
    BetaMemoryTool20250818ViewCommand,
)

from gitmemory.base.errors import GitMemoryError, Refused, UsageError
from gitmemory.base.model import Finding
from gitmemory.steering import memory_files
from gitmemory.store.store import Store
from gitmemory.text.secrets.masking import printable

_ROOT = "/memories"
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
            rows = (f"{len(store.work_tree.read(each) or b'')}\t{_ROOT}/{store.root.inner(each)}" for each in inside)
            return printable("\n".join([f"The files in {command.path}, with their sizes in bytes:", *rows]))
        lines = [*enumerate(memory_files.text_of(store, path).replace("\r\n", "\n").split("\n"), 1)]
        match command.view_range:
            case None | []:
                pass
            case [int(first), int(last)]:
                lines = lines[max(first, 1) - 1 : None if last < 0 else last]
            case _:
                raise UsageError("view_range is a first and a last line, such as [1, 20]")
        return "\n".join([f"{command.path}, with line numbers:", *(f"{number:>6}\t{line}" for number, line in lines)])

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
