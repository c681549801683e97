"""How to start Codex CLI, configure it, and read its output."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from gitmemory.agent.clients.client import MCP_SERVER_NAME, NO_REASON, Client, ClientResult, Json, has_option
from gitmemory.agent.clients.json_fields import get_object, get_string, sum_counts
from gitmemory.core.base.names import RUN_VARIABLES
from gitmemory.core.text.patterns import regex

_EVENT_TYPES = ("thread.started", "turn.started", "turn.completed", "turn.failed", "item.started", "item.completed")
_TURN_END_TYPES = ("turn.completed", "turn.failed", "error")
_RUN_VARIABLES_AS_JSON = json.dumps(RUN_VARIABLES, separators=(",", ":"))

_SANDBOX_ERROR = re.compile(r"Read-only file system|Operation not permitted|Permission denied")
_APPROVAL_ERROR = regex("approv|cancel|reject")  # "user cancelled MCP tool call"
_PATCHED_PATH = re.compile(r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.+)$")  # "*** Update File: MEMORY.md"
_SKILL_SIGIL = regex(r"\$(?=[A-Za-z_])")  # the "$" in "$deploy"


class Codex(Client):
    name = "codex"
    title = "Codex CLI"
    package = "@openai/codex"
    # The sandbox keeps git's folders read-only unless they are named, and a login shell would drop our PATH.
    # The MCP server is configured here too, because .codex/ is ignored until the folder is trusted.
    command = f"""codex exec --json --sandbox workspace-write \\
  --add-dir "$(git rev-parse --absolute-git-dir)" \\
  --add-dir "$(git rev-parse --path-format=absolute --git-common-dir)" \\
  -c approval_policy=never -c allow_login_shell=false -c mcp_optional_startup_grace_ms=15000 \\
  -c 'mcp_servers.{MCP_SERVER_NAME}={{command="gitmemory",args=["mcp"],default_tools_approval_mode="approve"}}' \\
  -c 'mcp_servers.{MCP_SERVER_NAME}.env_vars={_RUN_VARIABLES_AS_JSON}' -"""

    instruction_file = "AGENTS.md"
    instruction_redirect = "Your charter is {}. Read it first, and follow it."
    settings_globs = (".codex/*.toml", ".codex/*.json", ".codex/hooks/**", ".codex/rules/**")
    hook_file = ".codex/hooks.json"
    server_file = ".codex/config.toml"
    servers_key = "mcp_servers"
    advice = "In an interactive session, Codex uses the hooks once you trust the folder and approve them in /hooks."

    edit_tools = "apply_patch"
    measures_output_in_bytes = True

    def get_json_flags(self, arguments: Sequence[str]) -> list[str]:
        if has_option(arguments, "exec", "e") and not has_option(arguments, "--json", "--experimental-json"):
            return ["--json"]
        return []

    def parse_result(self, objects: Sequence[Json], stderr: str) -> ClientResult | None:
        """Build a Result from Codex's stream of events."""
        if not any(event.get("type") in _EVENT_TYPES for event in objects):
            return None

        items = [get_object(event, "item") for event in objects if event.get("type") == "item.completed"]
        messages = [get_string(item, "text") for item in items if item.get("type") == "agent_message"]

        denied = []
        for item in items:
            if tool := _find_denied_tool(item):
                denied.append(tool)
        if "patch rejected" in stderr:
            denied.append("apply_patch")

        # Only the last of these decides the outcome. An error that is followed by a completed turn was retried.
        turn_ends = [event for event in objects if event.get("type") in _TURN_END_TYPES]
        has_failed = turn_ends and turn_ends[-1]["type"] != "turn.completed"
        usages = [get_object(event, "usage") for event in turn_ends]
        return ClientResult(
            answer=messages[-1] if messages else "",
            error=_read_error_message(turn_ends[-1]) if has_failed else "",
            denied=denied,
            is_write_denied=bool(denied),
            input_tokens=sum_counts(usages, "input_tokens"),
            output_tokens=sum_counts(usages, "output_tokens"),
        )

    def escape_special_syntax(self, prompt: str) -> str:
        # `$name` attaches the skill with that name even after a backslash, so the backslash goes after the `$`.
        return _SKILL_SIGIL.sub(r"$\\", prompt)

    def build_hook_settings(self) -> Json:
        # On Windows, Codex does not use a POSIX shell, so it needs a command without variable assignments.
        return super().build_hook_settings() | {"commandWindows": f"gitmemory hook {self.name}"}

    def build_server_settings(self) -> Json:
        # Codex passes a server only the environment variables that are listed.
        return super().build_server_settings() | {"env_vars": list(RUN_VARIABLES)}

    def get_edited_paths(self, tool_input: Json) -> list[str]:
        patch = get_string(tool_input, "command")
        return [path.strip() for path in _PATCHED_PATH.findall(patch)]


def _find_denied_tool(item: Json) -> str:
    """Return the name of the tool if this item is a tool call that was denied, and otherwise "".

    Codex has no single status for a denial, so its error messages are needed to tell one from an ordinary failure.
    """
    status = get_string(item, "status")
    if status not in ("declined", "failed"):
        return ""

    item_type = get_string(item, "type")
    if item_type == "mcp_tool_call":
        if status == "declined" or _APPROVAL_ERROR.search(get_string(item, "error", "message")):
            return get_string(item, "tool") or item_type
    elif item_type == "command_execution":
        if status == "declined" or _SANDBOX_ERROR.search(get_string(item, "aggregated_output")):
            return "the shell"
    elif item_type == "file_change":
        return "apply_patch"
    return ""


def _read_error_message(event: Json) -> str:
    message = get_string(event, "error", "message") or get_string(event, "message")
    # The message is often the API's own JSON response, with the real message inside it.
    with suppress(ValueError, RecursionError):
        message = get_string(json.loads(message), "error", "message") or message
    return message or NO_REASON


CODEX = Codex()
