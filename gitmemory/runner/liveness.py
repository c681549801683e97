"""Find out whether a run is still alive and, if it is not, when it died.

The time of death matters because any later change to the work tree was made by the owner, not by the run.

The runner and the agent both hold a lock on the file "alive". A small watcher process waits for that lock, which it
gets once both are gone. It then grows the empty file "ended" to one byte, so that file's mtime is the time of death.
"""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gitmemory.agent.runs.state import LocalState, OpenRun
from gitmemory.core.base import clock

# The watcher has "alive" as its stdin and "ended" as its stdout. Unlike a write, ftruncate works on a full disk.
_WATCHER_SCRIPT = "import fcntl, os; fcntl.flock(0, fcntl.LOCK_SH); os.ftruncate(1, 1)"
_WATCHER_TIMEOUT_SECONDS = 1.0  # the longest that a surviving watcher needs to mark the file
_POLL_SECONDS = 0.02


@contextmanager
def hold_liveness_lock(state: LocalState) -> Iterator[int]:
    """Hold the lock that shows that the run may still write. Yield its file descriptor, for the agent to inherit."""
    import fcntl

    state.run_folder.mkdir(parents=True, exist_ok=True)
    alive_path = state.run_folder / "alive"
    ended_path = state.run_folder / "ended"
    ended_path.unlink(missing_ok=True)
    with (
        alive_path.open("ab") as lock_file,
        alive_path.open("rb") as watcher_lock_file,
        ended_path.open("wb") as ended_file,
    ):
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        watcher = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHER_SCRIPT],
            cwd="/",
            stdin=watcher_lock_file,
            stdout=ended_file,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield lock_file.fileno()
        finally:
            watcher.kill()
            watcher.wait()
            ended_file.truncate(1)


def is_agent_alive(state: LocalState) -> bool:
    """Return whether the agent still holds the lock that it inherited.

    Its process id would not be reliable: after a reboot, any process could have that id.
    """
    import fcntl

    try:
        with (state.run_folder / "alive").open("rb") as lock_file:
            fcntl.flock(lock_file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def time_of_death(state: LocalState, dead_run: OpenRun) -> float:
    """Return when a run died, in seconds since the epoch."""
    ended_path = state.run_folder / "ended"
    give_up_at = time.monotonic() + _WATCHER_TIMEOUT_SECONDS
    while ended_path.exists() and ended_path.stat().st_size == 0 and time.monotonic() < give_up_at:
        time.sleep(_POLL_SECONDS)

    if ended_path.exists() and ended_path.stat().st_size > 0:
        return clock.modification_time(ended_path)

    # The watcher died too, as in a power cut. Assume that the run lived until its deadline.
    last_seen_alive = clock.modification_time(ended_path) if ended_path.exists() else 0
    return max(dead_run.deadline, last_seen_alive)
