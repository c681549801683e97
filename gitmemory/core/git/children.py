"""Run git and other short-lived child processes.

When a signal such as Ctrl-C stops a run of the agent, gitmemory still has to commit the agent's work. So during a run,
children are shielded: they start in their own session, where a signal to our process group does not reach them.
"""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGHUP", "SIGINT", "SIGTERM")]
MAX_CHILD_ATTEMPTS = 3  # how many times to start a child that stop signals keep killing

_PROMPTING_COMMANDS = {"fetch", "push", "ls-remote", "commit-tree"}  # ssh or a signing program may ask for a passphrase
_STANDARD_STREAMS = (0, 1, 2)

# This has one item for each open `shield_children` block in any thread. Unlike `+= 1`, append and pop are atomic.
_open_shields: list[None] = []


@contextmanager
def shield_children() -> Iterator[None]:
    """Within this block, start each child in its own session, so that signals to our process group miss it."""
    _open_shields.append(None)
    try:
        yield
    finally:
        _open_shields.pop()


def are_children_shielded() -> bool:
    return bool(_open_shields)


def should_retry(status: int) -> bool:
    """Return whether a child's exit status means that a stop signal killed it despite the shield.

    This can happen because a child is in our process group for an instant as it starts, and because systemd signals
    every process of a service.
    """
    return are_children_shielded() and -status in STOP_SIGNALS


def run_child(
    command: Sequence[str],
    folder: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Run a program until it exits, and return its status and output. During a run, retry if a stop signal kills it."""
    # A new session has no terminal, so a command that may prompt is not shielded on its first attempt.
    may_prompt = any(word in _PROMPTING_COMMANDS for word in command)
    needs_terminal = may_prompt and any(os.isatty(stream) for stream in _STANDARD_STREAMS)

    for _ in range(MAX_CHILD_ATTEMPTS):
        new_session = are_children_shielded() and not needs_terminal
        result = _run_once(command, folder, env, stdin, timeout, new_session)
        if not should_retry(result.returncode):
            break
        needs_terminal = False
    return result


def signal_group(leader_pid: int, signal_number: int) -> None:
    """Send a signal to a process group, unless the group is gone or is not ours to signal."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader_pid, signal_number)


def _run_once(
    command: Sequence[str],
    folder: Path | str | None,
    env: Mapping[str, str] | None,
    stdin: bytes,
    timeout: float | None,
    new_session: bool,
) -> subprocess.CompletedProcess[bytes]:
    with subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=new_session,
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            if new_session:
                signal_group(process.pid, signal.SIGKILL)
            process.kill()
            stdout = b""
            stderr = f"no answer in {timeout:g} seconds".encode()
        except BaseException:
            if new_session:
                # A Ctrl-C did not reach the child, so stop it here. SIGTERM lets git remove its lock files.
                signal_group(process.pid, signal.SIGTERM)
                process.wait()
            raise
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)
