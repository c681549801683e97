"""The tools on stdio: their schemas and hints, the check of their arguments, and their errors."""

from __future__ import annotations

import functools
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from gitmemory.api.memory import Memory
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import GitMemoryError, Refused, UsageError
from gitmemory.core.text.secrets.masking import redact
from gitmemory.integrations.mcp.pages import after_writing, as_error
from gitmemory.integrations.mcp.tools import Effect, tools

try:
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Context
    from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
    from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations
except ImportError:
    raise UsageError("the MCP server needs the mcp extra: in a clone of gitmemory, pip install '.[mcp]'") from None

_INSTRUCTIONS = (
    "Your memory between runs. Call memory_brief first. Write back before you stop, and commit with git. "
    "A long answer comes in pages; a field that its `partial` names has more on the other pages."
)
_FOR_THE_CLIENT = {"wait_for_previous"}  # Gemini CLI orders its calls by this, and passes it on to every tool


def serve(memory: Memory) -> None:
    memory.schedules()  # with no repository or a bad config, fail now and say why
    server = _StrictServer("gitmemory", version=version("gitmemory"), instructions=_INSTRUCTIONS)
    for tool, effect in tools(memory).items():
        hints = ToolAnnotations(
            read_only_hint=Effect.READS in effect,
            destructive_hint=Effect.REPLACES in effect,
            idempotent_hint=bool(effect & (Effect.READS | Effect.ONCE)),
            open_world_hint=False,
        )
        server.tool(annotations=hints, structured_output=False)(_answering(tool))
    server.run("stdio")


class _StrictServer(MCPServer):
    """The SDK drops an argument that it does not know, so that a misspelt `dry_run` would really compact."""

    async def list_tools(self) -> list[Tool]:
        return [
            tool.model_copy(update={"input_schema": _closed(tool.input_schema)}) for tool in await super().list_tools()
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        known = {tool.name: tool.input_schema["properties"] for tool in await super().list_tools()}
        try:
            if name not in known:
                raise ToolError(f'there is no tool "{name}"{did_you_mean(name, known)}')
            if unknown := sorted(arguments.keys() - known[name].keys() - _FOR_THE_CLIENT):
                mends = [f'{name} has no argument "{each}"{did_you_mean(each, known[name])}' for each in unknown]
                raise ToolError("\n".join(["Nothing was done.", *mends]))
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError:
            raise  # a bug, which the SDK logs, and tells the client of in one line
        except ToolError as error:
            raise ToolError(_sendable(as_error(redact(str(error))))) from None


def _closed(schema: dict[str, Any]) -> dict[str, Any]:
    properties = {name: _plain(each) for name, each in schema["properties"].items()}
    return schema | {"properties": properties, "additionalProperties": False}


def _plain(argument: dict[str, Any]) -> dict[str, Any]:
    """Only the first of its types, as some clients mangle a union or skip its tool. The others are still taken."""
    first: dict[str, Any] = argument.get("anyOf", [{}])[0]
    return first | {key: each for key, each in argument.items() if key != "anyOf" and each is not None}


def _answering(tool: Callable[..., object]) -> Callable[..., str]:
    """A reader gives its page as text. A refusal goes out as an error that carries the mend and the text."""

    @functools.wraps(tool)
    def call(**arguments: Any) -> str:
        try:
            result = tool(**arguments)
        except Refused as refusal:
            mends = [
                f"{finding.level}[{finding.rule}] {finding.message}\n  help: {finding.help}"
                for finding in refusal.findings
            ]
            raise ToolError("\n".join(["Not written.", *mends, f"Your text was: {refusal.text}"])) from None
        except (GitMemoryError, OSError) as error:
            raise ToolError(str(error)) from None
        return _sendable(result if isinstance(result, str) else after_writing(result))

    return call


def _sendable(text: str) -> str:
    """Half a surrogate pair, from a file's name or a YAML escape, would leave the client with no answer."""
    return text.encode(errors="replace").decode()
