"""Gemini CLI."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import ClassVar

from gitmemory.agent.clients.client import (
    BLANK_VARIABLES,
    SERVER,
    Client,
    HookEvents,
    Json,
    Result,
    has_option,
    table,
    text,
    total,
)
from gitmemory.core.base.names import COMMAND_VARIABLE, RUN_VARIABLES

_WRITERS = ("write_file", "replace", "run_shell_command", f"mcp_{SERVER}_")
_POLICY_FILE = ".gemini/gitmemory-policy.toml"
_POLICY = f"""# What Gemini CLI may do in a run, besides editing files. The command in .gitmemory.toml names this file.
[[rule]]
toolName = "run_shell_command"
commandPrefix = ["git", "gitmemory"]
decision = "allow"
priority = 100

# It would destroy the files that git ignores.
[[rule]]
toolName = "run_shell_command"
commandPrefix = "git clean"
decision = "deny"
priority = 200

[[rule]]
mcpName = "{SERVER}"
toolName = "*"
decision = "allow"
priority = 100

# So that it cannot edit what it may do.
[[rule]]
toolName = ["write_file", "replace"]
argsPattern = '"file_path":"[^"]*\\.gemini/|"file_path":"[^"]*\\.git/'
decision = "deny"
priority = 200
"""
_REDACTION = ("security", "environmentVariableRedaction")
_IDENTITY = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL")
_NEEDED = (*RUN_VARIABLES, COMMAND_VARIABLE, *_IDENTITY)


class Gemini(Client):
    name, title, package = "gemini", "Gemini CLI", "@google/gemini-cli"
    # --skip-trust lets it start, but only the variable has it load the folder's hooks and servers.
    command = (
        "GEMINI_CLI_TRUST_WORKSPACE=true gemini --output-format json --skip-trust --approval-mode auto_edit"
        f" --policy {_POLICY_FILE}"
    )
    runs_git_hooks = False  # its shell empties core.hooksPath

    instructions, pointer = "GEMINI.md", "@./{}"
    own_files: ClassVar[Mapping[str, str]] = {_POLICY_FILE: _POLICY}
    settings = (".gemini/settings.json", ".gemini/*.toml", ".gemini/hooks/**", ".gemini/policies/**")
    hook_file = server_file = ".gemini/settings.json"
    advice = "Gemini CLI turns git's hooks off. A run turns them on again for its agent."

    events = HookEvents(edit="AfterTool", stop="AfterAgent")
    edit_tools = "write_file|replace"

    def json_flags(self, arguments: Sequence[str]) -> list[str]:
        is_plain = not has_option(arguments, "-o", "--output-format", "-i", "--prompt-interactive")
        return ["--output-format", "json"] if is_plain else []

    def read(self, values: Sequence[Json], errors: str) -> Result | None:
        """One object or, with `stream-json`, one event to a line."""
        if any(value.get("type") == "init" and "session_id" in value for value in values):
            return _of_stream(values)
        wholes = [value for value in values if {"response", "error"} & value.keys() and _is_whole(value)]
        return _of_whole(wholes[-1]) if wholes else None

    def as_text(self, prompt: str) -> str:
        """It takes an `@` for a path even within a word."""
        return re.sub(r"(?<!\\)@", r"\\@", prompt)

    def hook(self) -> Json:
        """Return the settings for our hook. Its own `env` also works where the shell is PowerShell."""
        return {"type": "command", "command": f"gitmemory hook {self.name}", "env": dict(BLANK_VARIABLES)}

    def prepare(self, settings: Json) -> None:
        """On GitHub's runners it hides every variable that is not listed."""
        section, name = _REDACTION
        allowed = settings.setdefault(section, {}).setdefault(name, {}).setdefault("allowed", [])
        allowed.extend([each for each in _NEEDED if each not in allowed])

    def unprepare(self, settings: Json) -> None:
        if "allowed" in (redaction := table(settings, *_REDACTION)):
            redaction["allowed"] = [each for each in redaction["allowed"] if each not in _NEEDED]


def _is_whole(value: Json) -> bool:
    is_bare_error = value.keys() == {"error"} and {"type", "message"} <= table(value, "error").keys()
    return "session_id" in value or is_bare_error or bool({"models", "tools"} & table(value, "stats").keys())


def _of_whole(value: Json) -> Result:
    """A denial shows only as a tool that failed, and never succeeded."""
    tokens = [table(each, "tokens") for each in table(value, "stats", "models").values()]
    tools = table(value, "stats", "tools")
    named = table(tools, "byName")
    denied = [name for name, each in named.items() if total([each], "fail") and not total([each], "success")]
    is_unnamed = not named and bool(total([tools], "totalFail"))
    return Result(
        answer=text(value, "response"),
        error=_reason(value),
        denied=["a tool"] if is_unnamed else denied,
        is_write_denied=is_unnamed or any(each.startswith(_WRITERS) for each in denied),
        input_tokens=total(tokens, "prompt"),
        output_tokens=total(tokens, "candidates", "thoughts"),
    )


def _of_stream(events: Sequence[Json]) -> Result:
    """The answer comes in pieces, after the last tool."""
    last = [*takewhile(lambda each: each.get("type") != "tool_result", reversed(events))][::-1]
    names = {text(each, "tool_id"): text(each, "tool_name") for each in events if each.get("type") == "tool_use"}
    calls = [
        (names.get(text(each, "tool_id"), "a tool"), text(each, "status"))
        for each in events
        if each.get("type") == "tool_result"
    ]
    denied = [name for name, status in calls if status == "error" and (name, "success") not in calls]
    results = [each for each in last if each.get("type") == "result"]
    return Result(
        answer="".join(text(each, "content") for each in last if each.get("role") == "assistant"),
        error="".join(map(_reason, results)),
        denied=denied,
        is_write_denied=any(each.startswith(_WRITERS) for each in denied),
        input_tokens=total((table(each, "stats") for each in results), "input_tokens"),
        output_tokens=total((table(each, "stats") for each in results), "output_tokens"),
    )


def _reason(value: Json) -> str:
    return text(value, "error", "message") or ("it gave no reason" if value.get("error") else "")


GEMINI = Gemini()
