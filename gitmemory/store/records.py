"""Reading skills and run records: the Markdown pages that stand beside the five files."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.errors import FileError
from gitmemory.core.names import RUNS
from gitmemory.markdown.front_matter import Page, read_page
from gitmemory.markdown.limits import decode_old
from gitmemory.repo.snapshots import Snapshot
from gitmemory.store.state import RunEvent, State


def is_record(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return folder == RUNS and name.endswith(".md") and name[0].isdigit()


def record_paths(snapshot: Snapshot) -> list[str]:
    """Oldest first, as a run's id starts with its time."""
    return sorted(filter(is_record, (f"{RUNS}/{name}" for name in snapshot.names(RUNS))))


def read_record(data: bytes | None) -> Page:
    """A damaged record is no reason to stop a run, so it reads as one with no fields."""
    text = decode_old(data or b"")
    try:
        return read_page(text, "")
    except FileError:
        return Page({}, text)


def latest_records(snapshot: Snapshot, count: int) -> list[Page]:
    """Newest first."""
    return [read_record(snapshot.read(path)) for path in record_paths(snapshot)[: -count - 1 : -1]]


def events_in(records: Sequence[Page], state: State) -> list[RunEvent]:
    """The records' events and those still waiting for one, oldest first."""
    listed = [each for record in records for each in record.listed("events") if isinstance(each, dict)]
    recorded = [RunEvent(*(str(each.get(name, "")) for name in ("event", "run", "time", "detail"))) for each in listed]
    return sorted(dict.fromkeys(recorded + state.waiting()), key=lambda event: event.time)
