"""What the last runs reported, and signs that runs are not happening as they should."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from gitmemory.core.names import RUNS
from gitmemory.needs.need import Need, Situation
from gitmemory.store.records import events_in
from gitmemory.store.state import Happening, is_running

_NOTED_RUNS = 3  # at most; each has had its say in an earlier brief, unless the runs after it failed
_SKIP_STREAK = 3  # one or two skips are ordinary overlap
_SLOW_RESTORE = 30.0  # seconds; a sound restore takes one or two


def notes(situation: Situation) -> Iterator[Need]:
    """The last run's, and those of the runs before it if it never got as far as reading them."""
    records = situation.records[:_NOTED_RUNS]
    failed = list(takewhile(lambda record: not record.is_complete, records))
    for record in records[: len(failed) + 1]:
        yield from (Need("run", f"Run {record.run}: {note}", since=record.ended) for note in record.notes)


def waiting_events(situation: Situation) -> Iterator[Need]:
    """What was rescued or went wrong since the last record, such as its own push."""
    told = {
        each.detail: each for each in situation.state.waiting() if each.event in (Happening.RESCUE, Happening.TROUBLE)
    }
    yield from (Need("run", f"Run {each.run}: {each.detail}", since=each.time) for each in told.values())


def health(situation: Situation) -> Iterator[Need]:
    if not situation.has_usable_tree:
        return
    state, records = situation.state, situation.records
    if (reason := state.paused()) is not None:
        yield Need(
            "paused", f"runs are paused{f' ({reason})' if reason else ''}", "run `gitmemory resume`.", level="warning"
        )
    if (opened := state.open_run()) and not is_running(state):
        mend = "the next `gitmemory run` or `tick` saves its work."
        yield Need("unclosed-run", f"run {opened.run} never closed", mend, opened.started)
    starts = [event for event in events_in(records, state) if event.event in (Happening.SKIP, Happening.FIRE)]
    skips = list(takewhile(lambda event: event.event == Happening.SKIP, reversed(starts)))
    if len(skips) >= _SKIP_STREAK:
        text = f"the last {len(skips)} starts were skipped ({skips[0].detail})"
        mend = "runs may be longer than the gap between them; see `gitmemory runs`."
        yield Need("skip-streak", text, mend, skips[-1].time, level="warning")
    if records and (seconds := records[0].restore_seconds or 0) > _SLOW_RESTORE:
        text = f"the last run took {seconds} seconds to restore its context"
        mend = "time `git fetch`, `gitmemory verify` and `gitmemory brief` to see which is slow."
        yield Need("slow-restore", text, mend, records[0].started, path=RUNS, level="warning")
