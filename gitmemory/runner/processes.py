"""Stop or report the processes that an agent leaves running."""

from __future__ import annotations

import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from gitmemory.core.base.names import RUN_VARIABLE
from gitmemory.core.text.words import format_count, format_paths

if TYPE_CHECKING:
    from psutil import Process

_GRACE_SECONDS = 1.0  # the time between SIGTERM and SIGKILL


def stop_leftover_processes(agent_pid: int | None, run_id: str, is_group_killed: bool) -> list[str]:
    """Stop the processes that remain in the agent's Unix session, and return notes about them.

    A process that has left the session is a deliberate daemon, and others may depend on it. It is only reported.
    Pass `is_group_killed` if the agent's process group has just been sent SIGKILL.
    """
    import psutil

    children, daemons = _find_leftover_processes(agent_pid, run_id, is_group_killed)
    notes = []
    if children:
        notes.append(f"The agent left {_describe(children)} running, which the run stopped.")
    if daemons:
        notes.append(f"The agent detached {_describe(daemons)}, which the run left running.")

    _send_signal(children, signal.SIGTERM)
    _exited, survivors = psutil.wait_procs(children, _GRACE_SECONDS)
    _send_signal(survivors, signal.SIGKILL)
    return notes


def _find_leftover_processes(
    agent_pid: int | None, run_id: str, is_group_killed: bool
) -> tuple[list[Process], list[Process]]:
    """Return the run's processes in two lists: those that are in the agent's session, and those that have left it."""
    import psutil

    runner_start_time = psutil.Process().create_time()
    children = []
    daemons = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.create_time() < runner_start_time or process.status() == psutil.STATUS_ZOMBIE:
                continue
            if is_group_killed and os.getpgid(process.pid) == agent_pid:
                continue  # it has been killed, but may take a moment to exit
            if os.getsid(process.pid) == agent_pid:
                children.append(process)
            # A detached git process is doing maintenance, and exits by itself.
            elif process.environ().get(RUN_VARIABLE) == run_id and process.name() != "git":
                daemons.append(process)
    return children, daemons


def _send_signal(processes: Sequence[Process], signal_number: int) -> None:
    import psutil

    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(signal_number)


def _describe(processes: Sequence[Process]) -> str:
    """Return text such as "1 process (sleep 4242)". Arguments are left out, since they may contain secrets."""
    import psutil

    names = []
    for process in processes:
        with suppress(psutil.Error):
            names.append(f"{process.name()} {process.pid}")
    return f"{format_count(len(processes), 'process')} ({format_paths(names)})"
