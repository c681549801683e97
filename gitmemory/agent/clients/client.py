"""The base class for agent clients, the programs that run an AI agent. Each supported client has a subclass."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, ClassVar, NamedTuple

from gitmemory.agent.clients.json_fields import get_string
from gitmemory.core.base.globs import matches_glob

Json = dict[str, Any]

MCP_SERVER_NAME = "gitmemory"  # the name of our MCP server in a client's settings
NO_REASON = "it gave no reason"
UNKNOWN_TOOL = "a tool"

# A client's settings cannot name a Python interpreter or its options, so they isolate Python by emptying these
# variables. Python ignores an empty variable.
BLANK_VARIABLES = {"PYTHONPATH": "", "PYTHONHOME": ""}


class ClientResult(NamedTuple):
    """A client's report on its own run. A number that it did not report is None."""

    answer: str = ""
    error: str = ""  # why it gave up
    denied: Sequence[str] = ()  # the tools that it was not allowed to use
    is_write_denied: bool = False  # one of those tools could have changed a file
    cost: Decimal | None = None  # in USD
    input_tokens: int | None = None
    output_tokens: int | None = None


class HookEvents(NamedTuple):
    """A client's names for the events on which it runs our hooks."""

    start: str = "SessionStart"
    edit: str = "PostToolUse"
    stop: str = "Stop"


class Client:
    """Describes how to start one client, how to configure it, and how to read its output."""

    # Starting it
    name: ClassVar[str]  # also the name of its program
    title: ClassVar[str]  # its name in messages
    package: ClassVar[str]  # its npm package
    command: ClassVar[str]  # starts it with the fewest permissions that let it write and commit unattended
    reports_cost: ClassVar[bool] = False  # its result includes the cost in dollars
    runs_git_hooks: ClassVar[bool] = True  # git's hooks work in its shell
    variables: ClassVar[Mapping[str, str]] = {}  # environment variables that a run sets for it

    # Its files
    instruction_file: ClassVar[str]  # the instruction file that it loads automatically
    instruction_redirect: ClassVar[
        str
    ]  # text for that file which refers to another instruction file, with {} for its path
    required_files: ClassVar[Mapping[str, str]] = {}  # the content of each file that `command` needs, by path
    settings_globs: ClassVar[Sequence[str]]  # globs for all the files that control what it is allowed to do
    hook_file: ClassVar[str]  # the settings file that lists its hooks
    server_file: ClassVar[str]  # the settings file that lists its MCP servers
    servers_key: ClassVar[str] = "mcpServers"  # the key of that list
    advice: ClassVar[str] = ""  # printed for the owner once the client is set up

    # Its hooks
    events: ClassVar[HookEvents] = HookEvents()
    edit_tools: ClassVar[str]  # a regular expression for the names of its tools that edit files
    max_hook_output: ClassVar[int] = 10_000  # the most text that it accepts from a hook, in characters
    measures_output_in_bytes: ClassVar[bool] = False  # that limit is in bytes instead

    @property
    def how_to_install(self) -> str:
        return f"Install {self.title} with `npm install -g {self.package}`, and sign in."

    def is_settings_file(self, path: str) -> bool:
        """Return whether a path is one of the client's settings files.

        The settings folder itself counts too, because it could be replaced by a symbolic link.
        """
        path = path.lower()
        for glob in self.settings_globs:
            top_folder, _, _ = glob.partition("/")
            if matches_glob(path, glob) or path == top_folder:
                return True
        return False

    def loads_instructions(self, arguments: Sequence[str]) -> bool:
        """Return whether, with these arguments, the client is sure to load its whole instruction file and imports."""
        return False

    def get_json_flags(self, arguments: Sequence[str]) -> list[str]:
        """Return the flags to add to these arguments so that the client prints its result as JSON."""
        raise NotImplementedError

    def parse_result(self, objects: Sequence[Json], stderr: str) -> ClientResult | None:
        """Build a Result from the JSON objects that a run printed. Return None if they are not from this client."""
        raise NotImplementedError

    def escape_special_syntax(self, prompt: str) -> str:
        """Escape any syntax in a prompt that is special to this client alone."""
        return prompt

    def build_hook_settings(self) -> Json:
        """Return the settings that register our hook. The command is written for a POSIX shell."""
        assignments = " ".join(f"{name}=" for name in BLANK_VARIABLES)
        return {"type": "command", "command": f"{assignments} gitmemory hook {self.name}"}

    def build_server_settings(self) -> Json:
        """Return the settings that register our MCP server. They are committed, so they contain no absolute path."""
        return {"command": "gitmemory", "args": ["mcp"], "env": dict(BLANK_VARIABLES)}

    def add_run_settings(self, settings: Json) -> None:
        """Add anything else that a run needs to the settings from `hook_file`."""

    def remove_run_settings(self, settings: Json) -> None:
        """Remove the extra settings that a run needs, when gitmemory is uninstalled."""

    def get_edited_paths(self, tool_input: Json) -> list[str]:
        """Return the paths that a call to one of the `edit_tools` was asked to change."""
        return [get_string(tool_input, "file_path")]


def has_option(arguments: Iterable[str], *names: str) -> bool:
    """Return whether any of these options is present, either as `--name` or as `--name=value`."""
    return any(argument.partition("=")[0] in names for argument in arguments)
