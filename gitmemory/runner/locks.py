"""Keeping two runs out of one work tree."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from gitmemory.runlog.state import LocalState, Phase
from gitmemory.runner.agent import end_orphan
from gitmemory.runner.liveness import is_agent_alive


class Busy(Exception):
    """Another run, or the owner, has the turn. The message says which."""


@contextmanager
def turn(state: LocalState, is_patient: bool = True) -> Iterator[None]:
    """An agent that outlived its runner is ended: at its deadline if the caller `is_patient`, and else at once."""
    state.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state.folder / "run.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        running = state.open_run()
        raise Busy(f"policy lock: {f'run {running.run}' if running else 'another run'} holds the lock") from None
    try:
        if (dead := state.open_run()) and dead.phase == Phase.AGENT and is_agent_alive(state):
            if is_patient and time.time() < dead.deadline:
                raise Busy(
                    f"policy lock: the agent of run {dead.run} outlived its runner, "
                    "and holds the lock until its deadline"
                )
            end_orphan(state)
        yield
    finally:
        lock.release()
