"""The agent clients that gitmemory knows: which one a command starts, what it may be told, and what it answered."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path, PurePosixPath

from gitmemory.agent.clients.claude import CLAUDE
from gitmemory.agent.clients.client import Client, Json, Result
from gitmemory.agent.clients.codex import CODEX
from gitmemory.agent.clients.gemini import GEMINI
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError
from gitmemory.core.text.prompts import without_command, without_mentions

CLIENTS: dict[str, Client] = {each.name: each for each in (CLAUDE, CODEX, GEMINI)}

_ASSIGNMENT = re.compile(r"\w+=")
_OPENING = re.compile(r"(?m)^[{\[]")
_ESCAPES = "A backslash before an at sign, or after a dollar sign, is not part of the text."


def named(name: str) -> Client:
    if name not in CLIENTS:
        raise UsageError(f'unknown agent client "{name}"{did_you_mean(name, CLIENTS)}')
    return CLIENTS[name]


def program_of(line: str) -> str:
    """The program that a shell line starts with."""
    return "".join(words_of(line)[:1])


def started_by(line: str) -> Client | None:
    return CLIENTS.get(PurePosixPath(program_of(line)).name)


def within_reach(line: str, root: Path) -> list[Client]:
    """The clients that a shell line may start. A script could start any that the repository is set up for."""
    if client := started_by(line):
        return [client]
    return [client for client in CLIENTS.values() if client.name in line or (root / client.hook_file).exists()]


def with_json(arguments: Sequence[str]) -> list[str]:
    """A client's plain output says nothing of denials or cost, so it is asked for JSON unless a format is named."""
    client = CLIENTS.get(PurePosixPath(arguments[0]).name)
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return [*arguments[:end], *(client.json_flags(arguments[1:end]) if client else ()), *arguments[end:]]


def line_with_json(line: str) -> str:
    """The same for a shell line, if that is one command and no more."""
    words, is_one_command = words_of(line), not re.search(r"[|&;<>#`\n]| -- ", line.strip().replace("\\\n", ""))
    if words and is_one_command:
        return " ".join([line.rstrip(), *with_json(words)[len(words) :]])
    return line


def as_prompt(text: str, clients: Sequence[Client]) -> str:
    """The text, with nothing in it that would attach a file or run a command."""
    text = without_command(without_mentions(text))
    for client in clients:
        text = client.as_text(text)
    return f"{text.rstrip()}\n\n{_ESCAPES}\n" if re.search(r"\\@|\$\\", text) else text


def unescaped(answer: str) -> str:
    """An answer without the escapes that it repeats from its prompt."""
    return answer.replace(_ESCAPES, "").replace("\\@", "@").replace("$\\", "$")


def read_result(output: str, errors: str = "") -> tuple[Result, str] | None:
    """A client's result, known by its shape, and whatever else was printed beside it."""
    for printed in (output, errors) if not output.strip() else (output,):  # Gemini CLI fails on its standard error
        values, rest = _json_in(printed)
        if values:
            for client in CLIENTS.values():
                if result := client.read(values, errors):
                    return result, rest if printed is output else ""
    return None


def words_of(line: str) -> list[str]:
    """A shell line's program and its arguments."""
    try:
        words = shlex.split(line.replace("\\\n", ""), comments=True)
    except ValueError:
        return []
    return [*dropwhile(lambda word: word in ("exec", "env") or _ASSIGNMENT.match(word), words)]


def _json_in(text: str) -> tuple[list[Json], str]:
    """The objects that start a line, and the other text. With text on both sides, they are only being quoted."""
    values, gaps, end, decoder = [], [], 0, json.JSONDecoder()
    for opening in _OPENING.finditer(text):
        if opening.start() < end:
            continue
        try:
            value, stop = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        values += [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
        gaps.append(text[end : opening.start()].strip())
        end = stop
    gaps.append(text[end:].strip())
    if gaps[0] and gaps[-1]:
        return ([], text)
    return (values, "\n".join(filter(None, gaps)))
