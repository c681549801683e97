"""Keeping runs on different machines apart, by a ref on the remote."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from gitmemory.agent.runs.records import CLOCK_SKEW, is_ahead
from gitmemory.agent.runs.remote import Remote, RemoteTrouble
from gitmemory.agent.runs.state import EventKind, Step, Trouble, timestamp
from gitmemory.core.git.commits import with_trailers
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.writing import note_commit
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.trailers import trailers
from gitmemory.runner.locks import Busy
from gitmemory.runner.workspace import Workspace

_LONGEST = timedelta(days=7)  # no run takes so long, so a lease that says so has a wrong date
_MEND = "let the remote take pushes under refs/gitmemory/, and run `gitmemory tick`."


@contextmanager
def leased(workspace: Workspace, remote: Remote, seconds: float) -> Iterator[None]:
    """A run goes on without a lease that cannot be taken, and says so: an overlap is merged, and loses nothing."""
    try:
        lease = _take(workspace, remote, seconds)
        workspace.state.set_trouble(Step.LEASE, None)
    except RemoteTrouble as trouble:
        lease = ""
        _report(workspace, f"Running without the lease: {trouble}", f'{_MEND} Or set overlap = "merge" under [run].')
    try:
        yield
    finally:
        try:
            if lease:
                _release(workspace, remote, lease)
        except RemoteTrouble as trouble:
            _report(
                workspace, f"The lease could not be given up, so other clones skip until it expires: {trouble}", _MEND
            )


def try_again(workspace: Workspace, remote: Remote, is_left_over: bool) -> None:
    """End a trouble with the lease, if it can now be taken and given up. So goes one that a dead run left over."""
    if Step.LEASE in workspace.state.troubles() or (is_left_over and (workspace.state.folder / "holder").exists()):
        with suppress(RemoteTrouble):
            with suppress(Busy):  # then it is another run's, and works
                _release(workspace, remote, _take(workspace, remote, 0))
            workspace.state.set_trouble(Step.LEASE, None)


def _take(workspace: Workspace, remote: Remote, seconds: float) -> str:
    """One that has expired, or that a dead run of this clone left, is taken over."""
    lease, old, now = _terms(workspace, seconds), "", workspace.now
    for _ in range(3):
        if remote.swap_lease(old, lease):
            return lease
        old, message = remote.lease() or ("", "")
        run, expires = ("".join(trailers(message, key)) for key in ("Run", "Expires"))
        if not old or trailers(message, "Holder") == [_holder(workspace)] or expires <= timestamp(now):
            continue
        if not is_ahead(run, now) and expires < timestamp(now + _LONGEST):
            raise Busy(f"policy lock: run {run} holds the lease on {remote.name}, at most until {expires}")
        workspace.rescued(f"The lease of run {run} was written by a clock that was ahead, and was taken over.")
    raise Busy(f"policy lock: other runs keep taking the lease on {remote.name}")


def _release(workspace: Workspace, remote: Remote, lease: str) -> None:
    """A server that allows no deletion may still take a lease that has expired."""
    try:
        remote.swap_lease(lease, "")
    except RemoteTrouble:
        remote.swap_lease(lease, _terms(workspace, -CLOCK_SKEW.total_seconds()))


def _report(workspace: Workspace, text: str, mend: str) -> None:
    workspace.tell(EventKind.TROUBLE, text)
    workspace.state.set_trouble(Step.LEASE, Trouble(redact(text), mend, timestamp(workspace.now)))


def _terms(workspace: Workspace, seconds: float) -> str:
    expires = timestamp(workspace.now + timedelta(seconds=seconds))
    return note_commit(
        workspace.repository,
        with_trailers("Lease", {"Run": workspace.context.run, "Holder": _holder(workspace), "Expires": expires}),
    )


def _holder(workspace: Workspace) -> str:
    token = workspace.state.folder / "holder"
    if not token.exists():
        write_whole(token, secrets.token_hex(8).encode())
    return token.read_text(encoding="ascii")
