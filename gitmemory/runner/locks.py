"""Keeping two runs out of one work tree."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import BaseFileLock, FileLock, Timeout

from gitmemory.agent.runs.state import LocalState, OpenRun, Phase
from gitmemory.core.base import clock
from gitmemory.runner.agent import end_orphan
from gitmemory.runner.liveness import is_agent_alive
from gitmemory.runner.stopping import is_stopping

_POLL, _OPENING, _AROUND_AN_AGENT = 0.1, 5, 600  # seconds


class Busy(Exception):
    """Another run, or the owner, has the turn. The message says which."""


@contextmanager
def turn(state: LocalState, root: str, is_patient: bool = True) -> Iterator[None]:
    """An agent that outlived its runner is ended: at its deadline if the caller `is_patient`, and else at once."""
    state.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state.folder / "run.lock")
    asked = clock.seconds()
    while not _is_taken(lock):
        running = state.open_run()
        if not is_patient or is_stopping() or clock.seconds() >= _patience(running, root, asked):
            raise Busy(f"policy lock: {f'run {running.run}' if running else 'another run'} holds the lock")
        time.sleep(_POLL)
    try:
        if (dead := state.open_run()) and dead.phase == Phase.AGENT and is_agent_alive(state):
            if is_patient and clock.seconds() < dead.deadline:
                raise Busy(
                    f"policy lock: the agent of run {dead.run} outlived its runner, "
                    "and holds the lock until its deadline"
                )
            end_orphan(state)
        yield
    finally:
        lock.release()


def _is_taken(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(timeout=0)
    except Timeout:
        return False
    return True


def _patience(running: OpenRun | None, root: str, asked: float) -> float:
    """Until when to wait. A run of another root does other work, so this one waits its turn, and does not skip."""
    if not running:  # it has yet to say whose it is
        return asked + _OPENING * bool(root)
    if running.root == root:
        return asked
    return max(asked, running.deadline) + _AROUND_AN_AGENT
