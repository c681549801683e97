"""The report's list of the agent's runs, which includes the starts that were skipped."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from gitmemory.agent.runs.record_index import list_all_events
from gitmemory.agent.runs.records import RunRecord, extract_failure_message, read_latest_records, strip_colour_codes
from gitmemory.agent.runs.state import EventKind, RunEvent
from gitmemory.core.store.store import Store

_MAX_DETAILED_RUNS = 20  # only the record files of this many of the newest runs are read
_MAX_ERROR_LINES = 12
_MAX_ERROR_CHARS = 1500
_FINAL_EVENTS = (EventKind.COMPLETE, EventKind.FAIL, EventKind.TIMEOUT, EventKind.SKIP, EventKind.RECOVER)


class RunRow(NamedTuple):
    run: str  # the run's id
    time: str
    outcome: str  # "open" if the run has not ended
    detail: str  # the run's output, or the reason why it failed or was skipped
    record: RunRecord | None = None  # only for the newest runs
    errors: str = ""  # the end of a failed run's error output


def list_runs(store: Store) -> list[RunRow]:
    """Return a row for each run, newest first."""
    records = read_latest_records(store.current_snapshot, store.now, _MAX_DETAILED_RUNS)
    rows = {record.run: _row_from_record(record) for record in records}

    events_by_run = defaultdict(list)
    for event in list_all_events(store):
        events_by_run[event.run].append(event)
    for run, events in events_by_run.items():
        if run not in rows:
            rows[run] = _row_from_events(run, events)
    return sorted(rows.values(), key=lambda row: (row.time, row.run), reverse=True)


def _row_from_record(record: RunRecord) -> RunRow:
    if record.is_complete:
        return RunRow(record.run, record.started, record.outcome, strip_colour_codes(record.output), record)

    error_lines = strip_colour_codes(record.errors).splitlines()[-_MAX_ERROR_LINES:]
    errors = "\n".join(error_lines)[-_MAX_ERROR_CHARS:]
    detail = extract_failure_message(record) or "It printed nothing."
    return RunRow(record.run, record.started, record.outcome, detail, record, errors)


def _row_from_events(run: str, events: list[RunEvent]) -> RunRow:
    started = events[0].time
    for event in reversed(events):
        if event.event in _FINAL_EVENTS:
            return RunRow(run, started, outcome=event.event, detail=event.detail)
    return RunRow(run, started, outcome="open", detail="")
