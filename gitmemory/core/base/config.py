"""The settings in `.gitmemory.toml`, their defaults, and the parser that validates them.

A role is what a file is for: charter, directives, ledger, todo, memory or notes. docs/reference.md lists the settings.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from gitmemory.core.base.errors import ConfigError, NewerFormatError
from gitmemory.core.base.globs import is_glob, prefix_with_folder
from gitmemory.core.base.model import Level
from gitmemory.core.base.names import CONFIG_PATH, STANDARD_PATHS
from gitmemory.core.base.root import TOP_ROOT, Root
from gitmemory.core.text.durations import parse_seconds
from gitmemory.core.text.patterns import regex

if TYPE_CHECKING:
    from decimal import Decimal

LATEST_FORMAT = 2  # the newest config format that this release can read
NO_CONFIG = 0  # the value of `Config.format` when the repository has no config file
DEFAULT_FILES = {role: paths[0] for role, paths in STANDARD_PATHS.items()}

# Each of the other roles has a single order of entries or a single balance, so it must be one file.
_MULTI_FILE_ROLES = ("charter", "memory")
_DEFAULT_COMMAND_TIMEOUT_SECONDS = 60.0
_MAX_EXCHANGE_RATE = 1e15

# Matches "ssh-ed25519 AAAAC3Nz me@laptop". The group is the key without its comment.
_SSH_PUBLIC_KEY = regex(r"((?:sk-)?(?:ssh|ecdsa)-[\w@.-]+ [A-Za-z0-9+/=]+)(?: .*)?")
# Matches the start of "~/notes.md" and "C:\notes.md".
_HOME_OR_DRIVE = regex(r"~|\w:")
# Matches "unit-tests", as in [checks.unit-tests].
_COMMAND_NAME = regex(r"[\w.-]+")

T = TypeVar("T")

# A parser takes a setting's dotted key and its TOML value. It returns the parsed value, or raises ConfigError.
_Parser = Callable[[str, Any], T]


class Cap(NamedTuple):
    """The maximum size of a file. None means no limit."""

    lines: int | None
    bytes: int | None


DEFAULT_CAPS: Mapping[str, Cap] = {"memory": Cap(lines=200, bytes=25_000)}


class RolePaths(NamedTuple):
    """The files of one role, as exact paths and as globs. If both are empty, the role is turned off."""

    named: tuple[str, ...] = ()
    globs: tuple[str, ...] = ()


class Command(NamedTuple):
    """A shell command from the config."""

    command: str
    timeout: float  # in seconds


class RunSettings(NamedTuple):
    """The [run] table."""

    command: str = ""
    timeout: float = 1800.0
    overlap: str = "lock"
    remote: str = "origin"
    keep_records: int = 50
    transcript: bool = False
    conversation_idle: float = 1800.0
    conversation_chars: int = 20_000
    notify: str = ""
    pause_after: int = 0


class BudgetSettings(NamedTuple):
    """The [budget] table."""

    limit: Decimal
    currency: str
    per: str  # "day", "week", "month" or "total"
    rates: Mapping[str, Decimal]  # the value of one unit of each other currency, in `currency`


@dataclass(frozen=True)
class Config:
    """All the settings of one memory. Apart from `default_files` and `root`, each field is a key of the config file."""

    format: int = 1
    strict: bool = True
    files: Mapping[str, RolePaths] = field(default_factory=dict)  # only the roles that are set under [files]
    default_files: Mapping[str, str] = field(
        default_factory=lambda: DEFAULT_FILES
    )  # the file of a role that is not set
    caps: Mapping[str, Cap] = field(default_factory=lambda: DEFAULT_CAPS)
    adopted: tuple[str, ...] = ()  # the files that already had uncommitted entries when `init` ran
    entry_chars: int = 600
    brief_chars: int = 10_000  # the most that Claude Code accepts from a hook
    banned: tuple[str, ...] = ()
    stale_days: int = 30
    owner_keys: tuple[str, ...] = ()
    model: str = "Xenova/all-MiniLM-L6-v2"
    rules: Mapping[str, Level] = field(default_factory=dict)
    checks: Mapping[str, Command] = field(default_factory=dict)
    deliveries: Mapping[str, Command] = field(default_factory=dict)
    summarizer: Command | None = None
    run: RunSettings = field(default_factory=RunSettings)
    budget: BudgetSettings | None = None
    root: Root = TOP_ROOT

    def with_root(self, root: Root) -> Config:
        """Return this config for a memory in the folder `root`, with that folder added in front of every path."""
        if root == TOP_ROOT:
            return self

        files = {}
        for role, paths in self.files.items():
            named = tuple(root.path(path) for path in paths.named)
            globs = tuple(prefix_with_folder(root.folder, glob) for glob in paths.globs)
            files[role] = RolePaths(named, globs)

        defaults = {role: root.path(path) for role, path in self.default_files.items()}
        adopted = tuple(root.path(path) for path in self.adopted)
        return replace(self, root=root, files=files, default_files=defaults, adopted=adopted)


def parse_config(data: bytes, rule_names: Iterable[str]) -> Config:
    """Parse the content of a config file. Raise ConfigError, with a one-line message, if anything is invalid."""
    import tomllib  # imported late, since a repository that is only looked at has no config

    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ConfigError(f"{CONFIG_PATH} is not UTF-8; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{CONFIG_PATH} is not valid TOML: {error}") from None

    # Check the format first, so that the new keys of a newer format are not reported as typos.
    _parse_format("format", table.get("format", LATEST_FORMAT))

    parse_level = _one_of("error", "warning", "off")
    parsers: dict[str, _Parser[Any]] = {
        "format": _parse_format,
        "strict": _parse_bool,
        "adopted": _list_of(_parse_path),
        "entry_chars": _parse_positive_int,
        "brief_chars": _parse_positive_int,
        "stale_days": _parse_positive_int,
        "banned": _list_of(_parse_regex),
        "owner_keys": _list_of(_parse_public_key),
        "model": _parse_text,
        "files": _parse_files,
        "caps": _parse_caps,
        "rules": _table_of(dict.fromkeys(rule_names, parse_level)),
        "checks": _parse_named_commands,
        "deliveries": _parse_named_commands,
        "summarizer": _parse_command,
        "run": _parse_run_settings,
        "budget": _parse_budget,
    }
    config = Config(**_parse_table("", table, parsers))

    if config.run.notify and config.run.notify not in config.deliveries:
        suggestion = did_you_mean(config.run.notify, config.deliveries)
        raise _must_be("run.notify", f"the name of a delivery, the NAME in a [deliveries.NAME] table{suggestion}")
    return config


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return the end of an error message about an unknown name: the closest known name, or else all of them."""
    from difflib import get_close_matches

    known_names = list(known)
    closest = get_close_matches(word.lower(), known_names, n=1)
    if closest:
        return f'; did you mean "{closest[0]}"?'
    return f"; known: {', '.join(known_names) or 'none'}"


def _must_be(key: str, expected: str) -> ConfigError:
    return ConfigError(f"{CONFIG_PATH}: {key} must be {expected}")


# Tables, lists and choices


def _parse_table(key: str, value: Any, parsers: Mapping[str, _Parser[Any]]) -> dict[str, Any]:
    """Parse a table, using the parser for each of its keys. A key without a parser is an error."""
    if not isinstance(value, dict):
        raise _must_be(key, f"a table with any of these keys: {', '.join(parsers)}")

    prefix = f"{key}." if key else ""
    unknown_names = value.keys() - parsers.keys()
    if unknown_names:
        name = min(unknown_names)
        raise ConfigError(f'{CONFIG_PATH}: unknown key "{prefix}{name}"{did_you_mean(name, parsers)}')

    parsed = {}
    for name, item in value.items():
        parse = parsers[name]
        parsed[name] = parse(prefix + name, item)
    return parsed


def _parse_list(key: str, value: Any, parse_item: _Parser[T]) -> tuple[T, ...]:
    if not isinstance(value, list):
        raise _must_be(key, "a list")
    return tuple(parse_item(key, item) for item in value)


def _table_of(parsers: Mapping[str, _Parser[Any]]) -> _Parser[dict[str, Any]]:
    return lambda key, value: _parse_table(key, value, parsers)


def _list_of(parse_item: _Parser[T]) -> _Parser[tuple[T, ...]]:
    return lambda key, value: _parse_list(key, value, parse_item)


def _one_of(*choices: str) -> _Parser[str]:
    def parse_choice(key: str, value: Any) -> str:
        if value not in choices:
            quoted_choices = ", ".join(f'"{choice}"' for choice in choices)
            raise _must_be(key, f"one of {quoted_choices}")
        return str(value)

    return parse_choice


# Single values


def _parse_format(key: str, value: Any) -> int:
    version = _parse_positive_int(key, value)
    if version > LATEST_FORMAT:
        raise NewerFormatError(
            f"{CONFIG_PATH} has format {version}, but this gitmemory only reads up to {LATEST_FORMAT}; "
            "upgrade gitmemory"
        )
    return version


def _parse_positive_int(key: str, value: Any) -> int:
    if type(value) is not int or value < 1:  # isinstance would accept a bool
        raise _must_be(key, "a whole number above 0")
    return value


def _parse_bool(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise _must_be(key, "true or false")
    return value


def _parse_text(key: str, value: Any) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise _must_be(key, "text in quotes")
    return value


def _parse_duration(key: str, value: Any) -> float:
    try:
        return parse_seconds(value)
    except ValueError:
        raise _must_be(key, 'a number of seconds, or text such as "15m"') from None


def _parse_regex(key: str, value: Any) -> str:
    pattern = _parse_text(key, value)
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise _must_be(key, f'regular expressions, but "{pattern}" is not a valid one ({error})') from None
    return pattern


def _parse_public_key(key: str, value: Any) -> str:
    match = _SSH_PUBLIC_KEY.fullmatch(_parse_text(key, value).strip())
    if not match:
        raise _must_be(key, 'SSH public keys such as "ssh-ed25519 AAAA…"')
    return match[1]


# [files] and [caps]


def _parse_path(key: str, value: Any) -> str:
    """Parse a path inside the repository. Return "" for `false` or an empty string, which turn a file off."""
    if value is False or value == "":
        return ""

    text = _parse_text(key, value)
    path = PurePosixPath(text.replace("\\", "/"))
    has_forbidden_part = any(part.lower() in ("..", ".git") for part in path.parts)
    is_outside = path.is_absolute() or has_forbidden_part or _HOME_OR_DRIVE.match(text)
    if is_outside or not path.parts or not text.isprintable():
        raise _must_be(key, f"a path inside the repository, or false for no file, but it is {text!r}")
    return str(path)


def _parse_path_or_paths(key: str, value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [path for path in _parse_list(key, items, _parse_path) if path]


def _parse_role_paths(key: str, value: Any) -> RolePaths:
    """Parse the files of a role. A single string is always an exact path. In a list, an item with `*` is a glob."""
    paths = list(dict.fromkeys(_parse_path_or_paths(key, value)))
    globs = []
    if isinstance(value, list):
        globs = [path for path in paths if "*" in path]

    role = key.removeprefix("files.")
    if (globs or len(paths) > 1) and role not in _MULTI_FILE_ROLES:
        multi_file_keys = " and ".join(f"files.{name}" for name in _MULTI_FILE_ROLES)
        raise _must_be(key, f"one path; only {multi_file_keys} can have several paths or a pattern")

    named = [path for path in paths if path not in globs]
    return RolePaths(tuple(named), tuple(globs))


def _parse_note_paths(key: str, value: Any) -> RolePaths:
    """Parse the notes' paths into globs. A folder means all the Markdown files under it."""
    globs = []
    for path in _parse_path_or_paths(key, value):
        is_folder = not is_glob(path) and not PurePosixPath(path).suffix
        globs.append(f"{path}/**/*.md" if is_folder else path)
    return RolePaths(globs=tuple(globs))


def _parse_files(key: str, value: Any) -> dict[str, RolePaths]:
    parsers = {**dict.fromkeys(DEFAULT_FILES, _parse_role_paths), "notes": _parse_note_paths}
    files: dict[str, RolePaths] = _parse_table(key, value, parsers)

    used_paths = [CONFIG_PATH]
    for role, default_path in DEFAULT_FILES.items():
        used_paths += files[role].named if role in files else [default_path]
    if len({path.lower() for path in used_paths}) < len(used_paths):
        raise _must_be(
            key,
            "a different path for each file. Two of its keys name the same file "
            "(a key that is left out has its default path), or one names the config itself",
        )
    return files


def _parse_caps(key: str, value: Any) -> dict[str, Cap]:
    parse_cap = _table_of({"lines": _parse_positive_int, "bytes": _parse_positive_int})
    overrides = _parse_table(key, value, dict.fromkeys(DEFAULT_FILES, parse_cap))

    caps = dict(DEFAULT_CAPS)
    for role in DEFAULT_FILES:
        if role in overrides:
            default_cap = caps.get(role, Cap(lines=None, bytes=None))
            caps[role] = default_cap._replace(**overrides[role])
    return caps


# Commands and [run]


def _parse_command_line(key: str, value: Any) -> str:
    """Parse a command, given as a line for the shell or as a list of arguments, into a line for the shell."""
    import shlex

    if isinstance(value, list):
        return shlex.join(_parse_list(key, value, _parse_text))
    return _parse_text(key, value)


def _parse_command(key: str, value: Any) -> Command:
    """Parse a table with `command` and `timeout`, or just a command."""
    table = value if isinstance(value, dict) else {"command": value}
    settings = _parse_table(key, table, {"command": _parse_command_line, "timeout": _parse_duration})
    if not settings.get("command", "").strip():
        raise _must_be(f"{key}.command", "set")
    return Command(settings["command"], settings.get("timeout", _DEFAULT_COMMAND_TIMEOUT_SECONDS))


def _parse_named_commands(key: str, value: Any) -> dict[str, Command]:
    if not isinstance(value, dict) or not all(_COMMAND_NAME.fullmatch(name) for name in value):
        raise _must_be(
            key, f"tables such as [{key}.NAME], one for each command. NAME may contain only letters, digits and dashes"
        )
    return {name: _parse_command(f"{key}.{name}", command) for name, command in value.items()}


def _parse_pause_after(key: str, value: Any) -> int:
    if value in (0, False):  # never pause
        return 0
    return _parse_positive_int(key, value)


def _parse_run_settings(key: str, value: Any) -> RunSettings:
    parsers: dict[str, _Parser[Any]] = {
        "command": _parse_command_line,
        "timeout": _parse_duration,
        "overlap": _one_of("lock", "merge", "last-write-wins"),
        "remote": _parse_text,
        "keep_records": _parse_positive_int,
        "transcript": _parse_bool,
        "conversation_idle": _parse_duration,
        "conversation_chars": _parse_positive_int,
        "notify": _parse_text,
        "pause_after": _parse_pause_after,
    }
    return RunSettings(**_parse_table(key, value, parsers))


# [budget]


def _parse_budget(key: str, value: Any) -> BudgetSettings:
    parsers: dict[str, _Parser[Any]] = {
        "limit": _parse_money,
        "per": _one_of("day", "week", "month", "total"),
        "rates": _parse_exchange_rates,
    }
    settings = _parse_table(key, value, parsers)
    if "limit" not in settings:
        raise _must_be(f"{key}.limit", "set")

    limit, currency = settings["limit"]
    return BudgetSettings(limit, currency, per=settings.get("per", "month"), rates=settings.get("rates", {}))


def _parse_exchange_rates(key: str, value: Any) -> dict[str, Decimal]:
    from decimal import Decimal

    if not isinstance(value, dict) or not all(_is_exchange_rate(rate) for rate in value.values()):
        raise _must_be(key, "a table of currencies and their exchange rates (above 0), such as { USD = 0.92 }")
    return {currency.upper(): Decimal(str(rate)) for currency, rate in value.items()}


def _is_exchange_rate(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value < _MAX_EXCHANGE_RATE


def _parse_money(key: str, value: Any) -> tuple[Decimal, str]:
    """Parse text such as "50 USD" into an amount and a currency."""
    from gitmemory.core.text.numbers.amounts import UnreadableAmount, read_amount

    try:
        amount = read_amount(str(value))
    except UnreadableAmount as problem:
        raise _must_be(key, f'an amount such as "50 USD", but "{value}" {problem}') from None
    if amount.value < 0 or not amount.currency:
        raise _must_be(key, 'an amount of 0 or more with its currency, such as "50 USD"')
    return amount.value, amount.currency
