"""How to start Gemini CLI, configure it, and read its output."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from gitmemory.agent.clients.client import (
    BLANK_VARIABLES,
    MCP_SERVER_NAME,
    NO_REASON,
    UNKNOWN_TOOL,
    Client,
    ClientResult,
    HookEvents,
    Json,
    has_option,
)
from gitmemory.agent.clients.json_fields import get_object, get_string, sum_counts
from gitmemory.core.base.names import COMMAND_VARIABLE, RUN_VARIABLES
from gitmemory.core.text.patterns import regex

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
mcpName = "{MCP_SERVER_NAME}"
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

_WRITING_TOOL_PREFIXES = ("write_file", "replace", "run_shell_command", f"mcp_{MCP_SERVER_NAME}_")
_GIT_IDENTITY_VARIABLES = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL")
_REQUIRED_VARIABLES = (*RUN_VARIABLES, COMMAND_VARIABLE, *_GIT_IDENTITY_VARIABLES)
_UNESCAPED_AT_SIGN = regex(r"(?<!\\)@")  # the "@" in "me@example.com"


class Gemini(Client):
    name = "gemini"
    title = "Gemini CLI"
    package = "@google/gemini-cli"
    # --skip-trust lets it start, but only the variable makes it load the folder's hooks and MCP servers.
    command = (
        "GEMINI_CLI_TRUST_WORKSPACE=true gemini --output-format json --skip-trust --approval-mode auto_edit"
        f" --policy {_POLICY_FILE}"
    )
    runs_git_hooks = False  # its shell empties core.hooksPath

    instruction_file = "GEMINI.md"
    instruction_redirect = "@./{}"
    required_files: ClassVar[Mapping[str, str]] = {_POLICY_FILE: _POLICY}
    settings_globs = (".gemini/settings.json", ".gemini/*.toml", ".gemini/hooks/**", ".gemini/policies/**")
    hook_file = ".gemini/settings.json"
    server_file = ".gemini/settings.json"
    advice = "Gemini CLI turns git's hooks off. `gitmemory run` turns the hooks on again for the agent that it starts."

    events = HookEvents(edit="AfterTool", stop="AfterAgent")
    edit_tools = "write_file|replace"

    def get_json_flags(self, arguments: Sequence[str]) -> list[str]:
        if has_option(arguments, "-o", "--output-format", "-i", "--prompt-interactive"):
            return []
        return ["--output-format", "json"]

    def parse_result(self, objects: Sequence[Json], stderr: str) -> ClientResult | None:
        """Build a Result from a single summary object or, for `--output-format stream-json`, from a list of events."""
        if any(event.get("type") == "init" and "session_id" in event for event in objects):
            return _read_event_stream(objects)

        summaries = [json_object for json_object in objects if _is_summary(json_object)]
        return _read_summary(summaries[-1]) if summaries else None

    def escape_special_syntax(self, prompt: str) -> str:
        # Gemini CLI treats "@" as the start of a path even in the middle of a word.
        return _UNESCAPED_AT_SIGN.sub(r"\\@", prompt)

    def build_hook_settings(self) -> Json:
        # Unlike assignments in the command, `env` also works where the shell is PowerShell.
        return {"type": "command", "command": f"gitmemory hook {self.name}", "env": dict(BLANK_VARIABLES)}

    def add_run_settings(self, settings: Json) -> None:
        # On GitHub's runners, Gemini CLI hides every environment variable that is not on this list.
        security = settings.setdefault("security", {})
        redaction = security.setdefault("environmentVariableRedaction", {})
        allowed = redaction.setdefault("allowed", [])
        allowed.extend([name for name in _REQUIRED_VARIABLES if name not in allowed])

    def remove_run_settings(self, settings: Json) -> None:
        redaction = get_object(settings, "security", "environmentVariableRedaction")
        if "allowed" in redaction:
            redaction["allowed"] = [name for name in redaction["allowed"] if name not in _REQUIRED_VARIABLES]


def _is_summary(json_object: Json) -> bool:
    """Return whether this is the object that Gemini CLI prints at the end of a run, and not some other JSON."""
    if "response" not in json_object and "error" not in json_object:
        return False

    error = get_object(json_object, "error")
    stats = get_object(json_object, "stats")
    is_only_an_error = len(json_object) == 1 and "type" in error and "message" in error
    return "session_id" in json_object or is_only_an_error or "models" in stats or "tools" in stats


def _read_summary(summary: Json) -> ClientResult:
    # Gemini CLI does not report denials. A tool that failed and never succeeded is assumed to have been denied.
    tool_totals = get_object(summary, "stats", "tools")
    counts_by_tool = get_object(tool_totals, "byName")
    if not counts_by_tool and sum_counts([tool_totals], "totalFail"):
        denied = [UNKNOWN_TOOL]
        is_write_denied = True
    else:
        denied = [tool for tool, counts in counts_by_tool.items() if _has_always_failed(counts)]
        is_write_denied = _includes_writing_tool(denied)

    models = get_object(summary, "stats", "models").values()
    token_counts = [get_object(model, "tokens") for model in models]
    return ClientResult(
        answer=get_string(summary, "response"),
        error=_read_error_message(summary),
        denied=denied,
        is_write_denied=is_write_denied,
        input_tokens=sum_counts(token_counts, "prompt"),
        output_tokens=sum_counts(token_counts, "candidates", "thoughts"),
    )


def _has_always_failed(counts: object) -> bool:
    return bool(sum_counts([counts], "fail")) and not sum_counts([counts], "success")


def _read_event_stream(events: Sequence[Json]) -> ClientResult:
    # The answer arrives in pieces, after the last tool call.
    final_events: list[Json] = []
    for event in events:
        if event.get("type") == "tool_result":
            final_events.clear()
        else:
            final_events.append(event)

    answer_pieces = [get_string(event, "content") for event in final_events if event.get("role") == "assistant"]
    results = [event for event in final_events if event.get("type") == "result"]
    stats = [get_object(result, "stats") for result in results]
    denied = _find_denied_tools(events)
    return ClientResult(
        answer="".join(answer_pieces),
        error="".join(_read_error_message(result) for result in results),
        denied=denied,
        is_write_denied=_includes_writing_tool(denied),
        input_tokens=sum_counts(stats, "input_tokens"),
        output_tokens=sum_counts(stats, "output_tokens"),
    )


def _find_denied_tools(events: Sequence[Json]) -> list[str]:
    """Return the tool's name for each failed call, unless another call to the same tool succeeded."""
    tool_by_call_id = {
        get_string(event, "tool_id"): get_string(event, "tool_name")
        for event in events
        if event.get("type") == "tool_use"
    }
    failed = []
    succeeded = set()
    for event in events:
        if event.get("type") == "tool_result":
            tool = tool_by_call_id.get(get_string(event, "tool_id"), UNKNOWN_TOOL)
            status = get_string(event, "status")
            if status == "error":
                failed.append(tool)
            elif status == "success":
                succeeded.add(tool)
    return [tool for tool in failed if tool not in succeeded]


def _includes_writing_tool(tools: Sequence[str]) -> bool:
    return any(tool.startswith(_WRITING_TOOL_PREFIXES) for tool in tools)


def _read_error_message(json_object: Json) -> str:
    if not json_object.get("error"):
        return ""
    return get_string(json_object, "error", "message") or NO_REASON


GEMINI = Gemini()
