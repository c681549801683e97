"""The local state: the pause flag, the run that is open, standing troubles, and events waiting for a record."""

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
from gitmemory.core.base.names import RUN_FOLDER
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.repository import Repository

T = TypeVar("T")

BUSY = "busy"


class EventKind(StrEnum):
    """The kinds of event."""

    FIRE = auto()
    COMPLETE = auto()
    FAIL = auto()
    TIMEOUT = auto()
    SKIP = auto()
    RECOVER = auto()
    MERGE = auto()
    RESCUE = auto()
    TROUBLE = auto()

    def of(self, run: str, moment: datetime, detail: str = "", cause: str = "") -> RunEvent:
        return RunEvent(self.value, run, timestamp(moment), detail, cause)


class Phase(StrEnum):
    AGENT = auto()  # there may be work to save
    SYNC = auto()  # only git is at work


@dataclass(frozen=True)
class RunEvent:
    """`event` is fire, complete, fail, timeout, skip, recover, merge, rescue or trouble.

    A skip's `cause` is "busy" if another run or the owner had the turn.
    """

    event: str
    run: str
    time: str
    detail: str = ""
    cause: str = ""


class Step(StrEnum):
    """The parts of a run that can keep failing while its agent does well."""

    SAVE = auto()
    LEASE = auto()
    PULL = auto()
    PUSH = auto()


def delivering(name: str) -> str:
    """The step of sending to one delivery."""
    return f"delivery {name}"


class FailedCheck(NamedTuple):
    name: str
    failure: str
    since: str


class Trouble(NamedTuple):
    """It stands until its step next succeeds."""

    text: str
    mend: str
    since: str
    heard: str = ""  # the remote's tip as then known; if that has changed, someone has reached it since


@dataclass
class OpenRun:
    """Written before anything is touched, and removed last. If it is found at a start, that run never closed."""

    run: str
    started: str
    phase: str = Phase.SYNC
    read: str = ""
    deadline: float = 0
    restore_seconds: float = 0
    task: str = ""
    conversation: str = ""
    schedule: str = ""
    client: str = ""  # its name, if the command starts one that we know
    transcript: bool = False
    root: str = ""

    @property
    def context(self) -> RunContext:
        return RunContext(self.run, self.read, root=self.root)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def read_fields(kind: Callable[..., T], place: Path) -> T:
    """A dataclass from a JSON file. Another release may have written fields that this one lacks."""
    known = inspect.signature(kind).parameters
    return kind(**{name: value for name, value in json.loads(place.read_bytes()).items() if name in known})


class LocalState:
    """A work tree has one open run, of whichever root. A pause is one root's, and holds in every work tree."""

    def __init__(self, repository: Repository) -> None:
        self.folder = repository.git_dir / "gitmemory" / "state"
        self.run_folder = repository.git_dir / RUN_FOLDER  # the agent's input, output and process id
        self.baseline = self.run_folder / "baseline.json"
        self._pause = repository.state_dir / repository.root.key / "paused"
        self._open = self.folder / "run.json"
        own = self.folder / repository.root.key
        self._events, self._troubles = own / "events", own / "troubles.json"
        self._checks, self._notified = own / "checks.json", own / "notified"

    def pause(self, reason: str) -> None:
        write_whole(self._pause, reason.encode(errors="replace"))

    def resume(self) -> bool:
        was_paused = self._pause.exists()
        self._pause.unlink(missing_ok=True)
        return was_paused

    def paused(self) -> str | None:
        """The reason, which may be empty, or None if runs may start."""
        return self._pause.read_text(encoding="utf-8") if self._pause.exists() else None

    def paused_since(self) -> str:
        return timestamp(datetime.fromtimestamp(clock.modified(self._pause), UTC))

    def open_run(self) -> OpenRun | None:
        try:
            return read_fields(OpenRun, self._open)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, TypeError, AttributeError):
            raise FileError(f"{self._open} is damaged; commit what the last run left, and delete it") from None

    def keep(self, run: OpenRun) -> None:
        write_whole(self._open, json.dumps(asdict(run)).encode())

    def close(self) -> None:
        self._open.unlink(missing_ok=True)
        shutil.rmtree(self.run_folder, ignore_errors=True)

    def log(self, event: RunEvent) -> None:
        """One file for each event, so that a skipped start needs no lock to leave word."""
        write_whole(
            self._events / f"{clock.nanoseconds()}-{event.event}-{event.run}.json", json.dumps(asdict(event)).encode()
        )

    def waiting(self) -> list[RunEvent]:
        return sorted(self._waiting().values(), key=lambda event: event.time)

    def forget(self, events: Collection[RunEvent]) -> None:
        for place, event in self._waiting().items():
            if event in events:
                place.unlink(missing_ok=True)

    def troubles(self) -> dict[str, Trouble]:
        """The standing trouble of each step."""
        try:
            return {step: Trouble(*fields) for step, fields in json.loads(self._troubles.read_bytes()).items()}
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return {}

    def set_trouble(self, step: str, trouble: Trouble | None) -> None:
        """A trouble that goes on keeps the time at which it began."""
        troubles = self.troubles()
        earlier = troubles.pop(step, None)
        if trouble:
            troubles[step] = trouble._replace(since=(earlier or trouble).since)
        if trouble or earlier:
            write_whole(self._troubles, json.dumps(troubles).encode())

    def checks(self) -> tuple[str, list[FailedCheck]]:
        """When the checks were last run in this clone, and those that failed."""
        try:
            moment, failed = json.loads(self._checks.read_bytes())
            return moment, [FailedCheck(*each) for each in failed]
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return "", []

    def keep_checks(self, moment: datetime, failed: list[FailedCheck]) -> None:
        write_whole(self._checks, json.dumps([timestamp(moment), failed]).encode())

    def notified(self) -> set[str]:
        """The needs that still stand, and that the owner has been sent."""
        if not self._notified.exists():
            return set()
        return set(self._notified.read_text(encoding="utf-8").splitlines())

    def keep_notified(self, needs: Collection[str]) -> None:
        write_whole(self._notified, "\n".join(sorted(needs)).encode())

    def _waiting(self) -> dict[Path, RunEvent]:
        events = {}
        for place in sorted(self._events.glob("*.json")):
            with suppress(OSError, ValueError, TypeError):
                events[place] = RunEvent(**json.loads(place.read_bytes()))
        return events


def is_running(state: LocalState) -> bool:
    from filelock import FileLock, Timeout

    if not state.folder.exists():
        return False
    try:
        with FileLock(state.folder / "run.lock").acquire(timeout=0):
            return False
    except Timeout:
        return True
