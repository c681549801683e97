"""Running a command that the owner named in the committed config."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmemory.base.config import Command
from gitmemory.base.errors import UsageError
from gitmemory.base.names import COMMAND_VARIABLE
from gitmemory.git.repository import neutral_environment
from gitmemory.text.words import shorten

_HAS_PROCESS_GROUPS = os.name == "posix"
_MOST_BYTES = 1_000_000


class CommandResult(NamedTuple):
    output: str
    failure: str  # "" if it succeeded


def require_posix(what: str) -> None:
    if not _HAS_PROCESS_GROUPS:
        raise UsageError(f"{what} needs process groups, which Windows lacks; use WSL")


def run_command(command: Command, folder: Path, stdin: str = "", env: Mapping[str, str] | None = None) -> CommandResult:
    """Text reaches the command only on its standard input or in a variable, never in its command line."""
    require_posix("running a configured command")
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        environment = {**neutral_environment(), COMMAND_VARIABLE: "1", **(env or {})}
        process = subprocess.Popen(
            command.command,
            shell=True,
            cwd=folder,
            env=environment,
            stdin=given,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        try:
            failure = f"exit status {status}" if (status := process.wait(command.timeout)) else ""
        except subprocess.TimeoutExpired:
            failure = f"timed out after {command.timeout:g} s"
        finally:
            signal_group(process.pid, signal.SIGKILL)
            process.wait()
        out.seek(0)
        err.seek(0)
        output, errors = (file.read(_MOST_BYTES).decode(errors="replace").strip() for file in (out, err))
    last_words = shorten((errors or output).rpartition("\n")[2], 200)
    return CommandResult(output, f"{failure}: {last_words}" if failure and last_words else failure)


def agents_path() -> str:
    """The PATH of a run's agent, on which it always finds gitmemory."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])


def signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)
