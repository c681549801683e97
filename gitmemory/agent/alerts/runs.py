"""What the last runs reported, and signs that runs are not happening as they should."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import takewhile

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.memory.verify import failing_checks
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.records import SCHEDULERS_DELAY, Outcome, RunRecord, events_in, last_words, record_path
from gitmemory.agent.runs.state import BUSY, EventKind, delivering, timestamp
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import named, shorten

_NOTED_RUNS = 3  # at most; each has had its say in an earlier brief, unless the runs after it failed
_SKIP_STREAK = 3  # one or two skips are ordinary overlap
_IDLE_STREAK = 3  # one or two runs may go on reading
_ENDINGS: dict[str, str] = {
    Outcome.TIMEOUT: "it ran out of time",
    Outcome.INTERRUPTED: "it was interrupted",
    Outcome.CRASHED: "its runner died",
}
_SLOW_RESTORE = 30.0  # seconds; a sound restore takes one or two


def notes(situation: Situation) -> Iterator[Alert]:
    """The last run's, and those of the runs before it if it never got as far as reading them."""
    records = situation.records[:_NOTED_RUNS]
    failed = list(takewhile(lambda record: not record.is_complete, records))
    for record in records[: len(failed) + 1]:
        yield from (Alert("run", f"Run {record.run}: {note}", since=record.ended) for note in record.notes)


def waiting_events(situation: Situation) -> Iterator[Alert]:
    """What was rescued or went wrong since the last record, such as its own push."""
    told = {
        event.detail: event
        for event in situation.state.waiting()
        if event.event in (EventKind.RESCUE, EventKind.TROUBLE)
    }
    yield from (Alert("run", f"Run {event.run}: {event.detail}", since=event.time) for event in told.values())


def standstill(situation: Situation) -> Iterator[Alert]:
    """Why runs are not starting."""
    if not situation.has_usable_tree:
        return
    state = situation.state
    if pause := situation.pause:
        mend, subject = "run `gitmemory resume`.", f"at {pause.since}"
        yield Alert("paused", f"runs are {pause}", mend, pause.since, NeedKind.PAUSED, subject, level="warning")
    if (opened := state.open_run()) and not situation.is_running:
        mend = "the next `gitmemory run` or `tick` saves its work."
        yield Alert(
            "unclosed-run", f"run {opened.run} never closed", mend, opened.started, NeedKind.OVERDUE, opened.run
        )
    yield from _skipped(situation)
    if not pause and not (situation.budget and situation.budget.stops_runs):
        yield from _missed(situation)


def streaks(situation: Situation) -> Iterator[Alert]:
    """One streak is one need, however long it grows."""
    if not situation.has_usable_tree or not (records := situation.records):
        return
    last, since = records[0], records[0].streak_since or records[0].started
    read = f"read {record_path(situation.store.root, last.run)}"
    if last.outcome and not last.is_complete:
        before = f". {last.streak} runs in a row have got nowhere" if last.streak > 1 else ""
        text = f"the last run failed: {_why_failed(last)}{before}"
        yield Alert("failing", text, f"{read}, mend the cause, and `gitmemory run`.", since, NeedKind.FAILING, since)
    elif sum(record.idle for record in records[:_IDLE_STREAK]) == _IDLE_STREAK and situation.todo.next_action:
        item = shorten(situation.todo.next_action, 200)
        text = f'{last.streak} runs in a row have got nowhere, though "{item}" is open'
        mend = f"{read}, and help it on with `gitmemory directive add TEXT`."
        yield Alert("stuck", text, mend, since, NeedKind.STUCK, since)


def _why_failed(record: RunRecord) -> str:
    how = _ENDINGS.get(record.outcome, f"exit status {record.status}")
    how += f" (it was denied {named(record.denied)})" if record.denied else ""
    return f'{how}, after saying "{said}"' if (said := last_words(record)) else how


def slowness(situation: Situation) -> Iterator[Alert]:
    records = situation.records if situation.has_usable_tree else []
    if records and (seconds := records[0].restore_seconds or 0) > _SLOW_RESTORE:
        text = f"the last run took {seconds} seconds to restore its context"
        mend = "time `git fetch`, `gitmemory verify` and `gitmemory brief` to see which is slow."
        yield Alert("slow-restore", text, mend, records[0].started, path=situation.store.root.runs, level="warning")


def failing_commands(situation: Situation) -> Iterator[Alert]:
    """The checks and deliveries that failed when they were last tried. None of them is run here."""
    store, troubles = situation.store, situation.state.troubles()
    for check in failing_checks(store):
        mend = "mend what it checks, and run `gitmemory verify`."
        yield Alert(
            "check", f"the check {check.name} fails ({check.failure})", mend, check.since, NeedKind.CHECK, check.name
        )
    for name in store.committed_config.deliveries:
        if trouble := troubles.get(delivering(name)):
            yield Alert("delivery", trouble.text, trouble.mend, trouble.since, NeedKind.DELIVERY, name)


def _skipped(situation: Situation) -> Iterator[Alert]:
    """Starts that a pause or the budget stopped do not count. It needs the owner once no run could last so long."""
    events = events_in(situation.records, situation.state)
    starts = (event for event in reversed(events) if event.event in (EventKind.SKIP, EventKind.FIRE))
    skips = list(takewhile(lambda event: event.cause == BUSY, starts))
    if len(skips) >= _SKIP_STREAK:
        text, since = f"the last {len(skips)} starts were skipped ({skips[0].detail})", skips[-1].time
        mend = "runs may be longer than the gap between them; see `gitmemory runs`."
        is_long = since < timestamp(_long_ago(situation.store))
        yield Alert("skip-streak", text, mend, since, NeedKind.OVERDUE if is_long else None, level="warning")


def _long_ago(store: Store) -> datetime:
    """A run in another clone is heard of only once it has ended, so a run's time is allowed for too."""
    return store.now - timedelta(seconds=store.committed_config.run.timeout) - SCHEDULERS_DELAY


def _missed(situation: Situation) -> Iterator[Alert]:
    latest = _long_ago(situation.store)
    for schedule in situation.schedules:
        if schedule.next and (due := datetime.fromisoformat(schedule.next)) < latest and not situation.is_running:
            text = f"the schedule {schedule.name} was due at {due.astimezone(UTC):%Y-%m-%d %H:%M} UTC, and has not run"
            elsewhere = " If it runs elsewhere, `git pull` first." if situation.remote else ""
            mend = f"see that a scheduler calls `gitmemory tick`.{elsewhere}"
            yield Alert(
                "missed-schedule", text, mend, schedule.next, NeedKind.OVERDUE, f"{schedule.name} {schedule.next}"
            )
