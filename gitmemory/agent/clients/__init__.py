"""Support for agent clients: the programs that run an AI agent, such as Claude Code, Codex CLI and Gemini CLI.

This module works out which client a shell command starts, escapes a prompt for it, and parses its output.
"""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path, PurePosixPath

from gitmemory.agent.clients.claude import CLAUDE
from gitmemory.agent.clients.client import Client, ClientResult, Json
from gitmemory.agent.clients.codex import CODEX
from gitmemory.agent.clients.gemini import GEMINI
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.prompts import escape_file_mentions, escape_leading_command

CLIENTS: dict[str, Client] = {client.name: client for client in (CLAUDE, CODEX, GEMINI)}

_VARIABLE_ASSIGNMENT = re.compile(r"\w+=")  # "DEBUG=" in "DEBUG=1 claude -p"
_JSON_START = re.compile(r"(?m)^[{\[]")  # a "{" or "[" at the start of a line
_UNSAFE_TO_APPEND_TO = regex(r"[|&;<>#`\n]| -- ")  # the pipe in "claude -p | tee log", or the end of the options
_LINE_CONTINUATION = "\\\n"
_ESCAPING_NOTE = "A backslash before an at sign, or after a dollar sign, is not part of the text."


def get_client(name: str) -> Client:
    """Return the client with this name, or raise UsageError."""
    if name not in CLIENTS:
        raise UsageError(f'unknown agent client "{name}"{did_you_mean(name, CLIENTS)}')
    return CLIENTS[name]


def split_command(line: str) -> list[str]:
    """Split a shell command into its program and arguments. Skip any leading `exec`, `env` and NAME=value words."""
    try:
        words = shlex.split(line.replace(_LINE_CONTINUATION, ""), comments=True)
    except ValueError:
        return []
    return list(dropwhile(lambda word: word in ("exec", "env") or _VARIABLE_ASSIGNMENT.match(word), words))


def get_program(line: str) -> str:
    """Return the program that a shell command starts, or "" if there is none."""
    words = split_command(line)
    return words[0] if words else ""


def find_client_started_by(line: str) -> Client | None:
    """Return the client that a shell command starts directly, if any."""
    return _find_client_by_program(get_program(line))


def find_possible_clients(line: str, root: Path) -> list[Client]:
    """Return the clients that a shell command might start. A script could start any that is set up in `root`."""
    if client := find_client_started_by(line):
        return [client]
    return [client for client in CLIENTS.values() if client.name in line or (root / client.hook_file).exists()]


def add_json_flags(arguments: Sequence[str]) -> list[str]:
    """Add the flags that make a client print JSON, unless the command already chooses an output format.

    A client's plain output does not report its cost or the tools that it was denied.
    """
    client = _find_client_by_program(arguments[0])
    if not client:
        return list(arguments)

    end_of_options = arguments.index("--") if "--" in arguments else len(arguments)
    flags = client.get_json_flags(arguments[1:end_of_options])
    return [*arguments[:end_of_options], *flags, *arguments[end_of_options:]]


def add_json_flags_to_line(line: str) -> str:
    """Append the flags that make a client print JSON to a shell line, if that line is one simple command."""
    words = split_command(line)
    unwrapped_line = line.strip().replace(_LINE_CONTINUATION, "")
    if not words or _UNSAFE_TO_APPEND_TO.search(unwrapped_line):
        return line

    added_flags = add_json_flags(words)[len(words) :]
    return " ".join([line.rstrip(), *added_flags])


def escape_prompt(text: str, clients: Sequence[Client]) -> str:
    """Escape text so that none of these clients will attach a file or run a command because of it."""
    text = escape_leading_command(escape_file_mentions(text))
    for client in clients:
        text = client.escape_special_syntax(text)

    has_escapes = "\\@" in text or "$\\" in text
    if has_escapes:
        return f"{text.rstrip()}\n\n{_ESCAPING_NOTE}\n"
    return text


def unescape_answer(answer: str) -> str:
    """Remove any escapes that an agent's answer has copied from its prompt."""
    return answer.replace(_ESCAPING_NOTE, "").replace("\\@", "@").replace("$\\", "$")


def read_result(output: str, errors: str = "") -> tuple[ClientResult, str] | None:
    """Parse a client's JSON result, and return it with any other text on standard output.

    The client is recognized by the shape of its JSON. Return None if no client's result is found.
    """
    if output.strip():
        objects, other_text = _extract_json_objects(output)
    else:
        objects, _ = _extract_json_objects(errors)  # Gemini CLI prints its failures on standard error
        other_text = ""

    if objects:
        for client in CLIENTS.values():
            if result := client.parse_result(objects, errors):
                return result, other_text
    return None


def _find_client_by_program(program: str) -> Client | None:
    return CLIENTS.get(PurePosixPath(program).name)


def _extract_json_objects(text: str) -> tuple[list[Json], str]:
    """Return the JSON objects that begin at the start of a line, and the rest of the text."""
    decoder = json.JSONDecoder()
    objects = []
    other_parts = []
    position = 0
    for match in _JSON_START.finditer(text):
        if match.start() < position:
            continue  # it is inside the previous value
        try:
            value, end = decoder.raw_decode(text, match.start())
        except (ValueError, RecursionError):
            continue

        items = value if isinstance(value, list) else [value]
        objects += [item for item in items if isinstance(item, dict)]
        other_parts.append(text[position : match.start()].strip())
        position = end
    other_parts.append(text[position:].strip())

    if other_parts[0] and other_parts[-1]:
        return [], text  # with text both before and after it, the JSON is only being quoted
    return objects, "\n".join(part for part in other_parts if part)
