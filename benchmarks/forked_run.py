"""Start `gitmemory run` in a forked process, so that the simulation can send it signals.

Forking saves the start-up time, because gitmemory is already imported.
"""

import gc
import json
import multiprocessing
import os
import signal
import sys
import tempfile

from gitmemory import Run
from gitmemory.agent.runs.state import LocalState
from gitmemory.cli.main import main
from gitmemory.core.git.repository import Repository

_TIMEOUT_SECONDS = 120
_POLL_SECONDS = 0.002
SIGNAL_STATUS_BASE = 128  # a shell reports a process killed by signal N as status 128 + N


class ForkedRun:
    """A `gitmemory run` of an agent's command, in a process session of its own. Creating one starts it."""

    def __init__(self, clone, command):
        self._state = LocalState(Repository(clone))
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115

        gc.collect()  # otherwise the child would collect our garbage, and close resources that belong to us
        self._process = multiprocessing.get_context("fork").Process(target=self._run_in_child, args=(clone, command))
        self._process.start()
        self.pid = self._process.pid

    def wait_for_start(self):
        """Wait until the run has taken the lock, or has exited.

        A signal sent any earlier would test nothing: there is no work to save, and there may be no process group yet.
        """
        while not self._state.load_open_run() and self.is_running_after(_POLL_SECONDS):
            pass

    def is_running_after(self, seconds):
        """Wait up to `seconds` for the process to exit, and return whether it is still running."""
        self._process.join(seconds)
        return self._process.exitcode is None

    def wait(self):
        if self.is_running_after(_TIMEOUT_SECONDS):
            self._process.kill()
            raise TimeoutError("the run did not finish in time")

    def result(self):
        """Wait for the process, and return the Run that it printed, with the exit status that a shell would report."""
        self.wait()
        status = self._process.exitcode
        if status < 0:  # the negated number of the signal that killed it
            status = SIGNAL_STATUS_BASE - status

        with self._output as output, self._errors as errors:
            output.seek(0)
            errors.seek(0)
            fields = json.loads(output.read() or "{}")
            stderr = errors.read().decode(errors="replace")

        return Run(
            run=fields.get("run", ""),
            outcome=fields.get("outcome", "not reported"),
            status=status,
            commit=fields.get("commit"),
            notes=[*fields.get("notes", []), stderr],
        )

    def _run_in_child(self, clone, command):
        os.setsid()
        os.chdir(clone)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored

        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(self._output.fileno(), 1)
        os.dup2(self._errors.fileno(), 2)
        sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
        sys.stderr = open(2, "w", closefd=False)  # noqa: SIM115

        sys.argv = ["gitmemory", "run", "--format", "json", "--", *command]
        main()
