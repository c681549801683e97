"""The lock that keeps two runs from using one work tree at the same time.

A repository can contain several memories, each in its own root folder. They share the work tree, and so this lock.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import BaseFileLock, FileLock, Timeout

from gitmemory.agent.runs.state import LocalState, OpenRun, Phase
from gitmemory.core.base import clock
from gitmemory.runner.agent import stop_orphaned_agent
from gitmemory.runner.liveness import is_agent_alive
from gitmemory.runner.signals import is_stopping

_POLL_SECONDS = 0.1
_STARTUP_SECONDS = 5  # how long a run may hold the lock before it records which root it is for
_RUNNER_OVERHEAD_SECONDS = 600  # how long a run may hold the lock after its agent's deadline


class Busy(Exception):
    """Another run, or the owner, is using the repository. The message says which."""


@contextmanager
def hold_run_lock(state: LocalState, root: str, should_wait: bool = True) -> Iterator[None]:
    """Hold the lock on behalf of the memory in the folder `root`. Raise Busy if it cannot be taken.

    With `should_wait`, wait for a run of another root to finish, and let an agent whose runner has died work on until
    its deadline. Without it, never wait, and stop such an agent at once.
    """
    state.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state.folder / "run.lock")
    waiting_since = clock.seconds()
    while not _try_acquire(lock):
        other_run = state.load_open_run()
        if not should_wait or is_stopping() or clock.seconds() >= _wait_deadline(other_run, root, waiting_since):
            holder = f"run {other_run.run}" if other_run else "another run"
            raise Busy(f"runs cannot overlap, and {holder} holds the lock")
        time.sleep(_POLL_SECONDS)

    try:
        _handle_orphaned_agent(state, should_wait)
        yield
    finally:
        lock.release()


def _try_acquire(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(timeout=0)
    except Timeout:
        return False
    return True


def _wait_deadline(other_run: OpenRun | None, root: str, waiting_since: float) -> float:
    """Return the time at which to stop waiting for the lock.

    A run of the same root is already doing this run's job, so this run is skipped at once. A run of another root is
    doing different work, so this run waits for it.
    """
    if not other_run:  # the holder has not recorded its root yet
        return waiting_since + _STARTUP_SECONDS if root else waiting_since
    if other_run.root == root:
        return waiting_since
    return max(waiting_since, other_run.deadline) + _RUNNER_OVERHEAD_SECONDS


def _handle_orphaned_agent(state: LocalState, should_wait: bool) -> None:
    """If an agent has outlived its runner, either stop it or raise Busy."""
    dead_run = state.load_open_run()
    if not dead_run or dead_run.phase != Phase.AGENT or not is_agent_alive(state):
        return
    if should_wait and clock.seconds() < dead_run.deadline:
        raise Busy(
            f"the gitmemory process of run {dead_run.run} died, but its agent is still working. "
            "No new run starts until that agent exits or reaches its time limit"
        )
    stop_orphaned_agent(state)
