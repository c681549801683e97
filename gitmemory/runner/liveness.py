"""Knowing whether a run lives, and when it died. Later changes to the work tree are the owner's."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gitmemory.agent.runs.state import LocalState, OpenRun
from gitmemory.core.base import clock

# A process of its own waits for the lock, and then stamps a file. Growing a file by a hole works on a full disk.
_WATCHER = "import fcntl, os; fcntl.flock(0, fcntl.LOCK_SH); os.ftruncate(1, 1)"
_STAMP_SECONDS = 1.0  # that a watcher which is still there needs, at most


@contextmanager
def showing_life(state: LocalState) -> Iterator[int]:
    """Hold a lock for as long as the run may write. Yields its descriptor, which the agent inherits."""
    import fcntl

    files = state.run_folder
    files.mkdir(parents=True, exist_ok=True)
    (files / "ended").unlink(missing_ok=True)
    with (
        (files / "alive").open("ab") as alive,
        (files / "alive").open("rb") as lock,
        (files / "ended").open("wb") as stamp,
    ):
        fcntl.flock(alive, fcntl.LOCK_EX)
        command = [sys.executable, "-I", "-S", "-c", _WATCHER]
        watcher = subprocess.Popen(
            command, cwd="/", stdin=lock, stdout=stamp, stderr=subprocess.DEVNULL, start_new_session=True
        )
        try:
            yield alive.fileno()
        finally:
            watcher.kill()
            watcher.wait()
            stamp.truncate(1)


def is_agent_alive(state: LocalState) -> bool:
    """The agent lives while it holds the lock that it inherited. After a restart, its process id could be anyone's."""
    import fcntl

    try:
        with (state.run_folder / "alive").open("rb") as alive:
            fcntl.flock(alive, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def time_of_death(state: LocalState, dead: OpenRun) -> float:
    """If the watcher died too, as in a power cut, the run's deadline is all that is known."""
    stamp, patience = state.run_folder / "ended", time.monotonic() + _STAMP_SECONDS
    while stamp.exists() and not stamp.stat().st_size and time.monotonic() < patience:
        time.sleep(0.02)
    if stamp.exists() and stamp.stat().st_size:
        return clock.modified(stamp)
    return max(dead.deadline, clock.modified(stamp) if stamp.exists() else 0)
