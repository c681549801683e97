"""What to give the system's scheduler so that it calls `tick`. It is printed, and never installed."""

from __future__ import annotations

import json
import math
import os
import re
import shlex
import zlib
from collections.abc import Callable
from pathlib import Path

from gitmemory.agent.schedules.pause import remote_of
from gitmemory.agent.schedules.schedules import schedule_names
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.interpreter import python_command
from gitmemory.core.install.bundled import bundled
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.runner.run import longest_run

_LONGEST_CRON_COMMAND = 998  # bytes; Debian's crontab refuses more
_LONGEST_SLUG = 30  # characters; a CronJob's whole name may have 52
_CREDENTIALS = regex(r"(?<=://)[^/]*:[^/]*@|(?<=^https://)[^/]*@|(?<=^http://)[^/]*@")


def export(store: Store, target: str) -> str:
    if target not in TARGETS:
        raise UsageError(f'cannot export to "{target}"{did_you_mean(target, TARGETS)}')
    values = {"NAME": _name(store), **TARGETS[target](store)}
    return re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], bundled(f"templates/schedulers/{target}"))


def _name(store: Store) -> str:
    """Return the job's name. That of a root below the top has a hash of its path, so no two memories share one."""
    project = store.repository.top.name
    if not store.root.folder:
        return f"gitmemory-{_unique_slug(project)}"
    return f"gitmemory-{_slug(store.root.folder)}-{_hash(f'{project}/{store.root.folder}')}"


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:_LONGEST_SLUG].strip("-") or "agent"


def _unique_slug(name: str) -> str:
    """Return a name's slug, with a hash if the slug leaves out some of its letters."""
    if name.isascii() and len(name) <= _LONGEST_SLUG:
        return _slug(name)
    return f"{_slug(name)}-{_hash(name)}"


def _hash(name: str) -> str:
    return f"{zlib.crc32(os.fsencode(name)):08x}"


def _cron(store: Store) -> dict[str, str]:
    """If all of PATH does not fit, the folders in which no command would be found are left out."""
    folders = _search_path()
    command = _cron_command(store, folders)
    if len(command.encode()) > _LONGEST_CRON_COMMAND:
        command = _cron_command(store, _that_add_a_command(folders))
    if (length := len(command.encode())) > _LONGEST_CRON_COMMAND:
        raise UsageError(
            f"the command is too long for cron: {length} bytes, and it takes {_LONGEST_CRON_COMMAND}; "
            "export with a PATH of only the folders that git and the agent need, or to systemd"
        )
    return {"CRON": command}


def _cron_command(store: Store, folders: list[str]) -> str:
    """Cron takes % for a line's end, and may drop a backslash before another. Empty quotes keep the two apart."""
    command = f"PATH={shlex.quote(os.pathsep.join(folders))} {shlex.join(_tick(store))}"
    return command.replace("\\", "\\''").replace("%", r"\%")


def _that_add_a_command(folders: list[str]) -> list[str]:
    first_found_in: dict[str, str] = {}
    for folder in folders:
        for place in Path(folder).glob("*"):
            if os.access(place, os.X_OK) and place.is_file():
                first_found_in.setdefault(place.name, folder)
    return list(dict.fromkeys(first_found_in.values()))


def _systemd(store: Store) -> dict[str, str]:
    """Systemd expands variables in a command's arguments, but not in its program or in Environment."""
    program, *arguments = _tick(store)
    if re.search(r"""["'\\]""", program):
        raise UsageError(f"systemd runs no program with a quote or a backslash in its path, as {program} has")
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    return {
        "EXEC": " ".join(map(_quoted, words)).replace("%", "%%"),
        "PATH": _quoted(f"PATH={os.pathsep.join(_search_path())}").replace("%", "%%"),
    }


def _github(store: Store) -> dict[str, str]:
    clone = _clone(store)
    if "${{" in clone["BRANCH"] + clone["REMOTE"] + clone["ROOT"]:
        raise UsageError('GitHub would take the "${{" in the name of this branch, remote or folder for an expression')
    job = "gitmemory-tick"
    if store.root.folder:
        job += f"-{_unique_slug(store.root.folder)}"
    return {"JOB": job} | {name: _quoted(value) for name, value in clone.items()}


def _kubernetes(store: Store) -> dict[str, str]:
    values = {name: _quoted(value.replace("$", "$$")) for name, value in _clone(store).items()}
    return values | {"DEADLINE": str(_deadline(store))}


def _deadline(store: Store) -> int:
    """Return the seconds that a tick may take: a run for each schedule, and one to spare."""
    config = store.committed_config
    runs = len(schedule_names(store.current)) + 1
    return math.ceil(runs * longest_run(config, config.run.timeout))


TARGETS: dict[str, Callable[[Store], dict[str, str]]] = {
    "cron": _cron,
    "systemd": _systemd,
    "github": _github,
    "kubernetes": _kubernetes,
}


def _tick(store: Store) -> list[str]:
    command = [*python_command("gitmemory"), "-C", str(store.repository.folder), "tick"]
    return [_in_one_line(word) for word in command]


def _search_path() -> list[str]:
    """A scheduler's own PATH would not find the agent."""
    return list(dict.fromkeys(map(_in_one_line, os.get_exec_path())))


def _clone(store: Store) -> dict[str, str]:
    """What makes a fresh clone like this one. A run pushes only to the remote that the config names."""
    name, remote = store.committed_config.run.remote or "origin", remote_of(store)
    url = store.repository.setting(f"remote.{name}.url") or "SET-THE-REMOTE-URL"
    branch = remote.branch.removeprefix("refs/heads/") if remote else ""  # which stands for the remote's default
    return {"URL": _CREDENTIALS.sub("", url), "REMOTE": name, "BRANCH": branch, "ROOT": store.root.folder or "."}


def _quoted(text: str) -> str:
    """The text in quotes that both YAML and systemd read."""
    return json.dumps(_in_one_line(text), ensure_ascii=False)


def _in_one_line(text: str) -> str:
    if not text.isprintable():
        raise UsageError("a path with a control character in it cannot be written into a schedule")
    return text
