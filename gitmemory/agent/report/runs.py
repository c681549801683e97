"""The report's list of the agent's runs, which includes the starts that were skipped."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from gitmemory.agent.runs.record_index import list_all_events
from gitmemory.agent.runs.records import RunRecord, get_record_path, list_record_paths, strip_colour_codes
from gitmemory.agent.runs.state import EventKind, RunEvent
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact

# The records of this many of the newest runs are read. Of the older ones, only those of the failed runs are.
_MAX_DETAILED_RUNS = 20
_MAX_FAILURES_IN_FULL = 100  # of an older failure, only the end of each output stream is on the page
_MAX_OLD_STREAM_CHARS = 1000
_FINAL_EVENTS = (EventKind.COMPLETE, EventKind.FAIL, EventKind.TIMEOUT, EventKind.SKIP, EventKind.RECOVER)


class Stream(NamedTuple):
    """The text that a failed run printed on standard output or on standard error."""

    name: str
    text: str
    is_cut: bool  # whether the record has more


class RunRow(NamedTuple):
    run: str  # the run's id
    time: str
    outcome: str  # "open" if the run has not ended
    detail: str = ""  # the output of a complete run or, if there is no record, what its last event says
    record: RunRecord | None = None
    record_path: str = ""
    streams: tuple[Stream, ...] = ()  # only for a failed run


def list_runs(store: Store) -> list[RunRow]:
    """Return a row for each run, newest first."""
    events_by_run = defaultdict(list)
    for event in list_all_events(store):
        events_by_run[event.run].append(event)
    rows = {run: _row_from_events(run, events) for run, events in events_by_run.items()}

    complete_runs = [row.run for row in rows.values() if row.outcome == EventKind.COMPLETE]
    rows |= {row.run: row for row in _rows_from_records(store, complete_runs)}
    return sorted(rows.values(), key=lambda row: (row.time, row.run), reverse=True)


def _rows_from_records(store: Store, complete_runs: Collection[str]) -> list[RunRow]:
    """Return a row for each of the newest runs, and for each older run that did not complete."""
    snapshot = store.current_snapshot
    complete_paths = {get_record_path(store.root, run) for run in complete_runs}
    newest_first = list_record_paths(snapshot, store.now)[::-1]
    paths = newest_first[:_MAX_DETAILED_RUNS]
    paths += [path for path in newest_first[_MAX_DETAILED_RUNS:] if path not in complete_paths]

    rows = []
    failure_count = 0
    for path in paths:
        record = RunRecord.parse(snapshot.read(path))
        row = RunRow(record.run, record.started, record.outcome, record=record, record_path=path)
        if record.is_complete:
            rows.append(row._replace(detail=strip_colour_codes(record.output)))
            continue

        failure_count += 1
        is_old = failure_count > _MAX_FAILURES_IN_FULL
        output = _make_stream("Standard output", record.output, is_old)
        errors = _make_stream("Standard error", record.errors, is_old)
        rows.append(row._replace(streams=(output, errors)))
    return rows


def _make_stream(name: str, text: str, is_old: bool) -> Stream:
    text = strip_colour_codes(text)
    if not is_old or len(text) <= _MAX_OLD_STREAM_CHARS:
        return Stream(name, text, is_cut=False)
    return Stream(name, redact(text)[-_MAX_OLD_STREAM_CHARS:], is_cut=True)


def _row_from_events(run: str, events: list[RunEvent]) -> RunRow:
    started = events[0].time
    for event in reversed(events):
        if event.event in _FINAL_EVENTS:
            return RunRow(run, started, outcome=event.event, detail=event.detail)
    return RunRow(run, started, outcome="open")
