"""`gitmemory run` in a session of its own, forked from this process so that it need not import or load anything."""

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

_TIMEOUT = 120


class ForkedRun:
    def __init__(self, clone, command):
        self._state = LocalState(Repository(clone))
        self._output, self._errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        gc.collect()  # or the child would close what is ours
        self._process = multiprocessing.get_context("fork").Process(target=self._main, args=(clone, command))
        self._process.start()
        self.pid = self._process.pid

    def wait_for_start(self):
        """Wait until it has the lock. A signal before that finds nothing to save, and no group of its own."""
        while not self._state.open_run() and self.outlasts(0.002):
            pass

    def outlasts(self, seconds):
        """Wait that long at most, and return whether it is still running."""
        self._process.join(seconds)
        return self._process.exitcode is None

    def wait(self):
        if self.outlasts(_TIMEOUT):
            self._process.kill()
            raise TimeoutError("the run does not end")

    def result(self):
        """Return the Run that it printed. Its status is the exit status, as a shell gives it."""
        self.wait()
        status = self._process.exitcode
        with self._output as output, self._errors as errors:
            output.seek(0)
            errors.seek(0)
            fields = json.loads(output.read() or "{}")
            notes = [*fields.get("notes", []), errors.read().decode(errors="replace")]
        return Run(
            run=fields.get("run", ""),
            outcome=fields.get("outcome", "not reported"),
            status=status if status >= 0 else 128 - status,
            commit=fields.get("commit"),
            notes=notes,
        )

    def _main(self, clone, command):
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
