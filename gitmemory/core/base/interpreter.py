"""Starting our own Python, so that variables which were set for another Python do not break it."""

from __future__ import annotations

import subprocess
import sys
from contextlib import suppress

_PIPE_BYTES = 2**20  # so that neither process waits while the other has a slow stretch


def python_command(module: str) -> list[str]:
    """Return the command that runs an installed module, whatever the current folder and PYTHON* variables are."""
    return [sys.executable, "-E", "-P", "-m", module]


def second_process_command(module: str) -> list[str]:
    """Return the command that runs a module with the same imports as this process has."""
    if sys.flags.ignore_environment:
        return python_command(module)
    return [sys.executable, "-P", "-m", module]


class SecondProcess:
    """One of our modules, run beside this process to take part of a long job. It is killed when the `with` block ends.

    It may die at any time, so the caller must be able to do the whole job alone.
    """

    def __init__(self, module: str, *arguments: str) -> None:
        command = [*second_process_command(module), *arguments]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self._process.stdout
        self.output = self._process.stdout
        with suppress(ImportError, AttributeError, OSError):  # only Linux allows it, and not always
            import fcntl

            fcntl.fcntl(self.output, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def send_job(self, job: bytes) -> None:
        """Write this to its standard input, and close that."""
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as job_pipe:
            job_pipe.write(job)

    def __enter__(self) -> SecondProcess:
        return self

    def __exit__(self, *error: object) -> None:
        with self._process:  # which closes the pipes, and waits
            self._process.kill()
