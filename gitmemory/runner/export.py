"""Generate a job for cron, systemd, GitHub Actions or Kubernetes that calls `gitmemory tick` regularly.

Each scheduler has a template in templates/schedulers/, with placeholders such as @NAME@. The job is only printed.
Installing it is left to the owner.
"""

from __future__ import annotations

import json
import math
import os
import shlex
import zlib
from collections.abc import Callable
from pathlib import Path

from gitmemory.agent.schedules.pause import find_sync_remote
from gitmemory.agent.schedules.schedules import list_schedule_names
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.interpreter import python_command
from gitmemory.core.install.bundled import read_bundled_file
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.runner.run import max_run_seconds

_MAX_CRON_COMMAND_BYTES = 998  # Debian's crontab refuses a longer command
_MAX_SLUG_CHARS = 30  # the whole name of a Kubernetes CronJob may have 52 characters

# A placeholder in a template, such as "@NAME@".
_PLACEHOLDER = regex(r"@([A-Z]+)@")
# The "user:password@" in any URL, or the "token@" in an HTTP URL such as "https://token@github.com/shop".
_URL_CREDENTIALS = regex(r"(?<=://)[^/]*:[^/]*@|(?<=^https://)[^/]*@|(?<=^http://)[^/]*@")
_NON_SLUG_CHARACTERS = regex(r"[^a-z0-9]+")


def export_job(store: Store, target: str) -> str:
    """Return the job definition for a scheduler, which is one of TARGETS."""
    if target not in TARGETS:
        raise UsageError(f'cannot export to "{target}"{did_you_mean(target, TARGETS)}')
    values = {"NAME": _job_name(store), **TARGETS[target](store)}
    template = read_bundled_file(f"templates/schedulers/{target}")
    return _PLACEHOLDER.sub(lambda match: values[match[1]], template)


def _job_name(store: Store) -> str:
    """Return the job's name. For a memory in a subfolder it ends in a hash, so that no two memories share a name."""
    project = store.repository.top.name
    subfolder = store.root.folder
    if not subfolder:
        return f"gitmemory-{_unique_slug(project)}"
    path_hash = _short_hash(f"{project}/{subfolder}")
    return f"gitmemory-{_slug(subfolder)}-{path_hash}"


def _slug(name: str) -> str:
    """Return "my-shop" for "My Shop"."""
    slug = _NON_SLUG_CHARACTERS.sub("-", name.lower())
    return slug[:_MAX_SLUG_CHARS].strip("-") or "agent"


def _unique_slug(name: str) -> str:
    """Return a name's slug, followed by a hash if the slug leaves out some of the name's letters."""
    if name.isascii() and len(name) <= _MAX_SLUG_CHARS:
        return _slug(name)
    return f"{_slug(name)}-{_short_hash(name)}"


def _short_hash(name: str) -> str:
    return f"{zlib.crc32(os.fsencode(name)):08x}"


def _cron_values(store: Store) -> dict[str, str]:
    folders = _path_folders()
    command = _cron_command(store, folders)
    if len(command.encode()) > _MAX_CRON_COMMAND_BYTES:
        command = _cron_command(store, _drop_unused_folders(folders))

    length = len(command.encode())
    if length > _MAX_CRON_COMMAND_BYTES:
        raise UsageError(
            f"the command is too long for cron: {length} bytes, and the limit is {_MAX_CRON_COMMAND_BYTES}; "
            "shorten PATH to the folders that git and the agent need and export again, or export to systemd"
        )
    return {"CRON": command}


def _cron_command(store: Store, path_folders: list[str]) -> str:
    search_path = shlex.quote(os.pathsep.join(path_folders))
    command = f"PATH={search_path} {shlex.join(_tick_command(store))}"
    # Cron may drop a backslash that comes before another, so put empty quotes after each.
    command = command.replace("\\", "\\''")
    # Cron treats an unescaped % as a newline.
    return command.replace("%", r"\%")


def _drop_unused_folders(path_folders: list[str]) -> list[str]:
    """Return only the PATH folders that provide a program which no earlier folder provides."""
    folder_by_program: dict[str, str] = {}
    for folder in path_folders:
        for file in Path(folder).glob("*"):
            if os.access(file, os.X_OK) and file.is_file():
                folder_by_program.setdefault(file.name, folder)
    return list(dict.fromkeys(folder_by_program.values()))


def _systemd_values(store: Store) -> dict[str, str]:
    program, *arguments = _tick_command(store)
    if any(character in program for character in ('"', "'", "\\")):
        raise UsageError(f"systemd cannot run a program with a quote or a backslash in its path: {program}")

    # Systemd expands $VARIABLES in a command's arguments, but not in its program or in Environment=.
    escaped_arguments = [argument.replace("$", "$$") for argument in arguments]
    command = " ".join(_quote(word) for word in [program, *escaped_arguments])
    path_setting = _quote(f"PATH={os.pathsep.join(_path_folders())}")
    return {"EXEC": command.replace("%", "%%"), "PATH": path_setting.replace("%", "%%")}


def _github_values(store: Store) -> dict[str, str]:
    clone_settings = _clone_settings(store)
    if "${{" in clone_settings["BRANCH"] + clone_settings["REMOTE"] + clone_settings["ROOT"]:
        raise UsageError(
            'the name of the branch, remote or memory folder contains "${{", '
            "which GitHub would read as an expression; rename it"
        )

    values = {name: _quote(value) for name, value in clone_settings.items()}
    values["JOB"] = "gitmemory-tick"
    if store.root.folder:
        values["JOB"] += f"-{_unique_slug(store.root.folder)}"
    return values


def _kubernetes_values(store: Store) -> dict[str, str]:
    values = {name: _quote(value.replace("$", "$$")) for name, value in _clone_settings(store).items()}
    values["DEADLINE"] = str(_max_tick_seconds(store))
    return values


def _max_tick_seconds(store: Store) -> int:
    """Return how long one tick may take: enough for one run of each schedule, and one run to spare."""
    config = store.committed_config
    run_count = len(list_schedule_names(store.current_snapshot)) + 1
    return math.ceil(run_count * max_run_seconds(config, config.run.timeout))


# For each scheduler, the function that returns the values of its template's placeholders.
TARGETS: dict[str, Callable[[Store], dict[str, str]]] = {
    "cron": _cron_values,
    "systemd": _systemd_values,
    "github": _github_values,
    "kubernetes": _kubernetes_values,
}


def _tick_command(store: Store) -> list[str]:
    command = [*python_command("gitmemory"), "-C", str(store.repository.folder), "tick"]
    for word in command:
        _require_printable(word)
    return command


def _path_folders() -> list[str]:
    """Return the folders on the current PATH. A scheduler's default PATH would not find the agent."""
    folders = list(dict.fromkeys(os.get_exec_path()))
    for folder in folders:
        _require_printable(folder)
    return folders


def _clone_settings(store: Store) -> dict[str, str]:
    """Return what a job needs to make a fresh clone like this one."""
    # The remote must keep its name, because a run pushes only to the remote that the config names.
    remote_name = store.committed_config.run.remote or "origin"
    remote = find_sync_remote(store)
    url = store.repository.get_config(f"remote.{remote_name}.url") or "SET-THE-REMOTE-URL"
    branch = remote.branch.removeprefix("refs/heads/") if remote else ""  # "" means the remote's default branch
    return {
        "URL": _URL_CREDENTIALS.sub("", url),
        "REMOTE": remote_name,
        "BRANCH": branch,
        "ROOT": store.root.folder or ".",
    }


def _quote(text: str) -> str:
    """Return the text as a quoted string that both YAML and systemd can read."""
    _require_printable(text)
    return json.dumps(text, ensure_ascii=False)


def _require_printable(text: str) -> None:
    if not text.isprintable():
        raise UsageError("a path with a control character in it cannot be written into a schedule")
