"""Run the shell commands that the owner set in the committed config, such as checks and the summarizer."""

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
from typing import IO, NamedTuple

from gitmemory.core.base.config import Command
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import COMMAND_VARIABLE
from gitmemory.core.git.children import MAX_CHILD_ATTEMPTS, should_retry, signal_group
from gitmemory.core.git.repository import environment_without_repository
from gitmemory.core.text.words import shorten

_HAS_PROCESS_GROUPS = os.name == "posix"
_MAX_OUTPUT_BYTES = 1_000_000
_MAX_ERROR_CHARS = 200
_POLL_SECONDS = 0.1


class CommandResult(NamedTuple):
    output: str
    failure: str  # why the command failed, or "" if it succeeded


def require_posix(feature: str) -> None:
    if not _HAS_PROCESS_GROUPS:
        raise UsageError(f"{feature} needs process groups, which Windows lacks; use WSL")


def run_command(
    command: Command,
    folder: Path,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> CommandResult:
    """Run a configured command in `folder`, and return its output and the reason for any failure.

    Pass text to the command through `stdin` or `env`. It must never go into the command line, which a shell parses.
    """
    require_posix("running a configured command")
    environment = {**environment_without_repository(), COMMAND_VARIABLE: "1", **(env or {})}
    for _ in range(MAX_CHILD_ATTEMPTS):
        if is_cancelled():
            return CommandResult(output="", failure="cancelled")
        status, output, errors = _run_once(command, folder, stdin, environment, is_cancelled)
        if status is None or not should_retry(status):
            break
    if status == 0:
        return CommandResult(output, failure="")

    if status is not None:
        failure = f"exit status {status}"
    elif is_cancelled():
        failure = "cancelled"
    else:
        failure = f"timed out after {command.timeout:g} s"

    last_line = shorten((errors or output).split("\n")[-1], _MAX_ERROR_CHARS)
    if last_line:
        failure += f": {last_line}"
    return CommandResult(output, failure)


def wait_for_exit(process: subprocess.Popen[bytes], timeout: float, is_cancelled: Callable[[], bool]) -> int | None:
    """Return the process's exit status, or None if the wait times out or is cancelled."""
    deadline = time.monotonic() + timeout
    while not is_cancelled() and time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(min(_POLL_SECONDS, timeout))
    return None


def search_path_for_agent() -> str:
    """Return PATH with this Python's folder appended, so that an agent can always find the gitmemory program."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])


def _run_once(
    command: Command, folder: Path, stdin: str, env: Mapping[str, str], is_cancelled: Callable[[], bool]
) -> tuple[int | None, str, str]:
    """Run the command, and then kill whatever is left of its process group.

    Return its exit status (None if it timed out or was cancelled), its standard output and its standard error.
    """
    with (
        tempfile.TemporaryFile() as stdin_file,
        tempfile.TemporaryFile() as stdout_file,
        tempfile.TemporaryFile() as stderr_file,
    ):
        stdin_file.write(stdin.encode(errors="replace"))
        stdin_file.seek(0)
        process = subprocess.Popen(
            command.command,
            shell=True,
            cwd=folder,
            env=env,
            stdin=stdin_file,
            stdout=stdout_file,
            stderr=stderr_file,
            start_new_session=True,
        )
        try:
            status = wait_for_exit(process, command.timeout, is_cancelled)
        finally:
            signal_group(process.pid, signal.SIGKILL)
            process.wait()
        return status, _read_output(stdout_file), _read_output(stderr_file)


def _read_output(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MAX_OUTPUT_BYTES).decode(errors="replace").strip()
