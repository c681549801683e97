"""Claude Code."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import ClassVar

from gitmemory.agent.clients.client import SERVER, Client, Json, Result, field, has_option, items, table, text, total

_WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "Bash", "PowerShell")
_WITHOUT_INSTRUCTIONS = ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_SIMPLE")
_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Claude(Client):
    name, title, package = "claude", "Claude Code", "@anthropic-ai/claude-code"
    # These are flags because a project's own list of permissions is ignored until someone trusts the folder.
    command = (
        "claude -p --output-format json --permission-mode acceptEdits"
        f" --allowedTools 'Bash(git *)' 'Bash(gitmemory *)' mcp__{SERVER}"
        " --disallowedTools 'Bash(git clean *)' 'Bash(git push *--no-verify*)'"
    )
    tells_cost = True
    # Its own memory lies in the user's home folder, where nothing checks or saves it.
    variables: ClassVar[Mapping[str, str]] = {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}

    instructions, pointer = "CLAUDE.md", "@{}"
    settings = (".claude/settings*.json", ".claude/hooks/**", ".mcp.json")
    hook_file, server_file = ".claude/settings.json", ".mcp.json"
    edit_tools = "Edit|Write|MultiEdit"

    def loads_instructions(self, arguments: Sequence[str]) -> bool:
        is_bare = has_option(arguments, "--bare", "--safe-mode", "--setting-sources", "--settings")
        return not is_bare and not any(map(os.environ.get, _WITHOUT_INSTRUCTIONS))

    def json_flags(self, arguments: Sequence[str]) -> list[str]:
        is_plain = has_option(arguments, "-p", "--print") and not has_option(arguments, "--output-format")
        return ["--output-format", "json"] if is_plain else []

    def read(self, values: Sequence[Json], errors: str) -> Result | None:
        """The result is one object. It comes last when the whole conversation is printed."""
        results = [
            value for value in values if value.get("type") == "result" and {"subtype", "is_error"} & value.keys()
        ]
        if not results:
            return None
        result, usage = results[-1], [table(results[-1], "usage")]
        answer, reasons = text(result, "result"), "\n".join(map(str, items(result, "errors")))
        is_error = result.get("is_error") is True or text(result, "subtype").startswith("error")
        denied = [text(each, "tool_name") or "a tool" for each in items(result, "permission_denials")]
        return Result(
            answer="" if is_error and not reasons else answer,
            error=(reasons or answer or text(result, "subtype") or "it gave no reason") if is_error else "",
            denied=denied,
            is_write_denied=any(each in _WRITERS or each.startswith(f"mcp__{SERVER}") for each in denied),
            cost=_dollars(field(result, "total_cost_usd")),
            input_tokens=total(usage, *_INPUTS),
            output_tokens=total(usage, "output_tokens"),
        )


def _dollars(value: object) -> Decimal | None:
    """It adds up floats, and so prints such sums as 0.024000000000000004."""
    if not isinstance(value, int | float) or isinstance(value, bool) or not 0 <= value < 10**9:
        return None
    return Decimal(f"{value:.6f}".rstrip("0"))


CLAUDE = Claude()
