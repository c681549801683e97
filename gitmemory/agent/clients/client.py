"""What every agent client has. Each module beside this one fills it in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, ClassVar, NamedTuple

from gitmemory.core.base.globs import fits

# For a client's settings, which can name neither an interpreter nor its options. Python ignores an empty variable.
BLANK_VARIABLES = {"PYTHONPATH": "", "PYTHONHOME": ""}

Json = dict[str, Any]
SERVER = "gitmemory"  # the name of our MCP server in a client's settings


class Result(NamedTuple):
    """What a client says of its own run. A figure that it did not give is None."""

    answer: str = ""
    error: str = ""  # why it gave up
    denied: Sequence[str] = ()  # the tools that it was not let use
    is_write_denied: bool = False
    cost: Decimal | None = None  # in USD
    input_tokens: int | None = None
    output_tokens: int | None = None


class HookEvents(NamedTuple):
    """A client's names for the moments at which our hooks run."""

    start: str = "SessionStart"
    edit: str = "PostToolUse"
    stop: str = "Stop"


class Client:
    name: ClassVar[str]  # of its program too
    title: ClassVar[str]
    package: ClassVar[str]  # on npm
    command: ClassVar[str]  # the least that lets it write and commit unattended
    tells_cost: ClassVar[bool] = False
    runs_git_hooks: ClassVar[bool] = True
    variables: ClassVar[Mapping[str, str]] = {}  # that it gets in a run

    instructions: ClassVar[str]  # the file that it reads by itself
    pointer: ClassVar[str]  # what that file says if the charter is another, with {} for that one
    own_files: ClassVar[Mapping[str, str]] = {}  # whole files that `command` needs
    settings: ClassVar[Sequence[str]]  # globs for all the files that say what it may do
    hook_file: ClassVar[str]
    server_file: ClassVar[str]
    servers_key: ClassVar[str] = "mcpServers"
    advice: ClassVar[str] = ""  # for the owner, once it is set up

    events: ClassVar[HookEvents] = HookEvents()
    edit_tools: ClassVar[str]  # a pattern
    session_chars: ClassVar[int] = 10_000  # that it takes from a hook
    counts_bytes: ClassVar[bool] = False  # towards that limit

    @property
    def how_to_install(self) -> str:
        return f"Install {self.title} with `npm install -g {self.package}`, and sign in."

    def is_setting(self, path: str) -> bool:
        """Its folder's own name counts too, since a link may be put in that place."""
        return any(fits(path.lower(), glob) or path.lower() == glob.partition("/")[0] for glob in self.settings)

    def loads_instructions(self, arguments: Sequence[str]) -> bool:
        """Whether it is sure to read `instructions` whole, with its imports."""
        return False

    def json_flags(self, arguments: Sequence[str]) -> list[str]:
        """What a command with these arguments lacks to print a JSON result."""
        raise NotImplementedError

    def read(self, values: Sequence[Json], errors: str) -> Result | None:
        """Its result, if these are its JSON values. `errors` is its standard error."""
        raise NotImplementedError

    def as_text(self, prompt: str) -> str:
        """Disarm whatever only this client would act on."""
        return prompt

    def hook(self) -> Json:
        """Return the settings for our hook, whose command a POSIX shell reads."""
        blanks = " ".join(f"{name}=" for name in BLANK_VARIABLES)
        return {"type": "command", "command": f"{blanks} gitmemory hook {self.name}"}

    def server(self) -> Json:
        """The settings for our MCP server. They give its name and not its path, since they are committed."""
        return {"command": "gitmemory", "args": ["mcp"], "env": dict(BLANK_VARIABLES)}

    def prepare(self, settings: Json) -> None:
        """Add to the settings in `hook_file` whatever else a run needs."""

    def unprepare(self, settings: Json) -> None:
        """Take that back."""

    def edited(self, tool_input: Json) -> list[str]:
        """The files that one of `edit_tools` was asked to change."""
        return [text(tool_input, "file_path")]


def has_option(arguments: Iterable[str], *names: str) -> bool:
    return any(argument.partition("=")[0] in names for argument in arguments)


def field(value: object, *path: str) -> object:
    """A client's JSON changes between its releases, so any part may be missing or of another type."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def text(value: object, *path: str) -> str:
    found = field(value, *path)
    return found if isinstance(found, str) else ""


def items(value: object, *path: str) -> list[Any]:
    found = field(value, *path)
    return found if isinstance(found, list) else []


def table(value: object, *path: str) -> Json:
    found = field(value, *path)
    return found if isinstance(found, dict) else {}


def total(tables: Iterable[object], *names: str) -> int | None:
    """The sum of these counts in these tables, or None if none is there."""
    found = (field(each, name) for each in tables for name in names)
    counts = [each for each in found if type(each) is int and 0 <= each < 10**15]
    return sum(counts) if counts else None
