"""Keeping two runs apart: a lock for this work tree, and a lease on the remote for other machines."""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from filelock import FileLock, Timeout

from gitmemory.repo.commits import trailers, with_trailers
from gitmemory.repo.disk import write_whole
from gitmemory.repo.remote import Remote, RemoteTrouble
from gitmemory.repo.writing import note_commit
from gitmemory.runs.agent import end_orphan, is_agent_alive
from gitmemory.store.state import Phase, State, timestamp


class Busy(Exception):
    """Another run has the turn. The message says which."""


@contextmanager
def turn(state: State) -> Iterator[None]:
    """An agent that outlived its runner keeps the turn until its deadline, and is then ended."""
    state.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state.folder / "run.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        running = state.open_run()
        raise Busy(f"run {running.run} holds the lock" if running else "another run holds the lock") from None
    try:
        if (dead := state.open_run()) and dead.phase == Phase.AGENT and is_agent_alive(state):
            if time.time() < dead.deadline:
                raise Busy(f"the agent of run {dead.run} outlived its runner, and holds the lock until its deadline")
            end_orphan(state)
        yield
    finally:
        lock.release()


def take_lease(remote: Remote, state: State, run: str, now: datetime, seconds: float) -> str:
    """Returns the lease's commit. One that has expired, or that a dead run of this clone left, is taken over."""
    token = state.folder / "holder"
    if not token.exists():
        write_whole(token, secrets.token_hex(8).encode())
    holder = token.read_text(encoding="ascii")
    terms = {"Run": run, "Holder": holder, "Expires": timestamp(now + timedelta(seconds=seconds))}
    lease = note_commit(remote.repository, with_trailers("Lease", terms))
    old = ""
    for _ in range(3):
        if remote.swap_lease(old, lease):
            return lease
        old, message = remote.lease() or ("", "")
        expires = "".join(trailers(message, "Expires"))
        if old and trailers(message, "Holder") != [holder] and expires > timestamp(now):
            raise Busy(
                f"run {''.join(trailers(message, 'Run'))} holds the lease on {remote.name}, at most until {expires}"
            )
    raise Busy(f"other runs keep taking the lease on {remote.name}")


def give_up_lease(remote: Remote, lease: str) -> None:
    with suppress(RemoteTrouble):  # then it expires
        remote.swap_lease(lease, "")
