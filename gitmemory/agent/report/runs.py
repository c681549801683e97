"""Every run and every skipped start, as the page lists them."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from gitmemory.agent.runs.record_index import all_events
from gitmemory.agent.runs.records import RunRecord, last_words, latest_records, without_colours
from gitmemory.agent.runs.state import EventKind
from gitmemory.core.store.store import Store

_IN_FULL = 20  # the newest, whose records are read
_LINES, _CHARS = 12, 1500  # of a failed run's errors
_ENDINGS = (EventKind.COMPLETE, EventKind.FAIL, EventKind.TIMEOUT, EventKind.SKIP, EventKind.RECOVER)


class RunRow(NamedTuple):
    run: str
    time: str
    outcome: str
    detail: str
    record: RunRecord | None = None
    errors: str = ""


def run_rows(store: Store) -> list[RunRow]:
    """Newest first."""
    rows = {record.run: _in_full(record) for record in latest_records(store.current, store.now, _IN_FULL)}
    for run, group in groupby(sorted(all_events(store), key=lambda event: event.run), lambda event: event.run):
        events = [*group]
        end = next((event for event in reversed(events) if event.event in _ENDINGS), None)
        rows.setdefault(run, RunRow(run, events[0].time, end.event if end else "open", end.detail if end else ""))
    return sorted(rows.values(), key=lambda row: (row.time, row.run), reverse=True)


def _in_full(record: RunRecord) -> RunRow:
    if record.is_complete:
        return RunRow(record.run, record.started, record.outcome, without_colours(record.output), record)
    errors = "\n".join(without_colours(record.errors).splitlines()[-_LINES:])[-_CHARS:]
    return RunRow(record.run, record.started, record.outcome, last_words(record) or "It said nothing.", record, errors)
