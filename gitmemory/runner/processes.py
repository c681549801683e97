"""The processes that an agent leaves behind."""

from __future__ import annotations

import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from gitmemory.core.base.names import RUN_VARIABLE
from gitmemory.core.text.words import counted, named

if TYPE_CHECKING:
    from psutil import Process

_PATIENCE = 1.0  # seconds between asking a process to end and killing it


def wind_up(agent: int | None, run: str, is_group_killed: bool) -> list[str]:
    """End what is left in the agent's session, and return notes of that.

    A process that has left the session is a daemon on purpose, and may serve others. It is only named.
    """
    import psutil

    our_start = psutil.Process().create_time()
    helpers, daemons = [], []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.create_time() < our_start or process.status() == psutil.STATUS_ZOMBIE:
                continue
            if is_group_killed and os.getpgid(process.pid) == agent:  # it may take a moment to die
                continue
            if os.getsid(process.pid) == agent:
                helpers.append(process)
            elif process.environ().get(RUN_VARIABLE) == run and process.name() != "git":  # which tidies up, and ends
                daemons.append(process)
    notes = [f"The agent left {_named(helpers)} running, and the run ended that."] if helpers else []
    notes += [f"The agent left {_named(daemons)} running apart from it, and that goes on."] if daemons else []
    for number in (signal.SIGTERM, signal.SIGKILL):
        for process in helpers:
            with suppress(psutil.Error):
                process.send_signal(number)
        helpers = psutil.wait_procs(helpers, _PATIENCE)[1] if number == signal.SIGTERM else []
    return notes


def _named(processes: Sequence[Process]) -> str:
    """The processes by name and id. Their arguments are left out, since those may hold anything."""
    import psutil

    names = []
    for process in processes:
        with suppress(psutil.Error):
            names.append(f"{process.name()} {process.pid}")
    return f"{counted(len(processes), 'process')} ({named(names)})"
