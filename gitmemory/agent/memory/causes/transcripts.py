"""Read the user's prompts and the model's tool calls from the transcripts of a Claude Code session.

A transcript has one JSON record on each line. The format is not documented, and the file may be huge or still growing.
So it is read a line at a time, and whatever is not understood is skipped.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitmemory.agent.clients.json_fields import get_field, get_list, get_object, get_string
from gitmemory.core.text.patterns import regex

_MAX_LINE_BYTES = 32 * 1024 * 1024  # enough for a prompt with pasted images

# A record with one of these flags has the user's role, but the client or another agent wrote it.
_FLAGS_OF_GENERATED_RECORDS = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")

# An element that the client adds to a message, such as "<system-reminder>…</system-reminder>"
_CLIENT_ELEMENT = regex(
    r"(?s)<(system-reminder|task-notification|teammate-message|(?:local-command|command|bash)-\w+|ide_\w+"
    r"|[\w-]{1,40}-hook)(?: [^<>]*)?>.*?(?:</\1>|\Z)"
)
_CLIENT_NOTICE = regex(r"\[Request interrupted by user|\w+ hook feedback:|This session is being continued from a prev")
_COMMAND_NAME = regex(r"<command-name>([^<]*)</command-name>")


@dataclass
class ToolCall:
    """One call of a tool, with what the transcript says about its result."""

    tool: str
    arguments: dict[str, Any]
    folder: str  # the working folder
    time: str  # in ISO 8601 and UTC, so that it sorts as text
    model: str
    prompt: str = ""  # the user's last prompt before the call, not masked
    error: str | None = None  # the result, if the call failed or was denied
    original_file: str | None = None  # the content of the file before the call


def read_calls(transcript: Path, is_wanted: Callable[[ToolCall], bool]) -> list[ToolCall]:
    """Return the wanted tool calls of a session and of its subagents, oldest first."""
    calls, prompts = _read_file(transcript, is_wanted)

    subagent_calls = []
    for file in _list_subagent_transcripts(transcript):
        subagent_calls += _read_file(file, is_wanted)[0]
    if not subagent_calls:
        return calls

    # A subagent's prompt was written by the model. The user's is in the session's own transcript.
    for call in subagent_calls:
        earlier_prompts = [prompt for time, prompt in prompts if time and time <= call.time]
        call.prompt = earlier_prompts[-1] if earlier_prompts else ""
    return sorted([*calls, *subagent_calls], key=lambda call: call.time)


def read_prompt(record: object) -> str | None:
    """Return what the user typed, or None if the record is not a prompt of theirs. A bare image gives ""."""
    if get_string(record, "attachment", "type") == "queued_command":  # it was typed while the model was at work
        details = get_object(record, "attachment")
        content = details.get("prompt")
        if details.get("commandMode", "prompt") != "prompt":
            return None
    elif get_string(record, "type") == "user":
        details = get_object(record)
        content = get_field(record, "message", "content")
    else:
        return None

    if any(get_field(record, flag) or details.get(flag) for flag in _FLAGS_OF_GENERATED_RECORDS):
        return None
    if get_string(details, "origin", "kind") not in ("", "human"):
        return None
    if isinstance(content, str):
        return _remove_client_text(content) or None

    blocks = get_list(content)
    kinds = {get_string(block, "type") for block in blocks}
    if "tool_result" in kinds:
        return None
    texts = [_remove_client_text(get_string(block, "text")) for block in blocks]
    prompt = "\n".join(text for text in texts if text)
    if not prompt and kinds == {"text"}:
        return None
    return prompt


def _remove_client_text(text: str) -> str:
    """Return the part of a message that the user typed. A slash command is given as it was typed."""
    text = text.strip()
    # A command that the client handles by itself, such as /compact, starts with <command-name> instead.
    if text.startswith("<command-message>") and (name := _COMMAND_NAME.search(text)):
        arguments = text.partition("<command-args>")[2].partition("</command-args>")[0]
        return f"{name[1]} {arguments}".strip()
    if _CLIENT_NOTICE.match(text):
        return ""
    return _CLIENT_ELEMENT.sub("", text).strip()


def _read_file(file: Path, is_wanted: Callable[[ToolCall], bool]) -> tuple[list[ToolCall], list[tuple[str, str]]]:
    """Return the wanted calls in one transcript, and the time and the text of each prompt."""
    calls = []
    prompts = [("", "")]
    awaiting_result: dict[str, ToolCall] = {}
    for line in _read_lines(file):
        # Most of a transcript is the output of tools. Searching its bytes is much faster than parsing it.
        is_result = b'"tool_result"' in line
        if is_result and not awaiting_result:
            continue
        may_be_prompt = not is_result and (b'"user"' in line or b'"queued_command"' in line)
        if not (is_result or may_be_prompt or b'"tool_use"' in line):
            continue

        try:
            record = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            if may_be_prompt:  # an older prompt must not be taken for this one
                prompts.append((prompts[-1][0], ""))
            continue

        prompt = read_prompt(record)
        if prompt is not None:
            prompts.append((get_string(record, "timestamp"), prompt))
        for block in get_list(record, "message", "content"):
            if get_string(record, "type") == "assistant" and get_string(block, "type") == "tool_use":
                call = _make_call(record, block, prompts[-1][1])
                if is_wanted(call):
                    calls.append(call)
                    awaiting_result[get_string(block, "id")] = call
            elif get_string(block, "type") == "tool_result":
                call_id = get_string(block, "tool_use_id")
                if call_id in awaiting_result:
                    _add_result(awaiting_result.pop(call_id), record, block)
    return calls, prompts


def _make_call(record: object, block: object, prompt: str) -> ToolCall:
    return ToolCall(
        tool=get_string(block, "name"),
        arguments=get_object(block, "input"),
        folder=get_string(record, "cwd"),
        time=get_string(record, "timestamp"),
        model=get_string(record, "message", "model"),
        prompt=prompt,
    )


def _add_result(call: ToolCall, record: object, block: object) -> None:
    if get_field(block, "is_error"):
        call.error = get_string(block, "content")
    original_file = get_field(record, "toolUseResult", "originalFile")
    if isinstance(original_file, str):
        call.original_file = original_file


def _read_lines(file: Path) -> Iterator[bytes]:
    """Yield the lines of a file, as far as it can be read. A line that is too long is cut."""
    with suppress(OSError):
        if not file.is_file():  # opening a pipe would block
            return
        with file.open("rb") as stream:
            is_line_start = True
            while part := stream.readline(_MAX_LINE_BYTES):
                if is_line_start:
                    yield part
                is_line_start = part.endswith(b"\n")


def _list_subagent_transcripts(transcript: Path) -> list[Path]:
    try:
        return sorted((transcript.with_suffix("") / "subagents").rglob("agent-*.jsonl"))
    except OSError:
        return []
