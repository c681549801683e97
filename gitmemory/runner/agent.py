"""Start, watch and stop the agent's process.

The agent's input and output are files rather than pipes, so nothing that it prints is lost if the runner dies.
"""

from __future__ import annotations

import json
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmemory.agent.runs.records import Metric, Outcome, parse_metric
from gitmemory.agent.runs.state import LocalState
from gitmemory.agent.shell import search_path_for_agent, wait_for_exit
from gitmemory.core.base.names import METRICS_VARIABLE
from gitmemory.core.git.children import signal_group
from gitmemory.core.git.repository import environment_without_repository
from gitmemory.core.text.patterns import regex
from gitmemory.runner.liveness import is_agent_alive
from gitmemory.runner.signals import exit_status_for_signal, is_stopping, stop_status

_TIMEOUT_STATUS = 124  # the exit status that timeout(1) uses
_MAX_READ_BYTES = 200_000

# A grace period is the time between SIGINT and SIGKILL.
_MIN_TIMEOUT_GRACE_SECONDS = 2
_MAX_TIMEOUT_GRACE_SECONDS = 10
_STOP_GRACE_SECONDS = 2  # GitHub kills a cancelled job after ten seconds, and the work must be pushed by then
_ORPHAN_GRACE_SECONDS = 2
_POLL_SECONDS = 0.02

_MAX_METRICS = 50
_MAX_METRIC_NAME_CHARS = 60
_MAX_METRIC_VALUE_CHARS = 200
_MAX_COST_SEARCH_CHARS = 2_000_000  # how much of the metrics file is in memory at once
_COST_IN_UNREADABLE_JSON = "in JSON that is too large or not valid"

# A line such as "cost=0.42" or "orders shipped: 3".
_METRIC_LINE = regex(r"(?m)^\s*([\w .-]{1,60}?) *[=:] *(\S.*?)\s*$")
# "cost=0.42" or "cost: 0.42". The group is the value.
_COST_LINE = regex(r"\s*cost *[=:] *(\S.*)")
_JSON_COST_KEY = regex(r'"cost"\s*:')
# The text before the first whitespace: "ld" in "ld and so on".
_FIRST_WORD = regex(r"^\S{0,2000}")

# A shell writes its own process id to a file and then becomes the agent. So the agent never runs unrecorded.
_LAUNCHER = ("/bin/sh", "-c", 'echo $$ > "$1" && shift && exec "$@"', "gitmemory")


class Ending(NamedTuple):
    """How the agent ended."""

    outcome: Outcome
    status: int | None  # the exit status, or None if it is not known
    reason: str = ""  # why the agent failed, if the status does not explain that


def run_agent(
    state: LocalState,
    command: Sequence[str],
    *,
    folder: Path,
    prompt: str,
    variables: Mapping[str, str],
    timeout: float,
    liveness_fd: int,
) -> Ending:
    """Run the agent until it exits, it times out or a signal stops the run, and return how it ended.

    The agent inherits `liveness_fd`, and so holds the liveness lock for as long as it is alive.
    """
    if is_stopping():
        return Ending(Outcome.INTERRUPTED, stop_status())

    run_folder = state.run_folder
    (run_folder / "prompt").write_bytes(prompt.encode(errors="replace"))
    environment = {
        **environment_without_repository(),
        **variables,
        "PATH": search_path_for_agent(),
        METRICS_VARIABLE: str(run_folder / "metrics"),
    }
    is_sigint_ignored = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    with (
        (run_folder / "prompt").open("rb") as stdin,
        (run_folder / "output").open("ab") as stdout,
        (run_folder / "errors").open("ab") as stderr,
    ):
        process = subprocess.Popen(
            [*_LAUNCHER, str(run_folder / "pid"), *command],
            cwd=folder,
            env=environment,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            pass_fds=[liveness_fd],
            start_new_session=True,
            preexec_fn=_stop_ignoring_sigint if is_sigint_ignored else None,
        )

    status = wait_for_exit(process, timeout, is_stopping)
    if status == 0:
        return Ending(Outcome.COMPLETE, status=0)
    if status is not None and not is_stopping():
        if status < 0:  # Popen's way of saying that a signal killed the process
            status = exit_status_for_signal(-status)
        return Ending(Outcome.FAILED, status)

    _stop_agent(process, timeout)
    if is_stopping():
        return Ending(Outcome.INTERRUPTED, stop_status())
    return Ending(Outcome.TIMEOUT, _TIMEOUT_STATUS)


def _stop_ignoring_sigint() -> None:
    """Let the agent notice the interrupt at its timeout.

    A shell script starts a background job with SIGINT ignored, and the agent would inherit that.
    """
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _stop_agent(process: subprocess.Popen[bytes], timeout: float) -> None:
    """Interrupt the agent's process group, give it a moment to exit, and then kill it."""
    signal_group(process.pid, signal.SIGINT)
    if not is_stopping():
        grace_seconds = min(_MAX_TIMEOUT_GRACE_SECONDS, max(_MIN_TIMEOUT_GRACE_SECONDS, timeout / 10))
        wait_for_exit(process, grace_seconds, is_stopping)
    if is_stopping():  # a stop signal may also have arrived during the wait above
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_GRACE_SECONDS)
    signal_group(process.pid, signal.SIGKILL)
    process.wait()


def read_agent_pid(state: LocalState) -> int | None:
    pid = read_run_file(state, "pid").strip()
    return int(pid) if pid.isdigit() else None


def stop_orphaned_agent(state: LocalState) -> None:
    """Stop an agent that is still running although its runner has died."""
    pid = read_agent_pid(state)
    if not pid:
        return
    for signal_number in (signal.SIGINT, signal.SIGKILL):
        signal_group(pid, signal_number)
        deadline = time.monotonic() + _ORPHAN_GRACE_SECONDS
        while is_agent_alive(state) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


def read_run_file(state: LocalState, name: str, max_bytes: int = _MAX_READ_BYTES) -> str:
    """Return the last `max_bytes` of one of the run's files, such as "output" or "errors". Secrets are not masked."""
    path = state.run_folder / name
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        skipped_bytes = file.seek(max(0, path.stat().st_size - max_bytes))
        text = file.read(max_bytes).decode(errors="replace")
    if not skipped_bytes:
        return text
    # Drop the word that was cut in two: half of a secret would not be recognized and masked.
    return "… " + _FIRST_WORD.sub("", text)


def read_metrics(state: LocalState, mask: Callable[[str], str]) -> dict[str, Metric]:
    """Return what the agent wrote to its metrics file, either as a JSON object or as name=value lines.

    Only the first metrics are returned, and the cost. The budget depends on the cost, so no limit drops it.
    """
    path = state.run_folder / "metrics"
    if not path.is_file():
        return {}

    text = mask(_read_first_lines(path))
    pairs = list(_parse_json_object(text).items()) or _METRIC_LINE.findall(text)
    values = {name: _format_value(value) for name, value in pairs[:_MAX_METRICS]}
    if cost := _find_cost(path):
        values["cost"] = mask(cost)
    return {
        name[:_MAX_METRIC_NAME_CHARS]: parse_metric(value[:_MAX_METRIC_VALUE_CHARS]) for name, value in values.items()
    }


def _read_first_lines(path: Path) -> str:
    """Return the start of a file. No line is cut in two, because half of a secret would not be masked."""
    with path.open("rb") as file:
        data = file.read(_MAX_READ_BYTES)
        if file.read(1):
            data, _, _ = data.rpartition(b"\n")
    return data.decode(errors="replace")


def _find_cost(path: Path) -> str:
    """Return the last cost in a metrics file of any size, or "" if it has none. Secrets are not masked.

    For a cost in JSON that cannot be parsed, return words that say so. The run is then listed as not counted.
    """
    with path.open(encoding="utf-8", errors="replace") as file:
        fields = _parse_json_object(file.read(_MAX_COST_SEARCH_CHARS))
        cost = _format_value(fields.get("cost", ""))

        file.seek(0)
        while line := file.readline(_MAX_COST_SEARCH_CHARS):
            if match := _COST_LINE.match(line):
                cost = match[1].strip()
            elif not cost and not fields and _JSON_COST_KEY.search(line):
                cost = _COST_IN_UNREADABLE_JSON
    return cost


def _parse_json_object(text: str) -> dict[str, object]:
    """Return the fields of a JSON object, or no fields if the text is anything else."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _format_value(value: object) -> str:
    return json.dumps(value) if isinstance(value, dict | list) else str(value)
