"""Codex CLI."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from gitmemory.agent.clients.client import SERVER, Client, Json, Result, has_option, table, text, total
from gitmemory.core.base.names import RUN_VARIABLES

_EVENTS = ("thread.started", "turn.started", "turn.completed", "turn.failed", "item.started", "item.completed")
_SANDBOXED = re.compile(r"Read-only file system|Operation not permitted|Permission denied")
_PATCHED = re.compile(r"(?m)^\*\*\* (?:Add File|Update File|Move to): (.+)$")
_VARIABLES = json.dumps(RUN_VARIABLES, separators=(",", ":"))


class Codex(Client):
    name, title, package = "codex", "Codex CLI", "@openai/codex"
    # Its sandbox keeps git's folders read-only unless they are named, and a login shell would drop our PATH.
    # The server is given here too, because .codex/ is ignored until someone trusts the folder.
    command = f"""codex exec --json --sandbox workspace-write \\
  --add-dir "$(git rev-parse --absolute-git-dir)" \\
  --add-dir "$(git rev-parse --path-format=absolute --git-common-dir)" \\
  -c approval_policy=never -c allow_login_shell=false -c mcp_optional_startup_grace_ms=15000 \\
  -c 'mcp_servers.{SERVER}={{command="gitmemory",args=["mcp"],default_tools_approval_mode="approve"}}' \\
  -c 'mcp_servers.{SERVER}.env_vars={_VARIABLES}' -"""

    instructions, pointer = "AGENTS.md", "Your charter is {}. Read it first, and follow it."
    settings = (".codex/*.toml", ".codex/*.json", ".codex/hooks/**", ".codex/rules/**")
    hook_file, server_file, servers_key = ".codex/hooks.json", ".codex/config.toml", "mcp_servers"
    advice = "In a session of your own, Codex uses the hooks once you trust the folder and approve them in /hooks."
    edit_tools = "apply_patch"
    counts_bytes = True

    def json_flags(self, arguments: Sequence[str]) -> list[str]:
        is_plain = has_option(arguments, "exec", "e") and not has_option(arguments, "--json", "--experimental-json")
        return ["--json"] if is_plain else []

    def read(self, values: Sequence[Json], errors: str) -> Result | None:
        """One event to a line. An `error` that a completed turn follows was only a retry."""
        if not any(value.get("type") in _EVENTS for value in values):
            return None
        done = [table(value, "item") for value in values if value.get("type") == "item.completed"]
        answers = [text(each, "text") for each in done if each.get("type") == "agent_message"]
        endings = [value for value in values if value.get("type") in ("turn.completed", "turn.failed", "error")]
        usage = [table(each, "usage") for each in endings]
        denied = [*filter(None, map(_denial, done)), *["apply_patch"] * ("patch rejected" in errors)]
        return Result(
            answer="".join(answers[-1:]),
            error=_reason(endings[-1]) if endings and endings[-1]["type"] != "turn.completed" else "",
            denied=denied,
            is_write_denied=bool(denied),
            input_tokens=total(usage, "input_tokens"),
            output_tokens=total(usage, "output_tokens"),
        )

    def as_text(self, prompt: str) -> str:
        """`$name` attaches the skill of that name, even after a backslash."""
        return re.sub(r"\$(?=[A-Za-z_])", r"$\\", prompt)

    def hook(self) -> Json:
        """Return the settings for our hook. On Windows its shell is not a POSIX one."""
        return super().hook() | {"commandWindows": f"gitmemory hook {self.name}"}

    def server(self) -> Json:
        """It gives a server only the variables that are named."""
        return super().server() | {"env_vars": list(RUN_VARIABLES)}

    def edited(self, tool_input: Json) -> list[str]:
        return [path.strip() for path in _PATCHED.findall(text(tool_input, "command"))]


def _denial(item: Json) -> str:
    """It has no word for a denial. A command that merely exits with an error is none."""
    kind, status = text(item, "type"), text(item, "status")
    if status not in ("declined", "failed"):
        return ""
    if kind == "mcp_tool_call":
        is_stopped = status == "declined" or re.search("approv|cancel|reject", text(item, "error", "message"))
        return text(item, "tool") or kind if is_stopped else ""
    if kind == "command_execution":
        if status == "declined" or _SANDBOXED.search(text(item, "aggregated_output")):
            return "the shell"
        return ""
    return "apply_patch" if kind == "file_change" else ""


def _reason(event: Json) -> str:
    """The API's own JSON often stands in for a message."""
    message = text(event, "error", "message") or text(event, "message")
    with suppress(ValueError, RecursionError):
        message = text(json.loads(message), "error", "message") or message
    return message or "it gave no reason"


CODEX = Codex()
