"""Serve gitmemory's tools over MCP on standard input and output, with strict arguments and helpful errors."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping
from importlib.metadata import version
from typing import Any

from gitmemory.api.memory import Memory
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import GitMemoryError, Refused, UsageError
from gitmemory.core.text.secrets.masking import redact
from gitmemory.integrations.mcp.pages import format_write_result, truncate_error
from gitmemory.integrations.mcp.tools import Effect, create_tools

try:
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Context
    from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
    from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations
except ImportError:
    raise UsageError("the MCP server needs the mcp extra: in a clone of gitmemory, pip install '.[mcp]'") from None

_INSTRUCTIONS = (
    "This is your memory between runs. Call memory_brief first. Before you stop, record what you learned and commit "
    "it with git. A long result comes in pages; the fields listed in its `partial` continue on other pages."
)
_IGNORED_ARGUMENTS = {"wait_for_previous"}  # Gemini CLI uses this to order its calls, and passes it to every tool


def serve(memory: Memory) -> None:
    """Run the server until the client disconnects."""
    memory.schedules()  # any cheap call will do: without a repository or a valid config, fail now and say why

    server = _StrictServer("gitmemory", version=version("gitmemory"), instructions=_INSTRUCTIONS)
    for tool, effect in create_tools(memory).items():
        annotations = ToolAnnotations(
            read_only_hint=Effect.READS in effect,
            destructive_hint=Effect.REPLACES in effect,
            idempotent_hint=Effect.READS in effect or Effect.IDEMPOTENT in effect,
            open_world_hint=False,
        )
        register = server.tool(annotations=annotations, structured_output=False)
        register(_wrap_tool(tool))
    server.run("stdio")


class _StrictServer(MCPServer):
    """A server that rejects unknown arguments.

    The SDK silently drops them. So without this, a misspelled `dry_run` would really compact the memory.
    """

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [tool.model_copy(update={"input_schema": _make_strict_schema(tool.input_schema)}) for tool in tools]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        parameters_by_tool = {tool.name: tool.input_schema["properties"] for tool in await super().list_tools()}
        try:
            _validate_call(name, arguments, parameters_by_tool)
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError:
            raise  # this is a bug; the SDK logs it, and sends the client a one-line error
        except ToolError as error:
            message = truncate_error(redact(str(error)))
            raise ToolError(_replace_lone_surrogates(message)) from None


def _validate_call(name: str, arguments: dict[str, Any], parameters_by_tool: Mapping[str, Collection[str]]) -> None:
    if name not in parameters_by_tool:
        raise ToolError(f'there is no tool "{name}"{did_you_mean(name, parameters_by_tool)}')

    parameters = parameters_by_tool[name]
    unknown_arguments = arguments.keys() - set(parameters) - _IGNORED_ARGUMENTS
    if unknown_arguments:
        lines = ["Nothing was done."]
        for argument in sorted(unknown_arguments):
            lines.append(f'{name} has no argument "{argument}"{did_you_mean(argument, parameters)}')
        raise ToolError("\n".join(lines))


def _make_strict_schema(schema: dict[str, Any]) -> dict[str, Any]:
    properties = {name: _remove_union(parameter) for name, parameter in schema["properties"].items()}
    return schema | {"properties": properties, "additionalProperties": False}


def _remove_union(parameter: dict[str, Any]) -> dict[str, Any]:
    """Return a parameter's schema with only the first of its types. The tool still accepts the other types.

    Some clients mangle a union of types, or skip any tool that has one.
    """
    first_type: dict[str, Any] = parameter.get("anyOf", [{}])[0]
    other_keywords = {key: value for key, value in parameter.items() if key != "anyOf" and value is not None}
    return first_type | other_keywords


def _wrap_tool(tool: Callable[..., object]) -> Callable[..., str]:
    """Wrap a tool so that it returns text, and reports gitmemory's errors as MCP errors."""

    @functools.wraps(tool)
    def wrapper(**arguments: Any) -> str:
        try:
            result = tool(**arguments)
        except Refused as refusal:
            raise ToolError(_describe_refusal(refusal)) from None
        except (GitMemoryError, OSError) as error:
            raise ToolError(str(error)) from None

        # A tool that reads has already formatted its page. A tool that writes returns an object.
        text = result if isinstance(result, str) else format_write_result(result)
        return _replace_lone_surrogates(text)

    return wrapper


def _describe_refusal(refusal: Refused) -> str:
    """Say why a write was refused and how to fix it. Include the text, so that the model can correct and resend it."""
    lines = ["Not written."]
    for finding in refusal.findings:
        lines.append(f"{finding.level}[{finding.rule}] {finding.message}")
        lines.append(f"  help: {finding.help}")
    lines.append(f"Your text was: {refusal.text}")
    return "\n".join(lines)


def _replace_lone_surrogates(text: str) -> str:
    """Make text valid UTF-8. A lone surrogate, from a file name or a YAML escape, would stop the reply being sent."""
    return text.encode(errors="replace").decode()
