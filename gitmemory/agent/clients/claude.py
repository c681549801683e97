"""How to start Claude Code, configure it, and read its output."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import ClassVar

from gitmemory.agent.clients.client import (
    MCP_SERVER_NAME,
    NO_REASON,
    UNKNOWN_TOOL,
    Client,
    ClientResult,
    Json,
    has_option,
)
from gitmemory.agent.clients.json_fields import get_field, get_list, get_object, get_string, sum_counts

_WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "Bash", "PowerShell")
_OPTIONS_THAT_MAY_SKIP_INSTRUCTIONS = ("--bare", "--safe-mode", "--setting-sources", "--settings")
_VARIABLES_THAT_SKIP_INSTRUCTIONS = ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_SIMPLE")
_INPUT_TOKEN_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_MAX_DOLLARS = 10**9  # anything larger cannot be a real cost


class Claude(Client):
    name = "claude"
    title = "Claude Code"
    package = "@anthropic-ai/claude-code"
    # Permissions are given as flags, because those in a project's settings are ignored until the folder is trusted.
    command = (
        "claude -p --output-format json --permission-mode acceptEdits"
        f" --allowedTools 'Bash(git *)' 'Bash(gitmemory *)' mcp__{MCP_SERVER_NAME}"
        " --disallowedTools 'Bash(git clean *)' 'Bash(git push *--no-verify*)'"
    )
    reports_cost = True
    # Claude Code's auto memory is in the user's home folder, where nothing would check or commit it.
    variables: ClassVar[Mapping[str, str]] = {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}

    instruction_file = "CLAUDE.md"
    instruction_redirect = "@{}"
    settings_globs = (".claude/settings*.json", ".claude/hooks/**", ".mcp.json")
    hook_file = ".claude/settings.json"
    server_file = ".mcp.json"

    edit_tools = "Edit|Write|MultiEdit"

    def loads_instructions(self, arguments: Sequence[str]) -> bool:
        if has_option(arguments, *_OPTIONS_THAT_MAY_SKIP_INSTRUCTIONS):
            return False
        return not any(os.environ.get(name) for name in _VARIABLES_THAT_SKIP_INSTRUCTIONS)

    def get_json_flags(self, arguments: Sequence[str]) -> list[str]:
        if has_option(arguments, "-p", "--print") and not has_option(arguments, "--output-format"):
            return ["--output-format", "json"]
        return []

    def parse_result(self, objects: Sequence[Json], stderr: str) -> ClientResult | None:
        results = [json_object for json_object in objects if _is_result(json_object)]
        if not results:
            return None
        result = results[-1]  # when the whole conversation is printed, the result comes last

        answer, error = _read_answer_and_error(result)
        denied = [get_string(denial, "tool_name") or UNKNOWN_TOOL for denial in get_list(result, "permission_denials")]
        usage = get_object(result, "usage")
        return ClientResult(
            answer=answer,
            error=error,
            denied=denied,
            is_write_denied=any(
                tool in _WRITING_TOOLS or tool.startswith(f"mcp__{MCP_SERVER_NAME}") for tool in denied
            ),
            cost=_parse_dollars(get_field(result, "total_cost_usd")),
            input_tokens=sum_counts([usage], *_INPUT_TOKEN_KEYS),
            output_tokens=sum_counts([usage], "output_tokens"),
        )


def _is_result(json_object: Json) -> bool:
    return json_object.get("type") == "result" and ("subtype" in json_object or "is_error" in json_object)


def _read_answer_and_error(result: Json) -> tuple[str, str]:
    text = get_string(result, "result")
    subtype = get_string(result, "subtype")
    has_failed = result.get("is_error") is True or subtype.startswith("error")
    if not has_failed:
        return text, ""

    listed_errors = "\n".join(str(error) for error in get_list(result, "errors"))
    if listed_errors:
        return text, listed_errors
    return "", text or subtype or NO_REASON  # with no list of errors, the text is the error message


def _parse_dollars(value: object) -> Decimal | None:
    if not isinstance(value, int | float) or isinstance(value, bool) or not 0 <= value < _MAX_DOLLARS:
        return None
    # Round it, because Claude Code adds up floats and prints sums such as 0.024000000000000004.
    return Decimal(f"{value:.6f}".rstrip("0"))


CLAUDE = Claude()
