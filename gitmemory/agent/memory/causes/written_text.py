"""Work out which of a Claude Code session's tool calls wrote an entry into a memory file.

Texts are compared by their words, since an entry may be wrapped in its file, and quoted or escaped in a command.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from gitmemory.agent.clients.json_fields import get_field, get_list, get_string
from gitmemory.agent.memory.causes.transcripts import ToolCall
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.scan import REDACTED
from gitmemory.core.text.words import split_into_words

_FILE_TOOLS = ("Write", "Edit", "MultiEdit")
_SHELL_TOOLS = ("Bash", "PowerShell")

# A redirection to a file, or a program that writes one. A search for the text has neither.
_WRITES_A_FILE = regex(
    r">(?!&|>|\s*/dev/null)|\b(?:tee|sed\s+(?:-\w+\s+)*-\w*i|perl|python[\d.]*|node|ruby|(?:Set|Add)-Content|Out-File)\b"
)
_OUR_ADD_COMMAND = regex(r"\bgit ?memory\s[^\n|;&]{0,500}?\badd\s")
# What may come before or after a line of text in a command: an escaped newline, a quote, an operator or `echo`
_EDGE_OF_SHELL_TEXT = regex(r"""\\[nr]|["'>|]|\becho\b""")
_LIST_NUMBER = regex(r"^\s*\d+[.)]\s")


class _Count(NamedTuple):
    """How often a text contains an entry."""

    whole_lines: int  # as one or more whole lines
    anywhere: int  # also as a part of a longer line


def may_write_to(call: ToolCall, path: str, folder_names: Collection[str]) -> bool:
    """Return whether a call may write to the file `path` of a memory whose folder has one of these names.

    The rest of the folder's path is ignored, because the project may have moved since.
    """
    if call.tool in _FILE_TOOLS:
        file = posixpath.join(call.folder, get_string(call.arguments, "file_path"))
        file = posixpath.normpath("/" + file.replace("\\", "/"))
        return any(file.endswith(f"/{name}/{path}") for name in folder_names)
    if call.tool not in _SHELL_TOOLS:
        return False

    command = get_string(call.arguments, "command")
    if _OUR_ADD_COMMAND.search(command):
        return True
    file_name = posixpath.basename(path)
    if file_name not in command or not _WRITES_A_FILE.search(command):
        return False
    places = f"{call.folder} {command.replace(file_name, '')}".lower()  # a variable such as $MEMORY_DIR counts too
    return any(name.lower() in places for name in folder_names)


def find_writing_call(calls: Iterable[ToolCall], entry: str, old_content: str) -> ToolCall | None:
    """Return the first call that added an entry to a file, given the calls that may write to it and its old content.

    A call that only repeats what the file already had does not count. One that wrote the entry's words inside a longer
    line, or a command that went on to fail, counts only if there is no better one.
    """
    second_best = None
    for call, text_before, text_after in _replay(calls, old_content):
        after = _count_entry(entry, text_after)
        if not after.anywhere:
            continue
        before = _count_entry(entry, text_before)
        if after.whole_lines > before.whole_lines and call.error is None:
            return call
        if after.anywhere > before.anywhere and not second_best:
            second_best = call
    return second_best


def _replay(calls: Iterable[ToolCall], content: str) -> Iterator[tuple[ToolCall, str, str]]:
    """Yield each call that ran, with the file's text before and after it, as far as that is known."""
    for call in calls:
        if call.tool in _SHELL_TOOLS:
            if call.error is None or call.error.startswith("Exit code"):  # any other error means that it never ran
                command = redact(get_string(call.arguments, "command"))
                text = _EDGE_OF_SHELL_TEXT.sub(_break_line, command)
                yield call, content, text
                if call.error is None:
                    content += f"\n{text}"
        elif call.error is None:
            if call.original_file is not None:
                content = call.original_file
            before, content = _apply_file_tool(call, content)
            yield call, before, content


def _break_line(edge: re.Match[str]) -> str:
    """Return a line break for the edge of some text in a command. The word "echo" may be a part of the text too."""
    return "echo\n" if edge[0] == "echo" else "\n"


def _apply_file_tool(call: ToolCall, content: str) -> tuple[str, str]:
    """Return a file's text before and after a call of Write, Edit or MultiEdit."""
    if call.tool == "Write":
        return content, get_string(call.arguments, "content")

    before = content
    for edit in get_list(call.arguments, "edits") or [call.arguments]:
        old = get_string(edit, "old_string")
        new = get_string(edit, "new_string")
        if not old or old not in content:  # something else changed the file, so only this part of it is known
            before += f"\n{old}"
            content += f"\n{new}"
        elif get_field(edit, "replace_all"):
            content = content.replace(old, new)
        else:
            content = content.replace(old, new, 1)
    return before, content


def _count_entry(entry: str, text: str) -> _Count:
    if REDACTED in entry:  # the history has the masked text, and the transcript has the secret
        text = redact(text)
    entry_words = split_into_words(entry)
    if not entry_words:
        return _Count(0, text.count(entry.strip()))

    words: list[str] = []
    line_edges = {0}
    for line in text.splitlines():
        if number := _LIST_NUMBER.match(line):
            line_edges.add(len(words) + len(split_into_words(number[0])))
        words += split_into_words(line)
        line_edges.add(len(words))

    size = len(entry_words)
    starts = [start for start, word in enumerate(words) if word == entry_words[0]]
    starts = [start for start in starts if words[start : start + size] == entry_words]
    whole_lines = sum(start in line_edges and start + size in line_edges for start in starts)
    return _Count(whole_lines, len(starts))
