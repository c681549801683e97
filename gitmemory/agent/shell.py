"""Running a command that the owner named in the committed config."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base.config import Command
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import COMMAND_VARIABLE
from gitmemory.core.git.children import TRIES, should_retry, signal_group
from gitmemory.core.git.repository import neutral_environment
from gitmemory.core.text.words import shorten

_HAS_PROCESS_GROUPS = os.name == "posix"
_MOST_BYTES = 1_000_000
_POLL_SECONDS = 0.1


class CommandResult(NamedTuple):
    output: str
    failure: str  # "" if it succeeded


def require_posix(what: str) -> None:
    if not _HAS_PROCESS_GROUPS:
        raise UsageError(f"{what} needs process groups, which Windows lacks; use WSL")


def run_command(
    command: Command,
    folder: Path,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> CommandResult:
    """Text reaches the command only on its standard input or in a variable, never in its command line."""
    require_posix("running a configured command")
    environment = {**neutral_environment(), COMMAND_VARIABLE: "1", **(env or {})}
    for _ in range(TRIES):
        if is_cancelled():
            return CommandResult("", "cancelled")
        status, output, errors = _run_once(command, folder, stdin, environment, is_cancelled)
        if status is None or not should_retry(status):
            break
    if status == 0:
        return CommandResult(output, "")
    if status is not None:
        failure = f"exit status {status}"
    elif is_cancelled():
        failure = "cancelled"
    else:
        failure = f"timed out after {command.timeout:g} s"
    last_words = shorten((errors or output).rpartition("\n")[2], 200)
    return CommandResult(output, f"{failure}: {last_words}" if last_words else failure)


def wait_for(process: subprocess.Popen[bytes], timeout: float, is_cancelled: Callable[[], bool]) -> int | None:
    """Return the process's status, or None if it is still running at the timeout or when the wait is cancelled."""
    deadline = time.monotonic() + timeout
    while not is_cancelled() and time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(min(_POLL_SECONDS, timeout))
    return None


def agents_path() -> str:
    """The PATH of a run's agent, on which it always finds gitmemory."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])


def _run_once(
    command: Command, folder: Path, stdin: str, env: Mapping[str, str], is_cancelled: Callable[[], bool]
) -> tuple[int | None, str, str]:
    """Return the status as `wait_for` does, the output and the errors. Nothing in the command's group outlives it."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        process = subprocess.Popen(
            command.command,
            shell=True,
            cwd=folder,
            env=env,
            stdin=given,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        try:
            status = wait_for(process, command.timeout, is_cancelled)
        finally:
            signal_group(process.pid, signal.SIGKILL)
            process.wait()
        out.seek(0)
        err.seek(0)
        output, errors = (file.read(_MOST_BYTES).decode(errors="replace").strip() for file in (out, err))
    return status, output, errors
