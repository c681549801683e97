"""The state that gitmemory keeps about runs in a clone's git folder. None of it is committed.

It includes the pause flag, the run in progress, steps that keep failing, and the events that have not yet been written
to a run record (the committed file that describes a run).
"""

from __future__ import annotations

import inspect
import json
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple, TypeVar

from gitmemory.agent.runs.context import RunContext
from gitmemory.core.base import clock
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import OPEN_RUN_FOLDER
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.repository import Repository

T = TypeVar("T")

BUSY = "busy"  # the cause of a start that was skipped because another run or the owner was using the repository

_MISSING_OR_DAMAGED = (FileNotFoundError, NotADirectoryError, ValueError, TypeError)


class EventKind(StrEnum):
    """The things that can happen to a run."""

    FIRE = auto()  # it started
    COMPLETE = auto()
    FAIL = auto()
    TIMEOUT = auto()
    SKIP = auto()
    RECOVER = auto()  # the work of a crashed run was saved
    MERGE = auto()
    RESCUE = auto()  # work that could not be merged was set aside
    TROUBLE = auto()  # some step, such as the push, failed

    def create_event(self, run: str, moment: datetime, detail: str = "", cause: str = "") -> RunEvent:
        """Return a new event of this kind."""
        return RunEvent(self.value, run, format_timestamp(moment), detail, cause)


class Phase(StrEnum):
    """How far a run has got. After a crash, this says whether there is anything to recover."""

    AGENT = auto()  # the agent has started, so there may be work to save
    SYNC = auto()  # only git commands are running


@dataclass(frozen=True)
class RunEvent:
    """Something that happened to a run.

    `event` is fire, complete, fail, timeout, skip, recover, merge, rescue or trouble. For a skip, `cause` is "busy" if
    another run or the owner was using the repository.
    """

    event: str
    run: str
    time: str
    detail: str = ""
    cause: str = ""


class Step(StrEnum):
    """The steps of a run that can keep failing even though the agent itself succeeds."""

    SAVE = auto()
    LEASE = auto()  # taking the lock that the clones share
    PULL = auto()
    PUSH = auto()


def get_delivery_step(name: str) -> str:
    """Return the name of the step that sends a message to the configured delivery `name`."""
    return f"delivery {name}"


class FailedCheck(NamedTuple):
    """A check from the owner's config that is failing."""

    name: str
    failure: str  # how it failed
    since: str


class StepFailure(NamedTuple):
    """The failure of one step of a run. It is kept until that step next succeeds."""

    text: str  # what went wrong
    fix: str  # how to fix it
    since: str
    remote_tip: str = ""  # as known at the time; if it has changed, then someone has reached the remote since


@dataclass
class OpenRun:
    """The run that is in progress.

    It is saved before the run changes anything, and removed last. So if a new run finds one, the earlier run crashed.
    Other releases read these fields, so they must not be renamed.
    """

    run: str  # the run's id
    started: str
    phase: str = Phase.SYNC
    read: str = ""  # the commit that the run started from
    deadline: float = 0
    restore_seconds: float = 0  # the time taken to prepare the agent's prompt
    task: str = ""
    conversation: str = ""
    schedule: str = ""
    client: str = ""  # such as "claude", if the command starts a known client
    transcript: bool = False  # whether to keep a transcript of the run
    root: str = ""  # the memory's folder, or "" if that is the repository root

    @property
    def context(self) -> RunContext:
        return RunContext(self.run, self.read, root=self.root)


def format_timestamp(moment: datetime) -> str:
    """Format a time in UTC, as in "2026-03-02T09:00:00.000+00:00"."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def load_dataclass(dataclass_type: Callable[..., T], file: Path) -> T:
    """Create a dataclass from a JSON file. Ignore unknown fields, which another release may have written."""
    known_names = inspect.signature(dataclass_type).parameters
    fields = json.loads(file.read_bytes())
    return dataclass_type(**{name: value for name, value in fields.items() if name in known_names})


class LocalState:
    """Reads and writes the state files.

    A repository can have several work trees and several memories. Each work tree has at most one open run, for any
    of the memories. A pause belongs to one memory, and applies in every work tree.
    """

    def __init__(self, repository: Repository) -> None:
        self.folder = repository.git_dir / "gitmemory" / "state"
        self.run_folder = repository.git_dir / OPEN_RUN_FOLDER  # has the agent's input, output and process id
        self.baseline_file = self.run_folder / "baseline.json"
        self._pause_file = repository.state_dir / repository.root.state_subfolder / "paused"
        self._open_run_file = self.folder / "run.json"

        memory_folder = self.folder / repository.root.state_subfolder
        self._events_folder = memory_folder / "events"
        self._failures_file = memory_folder / "troubles.json"
        self._checks_file = memory_folder / "checks.json"
        self._notified_file = memory_folder / "notified"

    # The pause

    def pause(self, reason: str) -> None:
        write_atomically(self._pause_file, reason.encode(errors="replace"))

    def resume(self) -> bool:
        """End the pause, and return whether there was one."""
        was_paused = self._pause_file.exists()
        self._pause_file.unlink(missing_ok=True)
        return was_paused

    def get_pause_reason(self) -> str | None:
        """Return the reason for the pause, which may be empty, or None if runs are not paused."""
        if not self._pause_file.exists():
            return None
        return self._pause_file.read_text(encoding="utf-8")

    def get_pause_time(self) -> str:
        return format_timestamp(datetime.fromtimestamp(clock.modification_time(self._pause_file), UTC))

    # The run in progress

    def load_open_run(self) -> OpenRun | None:
        """Return the run that has started and not finished, if there is one."""
        try:
            return load_dataclass(OpenRun, self._open_run_file)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, TypeError, AttributeError):
            raise FileError(
                f"{self._open_run_file} is damaged, so the last run cannot be closed. "
                "Commit any changes that the run left, and then delete the damaged file"
            ) from None

    def save_open_run(self, run: OpenRun) -> None:
        write_atomically(self._open_run_file, json.dumps(asdict(run)).encode())

    def delete_open_run(self) -> None:
        """Delete the state of the run in progress."""
        self._open_run_file.unlink(missing_ok=True)
        shutil.rmtree(self.run_folder, ignore_errors=True)

    # Events that are not in a run record yet

    def log_event(self, event: RunEvent) -> None:
        # Each event has its own file, so that a skipped start can log its event without taking a lock.
        file = self._events_folder / f"{clock.nanoseconds()}-{event.event}-{event.run}.json"
        write_atomically(file, json.dumps(asdict(event)).encode())

    def load_pending_events(self) -> list[RunEvent]:
        """Return the events that are not in a run record yet, oldest first."""
        return sorted(self._read_event_files().values(), key=lambda event: event.time)

    def delete_events(self, events: Collection[RunEvent]) -> None:
        """Delete these events, once they have been written to a run record."""
        for file, event in self._read_event_files().items():
            if event in events:
                file.unlink(missing_ok=True)

    def _read_event_files(self) -> dict[Path, RunEvent]:
        event_by_file = {}
        for file in sorted(self._events_folder.glob("*.json")):
            with suppress(OSError, ValueError, TypeError):
                event_by_file[file] = RunEvent(**json.loads(file.read_bytes()))
        return event_by_file

    # Failing steps and checks

    def load_step_failures(self) -> dict[str, StepFailure]:
        """Return the failure of each step that failed when it was last tried, by the step's name."""
        try:
            fields_by_step = json.loads(self._failures_file.read_bytes())
            return {step: StepFailure(*fields) for step, fields in fields_by_step.items()}
        except _MISSING_OR_DAMAGED:
            return {}

    def set_step_failure(self, step: str, failure: StepFailure | None) -> None:
        """Record that a step failed or, with None, that it succeeded."""
        failure_by_step = self.load_step_failures()
        previous = failure_by_step.pop(step, None)
        if failure and previous:
            failure_by_step[step] = failure._replace(since=previous.since)  # keep the time of the first failure
        elif failure:
            failure_by_step[step] = failure

        if failure or previous:
            write_atomically(self._failures_file, json.dumps(failure_by_step).encode())

    def load_check_results(self) -> tuple[str, list[FailedCheck]]:
        """Return the time at which the owner's checks were last run in this clone, and the checks that failed."""
        try:
            checked_at, rows = json.loads(self._checks_file.read_bytes())
            return checked_at, [FailedCheck(*row) for row in rows]
        except _MISSING_OR_DAMAGED:
            return "", []

    def save_check_results(self, moment: datetime, failed: list[FailedCheck]) -> None:
        write_atomically(self._checks_file, json.dumps([format_timestamp(moment), failed]).encode())

    # Notifications

    def load_notified_ids(self) -> set[str]:
        """Return the ids of the unresolved alerts that have already been sent to the owner."""
        if not self._notified_file.exists():
            return set()
        return set(self._notified_file.read_text(encoding="utf-8").splitlines())

    def save_notified_ids(self, need_ids: Collection[str]) -> None:
        write_atomically(self._notified_file, "\n".join(sorted(need_ids)).encode())


def is_running(state: LocalState) -> bool:
    """Return whether some process holds the run lock."""
    from filelock import FileLock, Timeout

    if not state.folder.exists():
        return False
    try:
        with FileLock(state.folder / "run.lock").acquire(timeout=0):
            return False
    except Timeout:
        return True
