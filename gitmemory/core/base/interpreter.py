"""Start our own Python interpreter, in a way that PYTHON* variables meant for another Python cannot break."""

from __future__ import annotations

import subprocess
import sys
from contextlib import suppress

_PIPE_BUFFER_BYTES = 2**20  # large, so that neither process blocks while the other is briefly slow


def python_command(module: str) -> list[str]:
    """Return the command that runs an installed module, ignoring the current folder and the PYTHON* variables."""
    return [sys.executable, "-E", "-P", "-m", module]


def _worker_command(module: str) -> list[str]:
    """Return the command that runs a module with the same import path as this process."""
    if sys.flags.ignore_environment:
        return python_command(module)
    return [sys.executable, "-P", "-m", module]


class WorkerProcess:
    """A child process that runs one of our modules, to take over part of a long job.

    The child is killed when the `with` block ends. It may also die at any time, so the caller must be able to do the
    whole job alone.
    """

    def __init__(self, module: str, *arguments: str) -> None:
        self._process = subprocess.Popen(
            [*_worker_command(module), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdout
        self.output = self._process.stdout

        with suppress(ImportError, AttributeError, OSError):  # only Linux can resize a pipe, and it may refuse
            import fcntl

            fcntl.fcntl(self.output, fcntl.F_SETPIPE_SZ, _PIPE_BUFFER_BYTES)

    def send_job(self, job: bytes) -> None:
        """Write the job to the child's standard input, and close the pipe."""
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as job_pipe:
            job_pipe.write(job)

    def __enter__(self) -> WorkerProcess:
        return self

    def __exit__(self, *error: object) -> None:
        with self._process:  # leaving this block closes the pipes and waits for the child
            self._process.kill()
