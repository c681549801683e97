"""Starting git and other short-lived children, so that a signal which stops a run does not break its saving."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGHUP", "SIGINT", "SIGTERM")]
TRIES = 3  # of a child that stop signals keep killing
_MAY_PROMPT = {"fetch", "push", "ls-remote", "commit-tree"}  # ssh or a signer may ask for a passphrase

_shelters: list[None] = []  # one for each run that is open, in any thread


@contextmanager
def sheltering() -> Iterator[None]:
    """Start children in sessions of their own, where a signal to our process group does not reach them."""
    _shelters.append(None)
    try:
        yield
    finally:
        _shelters.pop()


def is_sheltering() -> bool:
    return bool(_shelters)


def should_retry(status: int) -> bool:
    """Return whether a stop signal killed a child that a run needs.

    A child is in our group for an instant as it starts, and systemd signals every process of a service.
    """
    return is_sheltering() and -status in STOP_SIGNALS


def run_child(
    command: Sequence[str],
    folder: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Run a program to its end, and return its status and output.

    A session of its own has no terminal. So a command that may prompt there stays in our group for its first try.
    """
    needs_terminal = not _MAY_PROMPT.isdisjoint(command) and any(map(os.isatty, range(3)))
    for _ in range(TRIES):
        done = _run_once(command, folder, env, stdin, timeout, is_apart=is_sheltering() and not needs_terminal)
        if not should_retry(done.returncode):
            break
        needs_terminal = False
    return done


def signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def _run_once(
    command: Sequence[str],
    folder: Path | str | None,
    env: Mapping[str, str] | None,
    stdin: bytes,
    timeout: float | None,
    is_apart: bool,
) -> subprocess.CompletedProcess[bytes]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=is_apart
    ) as process:
        try:
            out, err = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            if is_apart:
                signal_group(process.pid, signal.SIGKILL)
            process.kill()
            out, err = b"", f"no answer in {timeout:g} seconds".encode()
        except BaseException:
            if is_apart:  # a Ctrl-C has not reached it; after SIGTERM, git removes its locks
                signal_group(process.pid, signal.SIGTERM)
                process.wait()
            raise
    return subprocess.CompletedProcess(command, process.returncode, out, err)
