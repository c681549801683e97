"""`.gitmemory.toml`: every setting, its default, and clear errors."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from gitmemory.core.base.errors import ConfigError, LaterFormat
from gitmemory.core.base.globs import is_glob, within
from gitmemory.core.base.model import Level
from gitmemory.core.base.names import CONFIG_PATH, USUAL_PATHS
from gitmemory.core.base.root import TOP, Root
from gitmemory.core.text.durations import seconds_in

if TYPE_CHECKING:
    from decimal import Decimal

FORMAT = 2
NO_CONFIG = 0  # the format of a repository that has none
DEFAULT_FILES = {role: paths[0] for role, paths in USUAL_PATHS.items()}

_LISTED_ROLES = ("charter", "memory")  # the others keep one order or one balance, and so have one file

T = TypeVar("T")


class Cap(NamedTuple):
    lines: int | None
    bytes: int | None


USUAL_CAPS: Mapping[str, Cap] = {"memory": Cap(200, 25_000)}


class Paths(NamedTuple):
    """The files of one role. With neither, it is turned off."""

    named: tuple[str, ...] = ()
    globs: tuple[str, ...] = ()


class Command(NamedTuple):
    """A shell command that the owner named, and the seconds that it may take."""

    command: str
    timeout: float


class RunSettings(NamedTuple):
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


class Allowance(NamedTuple):
    limit: Decimal
    currency: str
    per: str
    rates: Mapping[str, Decimal]  # what one unit of another currency is worth in this one


@dataclass(frozen=True)
class Config:
    format: int = 1
    strict: bool = True
    files: Mapping[str, Paths] = field(default_factory=dict)  # only the roles that it sets, and "notes"
    defaults: Mapping[str, str] = field(default_factory=lambda: DEFAULT_FILES)  # each other role's usual file
    caps: Mapping[str, Cap] = field(default_factory=lambda: USUAL_CAPS)
    adopted: tuple[str, ...] = ()  # the files whose entries were there, uncommitted, before `init`
    entry_chars: int = 600
    brief_chars: int = 10_000  # all that Claude Code takes from a hook
    banned: tuple[str, ...] = ()
    stale_days: int = 30
    owner_keys: tuple[str, ...] = ()
    model: str = "Xenova/all-MiniLM-L6-v2"
    rules: Mapping[str, Level] = field(default_factory=dict)
    checks: Mapping[str, Command] = field(default_factory=dict)
    deliveries: Mapping[str, Command] = field(default_factory=dict)
    summarizer: Command | None = None
    run: RunSettings = field(default_factory=RunSettings)
    budget: Allowance | None = None
    root: Root = TOP

    def under(self, root: Root) -> Config:
        """A config names its files from its own root. This has them from the top."""
        if root == TOP:
            return self
        files = {
            role: Paths(tuple(map(root.path, paths.named)), tuple(within(root.folder, glob) for glob in paths.globs))
            for role, paths in self.files.items()
        }
        defaults = {role: root.path(path) for role, path in self.defaults.items()}
        return replace(self, root=root, files=files, defaults=defaults, adopted=tuple(map(root.path, self.adopted)))


def parse_config(data: bytes, rule_names: Iterable[str]) -> Config:
    """Read a config file. Raises ConfigError, in one line, for anything that is not right."""
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ConfigError(f"{CONFIG_PATH} is not UTF-8; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{CONFIG_PATH} is not valid TOML: {error}") from None
    _format("format", table.get("format", FORMAT))  # first, since a later format's keys are not typos
    settings = _table(
        {
            "format": _format,
            "strict": _flag,
            "adopted": _list(_path),
            "entry_chars": _count,
            "brief_chars": _count,
            "stale_days": _count,
            "banned": _list(_pattern),
            "owner_keys": _list(_public_key),
            "model": _text,
            "files": _files,
            "caps": _caps,
            "rules": _table(dict.fromkeys(rule_names, _choice("error", "warning", "off"))),
            "checks": _named_commands,
            "deliveries": _named_commands,
            "summarizer": _command,
            "run": _run,
            "budget": _budget,
        }
    )("", table)
    config = Config(**settings)
    if config.run.notify and config.run.notify not in config.deliveries:
        raise _wrong("run.notify", f"the name of a delivery{did_you_mean(config.run.notify, config.deliveries)}")
    return config


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The tail of an error about an unknown name."""
    from difflib import get_close_matches

    known = list(known)
    close = get_close_matches(word.lower(), known, n=1)
    if close:
        return f'; did you mean "{close[0]}"?'
    return f"; known: {', '.join(known) or 'none'}"


def _wrong(key: str, wanted: str) -> ConfigError:
    return ConfigError(f"{CONFIG_PATH}: {key} must be {wanted}")


def _table(readers: Mapping[str, Callable[[str, Any], Any]]) -> Callable[[str, Any], dict[str, Any]]:
    def read(key: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise _wrong(key, f"a table with {', '.join(readers)}")
        prefix = f"{key}." if key else ""
        for name in sorted(value.keys() - readers.keys()):
            raise ConfigError(f'{CONFIG_PATH}: unknown key "{prefix}{name}"{did_you_mean(name, readers)}')
        return {name: readers[name](prefix + name, each) for name, each in value.items()}

    return read


def _list(reader: Callable[[str, Any], T]) -> Callable[[str, Any], tuple[T, ...]]:
    def read(key: str, value: Any) -> tuple[T, ...]:
        if not isinstance(value, list):
            raise _wrong(key, "a list")
        return tuple(reader(key, each) for each in value)

    return read


def _choice(*choices: str) -> Callable[[str, Any], str]:
    def read(key: str, value: Any) -> str:
        if value not in choices:
            raise _wrong(key, "one of " + ", ".join(f'"{choice}"' for choice in choices))
        return str(value)

    return read


def _format(key: str, value: Any) -> int:
    if _count(key, value) > FORMAT:
        raise LaterFormat(f"{CONFIG_PATH} has format {value}, and this gitmemory reads {FORMAT}; upgrade gitmemory")
    return int(value)


def _count(key: str, value: Any) -> int:
    if type(value) is not int or value < 1:
        raise _wrong(key, "a whole number above 0")
    return value


def _flag(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise _wrong(key, "true or false")
    return value


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise _wrong(key, "text in quotes")
    return value


def _duration(key: str, value: Any) -> float:
    try:
        return seconds_in(value)
    except ValueError:
        raise _wrong(key, 'a number of seconds, or text such as "15m"') from None


def _pattern(key: str, value: Any) -> str:
    try:
        return re.compile(_text(key, value)).pattern
    except (re.error, OverflowError, RecursionError) as error:
        raise _wrong(key, f'regular expressions, and "{value}" is not one ({error})') from None


def _public_key(key: str, value: Any) -> str:
    match = re.fullmatch(r"((?:sk-)?(?:ssh|ecdsa)-[\w@.-]+ [A-Za-z0-9+/=]+)(?: .*)?", _text(key, value).strip())
    if not match:
        raise _wrong(key, 'SSH public keys such as "ssh-ed25519 AAAA…"')
    return match[1]


def _path(key: str, value: Any) -> str:
    if value is False or value == "":
        return ""
    path = PurePosixPath(_text(key, value).replace("\\", "/"))
    leaves = path.is_absolute() or {"..", ".git"} & {part.lower() for part in path.parts}
    if leaves or not path.parts or not value.isprintable() or re.match(r"~|\w:", value):
        raise _wrong(key, "a path inside the repository, or false")
    return str(path)


def _paths(key: str, value: Any) -> Paths:
    """A lone path is always a name. In a list, one with a `*` is a glob."""
    paths = dict.fromkeys(filter(None, _list(_path)(key, value if isinstance(value, list) else [value])))
    globs = tuple(path for path in paths if "*" in path and isinstance(value, list))
    if (globs or len(paths) > 1) and key.rpartition(".")[2] not in _LISTED_ROLES:
        raise _wrong(key, f"one path; only {' and '.join(_LISTED_ROLES)} take several")
    return Paths(tuple(path for path in paths if path not in globs), globs)


def _notes(key: str, value: Any) -> Paths:
    """A folder's name stands for the Markdown files under it."""
    given = filter(None, _list(_path)(key, value if isinstance(value, list) else [value]))
    return Paths(
        globs=tuple(each if is_glob(each) or PurePosixPath(each).suffix else f"{each}/**/*.md" for each in given)
    )


def _files(key: str, value: Any) -> dict[str, Paths]:
    given: dict[str, Paths] = _table(dict.fromkeys(DEFAULT_FILES, _paths) | {"notes": _notes})(key, value)
    named = [path for role, usual in DEFAULT_FILES.items() for path in given.get(role, Paths((usual,))).named]
    if len({CONFIG_PATH, *map(str.lower, named)}) <= len(named):
        raise _wrong(key, "a different path for each file")
    return given


def _caps(key: str, value: Any) -> dict[str, Cap]:
    given = _table(dict.fromkeys(DEFAULT_FILES, _table({"lines": _count, "bytes": _count})))(key, value)
    caps = dict(USUAL_CAPS)
    for role in DEFAULT_FILES:
        if role in given:
            caps[role] = caps.get(role, Cap(None, None))._replace(**given[role])
    return caps


def _shell_line(key: str, value: Any) -> str:
    """A command is one line for the shell, or a list of its words."""
    import shlex

    if isinstance(value, list):
        return shlex.join(_list(_text)(key, value))
    return _text(key, value)


def _command(key: str, value: Any) -> Command:
    table = value if isinstance(value, dict) else {"command": value}
    given = _table({"command": _shell_line, "timeout": _duration})(key, table)
    if not given.get("command", "").strip():
        raise _wrong(f"{key}.command", "set")
    return Command(given["command"], given.get("timeout", 60.0))


def _named_commands(key: str, value: Any) -> dict[str, Command]:
    if not isinstance(value, dict) or not all(re.fullmatch(r"[\w.-]+", name) for name in value):
        raise _wrong(key, f"tables such as [{key}.NAME], named with letters, digits and dashes")
    return {name: _command(f"{key}.{name}", each) for name, each in value.items()}


def _run(key: str, value: Any) -> RunSettings:
    readers: dict[str, Callable[[str, Any], Any]] = {
        "command": _shell_line,
        "timeout": _duration,
        "overlap": _choice("lock", "merge", "last-write-wins"),
        "remote": _text,
        "keep_records": _count,
        "transcript": _flag,
        "conversation_idle": _duration,
        "conversation_chars": _count,
        "notify": _text,
        "pause_after": lambda key, value: 0 if value in (0, False) else _count(key, value),
    }
    return RunSettings(**_table(readers)(key, value))


def _budget(key: str, value: Any) -> Allowance:
    given = _table({"limit": _sum, "per": _choice("day", "week", "month", "total"), "rates": _rates})(key, value)
    if "limit" not in given:
        raise _wrong(f"{key}.limit", "set")
    limit, currency = given["limit"]
    return Allowance(limit, currency, given.get("per", "month"), given.get("rates", {}))


def _rates(key: str, value: Any) -> dict[str, Decimal]:
    from decimal import Decimal

    if not isinstance(value, dict) or not all(
        type(each) in (int, float) and 0 < each < 1e15 for each in value.values()
    ):
        raise _wrong(key, "a table of currencies and numbers above 0, such as { USD = 0.92 }")
    return {currency.upper(): Decimal(str(rate)) for currency, rate in value.items()}


def _sum(key: str, value: Any) -> tuple[Decimal, str]:
    from gitmemory.core.text.numbers.amounts import UnreadableAmount, read_amount

    try:
        amount = read_amount(str(value))
    except UnreadableAmount as why:
        raise _wrong(key, f'a sum such as "50 USD", and "{value}" {why}') from None
    if amount.value < 0 or not amount.currency:
        raise _wrong(key, 'a sum with its currency and no minus, such as "50 USD"')
    return amount.value, amount.currency
