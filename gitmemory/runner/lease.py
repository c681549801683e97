"""The lease, which keeps runs on different machines from overlapping.

The lease is a ref on the remote. It points at a commit whose trailers name the run, the clone that holds the lease,
and the time when it expires. A clone takes or releases the lease by an atomic compare-and-swap of that ref.
"""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from gitmemory.agent.runs.records import CLOCK_SKEW, is_dated_in_future
from gitmemory.agent.runs.remote import Remote, RemoteError
from gitmemory.agent.runs.state import Step, StepFailure, format_timestamp
from gitmemory.core.git.commits import format_commit_message
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.writing import create_message_commit
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.trailers import read_trailer_values
from gitmemory.runner.locks import Busy
from gitmemory.runner.workspace import Workspace

_MAX_DURATION = timedelta(days=7)  # no run takes this long, so a longer lease was written by a wrong clock
_MAX_ATTEMPTS = 3
_ADVICE = "let the remote accept pushes under refs/gitmemory/, and run `gitmemory tick`."


@contextmanager
def hold_lease(workspace: Workspace, remote: Remote, seconds: float) -> Iterator[None]:
    """Hold the lease for at most `seconds`. Raise Busy if another run holds it.

    If the remote fails, report that and go on without the lease. Overlapping runs are merged, so no work is lost.
    """
    try:
        lease = _acquire(workspace, remote, seconds)
        workspace.state.set_step_failure(Step.LEASE, failure=None)
    except RemoteError as error:
        lease = ""
        advice = f'{_ADVICE} Or set `overlap = "merge"` under [run] in the config.'
        _report_problem(
            workspace,
            f"Running without the lease (the lock on the remote that keeps other clones from running): {error}",
            advice,
        )

    try:
        yield
    finally:
        try:
            if lease:
                _release(workspace, remote, lease)
        except RemoteError as error:
            message = (
                "The lease (this run's lock on the remote) could not be given up, "
                f"so other clones skip their runs until it expires: {error}"
            )
            _report_problem(workspace, message, _ADVICE)


def clear_stale_lease(workspace: Workspace, remote: Remote, may_be_left_over: bool) -> None:
    """Take and release the lease, to clear an earlier lease error or a lease that a dead run left behind.

    Pass `may_be_left_over` if a run of this clone may just have been killed while it held the lease.
    """
    has_lease_error = Step.LEASE in workspace.state.load_step_failures()
    may_hold_lease = may_be_left_over and _clone_id_file(workspace).exists()
    if not has_lease_error and not may_hold_lease:
        return

    with suppress(RemoteError):
        with suppress(Busy):  # another run holds the lease, which also shows that leases work
            lease = _acquire(workspace, remote, seconds=0)
            _release(workspace, remote, lease)
        workspace.state.set_step_failure(Step.LEASE, failure=None)


def _acquire(workspace: Workspace, remote: Remote, seconds: float) -> str:
    """Take the lease and return its commit. Replace a lease that has expired, or that a dead run of this clone left."""
    new_lease = _create_lease_commit(workspace, seconds)
    current_lease = ""
    now = workspace.now
    for _ in range(_MAX_ATTEMPTS):
        if remote.swap_lease(current_lease, new_lease):
            return new_lease

        current_lease, message = remote.fetch_lease() or ("", "")
        if not current_lease:
            continue
        run_id = "".join(read_trailer_values(message, "Run"))
        expires = "".join(read_trailer_values(message, "Expires"))
        is_from_this_clone = read_trailer_values(message, "Holder") == [_clone_id(workspace)]
        if is_from_this_clone or expires <= format_timestamp(now):
            continue

        has_wrong_clock = is_dated_in_future(run_id, now) or expires >= format_timestamp(now + _MAX_DURATION)
        if not has_wrong_clock:
            raise Busy(
                f"runs cannot overlap, and run {run_id} holds the lease (a lock) on {remote.name}, "
                f"at most until {expires}"
            )
        workspace.report_rescue(
            f"Run {run_id} locked the remote from a machine whose clock was ahead, so that lock was taken over."
        )
    raise Busy(f"runs cannot overlap, and other runs keep taking the lease (a lock) on {remote.name}")


def _release(workspace: Workspace, remote: Remote, lease: str) -> None:
    try:
        remote.swap_lease(lease, new="")
    except RemoteError:
        # A server that does not allow deleting refs may still accept a lease that has already expired.
        expired_lease = _create_lease_commit(workspace, -CLOCK_SKEW.total_seconds())
        remote.swap_lease(lease, expired_lease)


def _report_problem(workspace: Workspace, message: str, advice: str) -> None:
    workspace.report_problem(message)
    workspace.state.set_step_failure(Step.LEASE, StepFailure(redact(message), advice, format_timestamp(workspace.now)))


def _create_lease_commit(workspace: Workspace, seconds: float) -> str:
    expires = format_timestamp(workspace.now + timedelta(seconds=seconds))
    fields = {"Run": workspace.context.run, "Holder": _clone_id(workspace), "Expires": expires}
    return create_message_commit(workspace.repository, format_commit_message("Lease", fields))


def _clone_id(workspace: Workspace) -> str:
    """Return the random id by which this clone recognizes its own leases. It is created on first use."""
    file = _clone_id_file(workspace)
    if not file.exists():
        write_atomically(file, secrets.token_hex(8).encode())
    return file.read_text(encoding="ascii")


def _clone_id_file(workspace: Workspace) -> Path:
    return workspace.state.folder / "holder"
