"""The agent's process. Its input and output are files, so nothing that it says is lost if the runner dies."""

from __future__ import annotations

import json
import re
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from gitmemory.agent.runs.records import Metric, Outcome, as_metric
from gitmemory.agent.runs.state import LocalState
from gitmemory.agent.shell import agents_path, wait_for
from gitmemory.core.base.names import METRICS_VARIABLE
from gitmemory.core.git.children import signal_group
from gitmemory.core.git.repository import neutral_environment
from gitmemory.runner.liveness import is_agent_alive
from gitmemory.runner.stopping import is_stopping, stop_status

_TIMED_OUT = 124  # as timeout(1) exits
_MOST_BYTES = 200_000
_GRACE_WHEN_STOPPED = 2  # seconds; GitHub kills a cancelled job after ten, and the work must be pushed by then
# The agent notes its own process id, so that there is no moment at which it runs unknown.
_LAUNCHER = ("/bin/sh", "-c", 'echo $$ > "$1" && shift && exec "$@"', "gitmemory")


class Ending(NamedTuple):
    outcome: Outcome
    status: int | None
    why: str = ""  # it failed, if its status does not say


def supervise(
    state: LocalState,
    command: Sequence[str],
    folder: Path,
    prompt: str,
    env: Mapping[str, str],
    timeout: float,
    alive: int,
) -> Ending:
    """Run the agent until it ends, times out or the run is stopped, and return which.

    The agent inherits the descriptor `alive`, and so holds the liveness lock for as long as it lives.
    """
    if is_stopping():
        return Ending(Outcome.INTERRUPTED, stop_status())
    files = state.run_folder
    (files / "prompt").write_bytes(prompt.encode(errors="replace"))
    environment = {**neutral_environment(), **env, "PATH": agents_path(), METRICS_VARIABLE: str(files / "metrics")}
    with ExitStack() as stack:
        modes = {"prompt": "rb", "output": "ab", "errors": "ab"}
        stdin, stdout, stderr = (stack.enter_context((files / name).open(mode)) for name, mode in modes.items())
        process = subprocess.Popen(
            [*_LAUNCHER, str(files / "pid"), *command],
            cwd=folder,
            env=environment,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            pass_fds=[alive],
            start_new_session=True,
        )
    status = wait_for(process, timeout, is_stopping)
    if status == 0:
        return Ending(Outcome.COMPLETE, 0)
    if status is not None and not is_stopping():
        return Ending(Outcome.FAILED, status if status > 0 else 128 - status)
    signal_group(process.pid, signal.SIGINT)
    if not is_stopping():
        wait_for(process, min(10, max(2, timeout / 10)), is_stopping)
    if is_stopping():
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_WHEN_STOPPED)
    signal_group(process.pid, signal.SIGKILL)
    process.wait()
    if is_stopping():
        return Ending(Outcome.INTERRUPTED, stop_status())
    return Ending(Outcome.TIMEOUT, _TIMED_OUT)


def agents_process(state: LocalState) -> int | None:
    pid = said(state, "pid").strip()
    return int(pid) if pid.isdigit() else None


def end_orphan(state: LocalState) -> None:
    if not (pid := agents_process(state)):
        return
    for number in (signal.SIGINT, signal.SIGKILL):
        signal_group(pid, number)
        deadline = time.monotonic() + 2
        while is_agent_alive(state) and time.monotonic() < deadline:
            time.sleep(0.02)


def said(state: LocalState, name: str, most_bytes: int = _MOST_BYTES) -> str:
    """The end of the agent's "prompt", "output" or "errors". Nothing in it is masked yet."""
    place = state.run_folder / name
    if not place.is_file():
        return ""
    with place.open("rb") as file:
        skipped = file.seek(max(0, place.stat().st_size - most_bytes))
        text = file.read(most_bytes).decode(errors="replace")
    return "… " + re.sub(r"^\S{0,2000}", "", text) if skipped else text  # half a token would escape the mask


def metrics(state: LocalState, mask: Callable[[str], str]) -> dict[str, Metric]:
    """What the agent wrote to its metrics file: a JSON object, or lines of name=value."""
    text = mask(said(state, "metrics"))
    try:
        pairs = list(json.loads(text).items())
    except (ValueError, AttributeError, RecursionError):
        pairs = re.findall(r"(?m)^\s*([\w .-]{1,60}?) *[=:] *(\S.*?)\s*$", text)
    texts = {name: json.dumps(value) if isinstance(value, dict | list) else str(value) for name, value in pairs[:50]}
    return {name[:60]: as_metric(text[:200]) for name, text in texts.items()}
