"""Running `gitmemory` as a process of its own, forked from one that has only done the imports and loaded the rules.

That saves a test up to 0.7 seconds for each command. Hooks, agents and any test that sets variables still start the
installed program.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["forked", "preloaded"])
_TIMEOUT = 120


def start_server():
    """Before a test begins: threads that patched the variables at once would leave PYTHONPATH set for later tests."""
    with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):  # by which the server finds its modules
        forkserver.ensure_running()


def gitmemory(arguments, folder, stdin):
    with tempfile.TemporaryDirectory() as streams:
        Path(streams, "0").write_bytes(stdin.encode(errors="replace"))
        process = _SERVER.Process(target=_main, args=([*map(str, arguments)], folder, dict(os.environ), streams))
        process.start()
        process.join(_TIMEOUT)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(arguments, _TIMEOUT)
        output, errors = (Path(streams, name).read_text("utf-8", "replace") for name in "12")
    return subprocess.CompletedProcess(arguments, process.exitcode, output, errors)


def _main(arguments, folder, variables, streams):
    from gitmemory.cli.main import main

    os.environ.clear()
    os.environ.update(variables)
    time.tzset()
    os.chdir(folder)
    for number in range(3):
        os.dup2(os.open(f"{streams}/{number}", os.O_RDWR | os.O_CREAT), number)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.argv = ["gitmemory", *arguments]
    multiprocessing.set_start_method(None, force=True)  # as a new Python has it
    main()
