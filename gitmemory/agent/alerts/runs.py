"""Alerts about the agent's runs: what the last ones reported, and signs that runs are failing or not starting."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import takewhile

from gitmemory.agent.alerts.alert import CRASH_REMINDER_PERIOD, Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.records import (
    SCHEDULER_DELAY,
    Outcome,
    RunRecord,
    collect_events,
    format_run_id_prefix,
    get_record_path,
    strip_colour_codes,
)
from gitmemory.agent.runs.state import BUSY, EventKind, FailedCheck, format_timestamp, get_delivery_step
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import format_paths, one_line, shorten

_MAX_RUNS_WITH_NOTES = 3
_MIN_SKIPPED_STARTS = 3  # one or two skips only mean that runs overlapped
_MIN_IDLE_RUNS = 3  # one or two runs may be spent just reading
_SLOW_RESTORE_SECONDS = 30.0  # restoring normally takes a second or two
_MAX_TASK_CHARS = 200
_MAX_QUOTED_CHARS = 240  # of each output stream
# "    at main (app.js:3:9)". Node and Java print these after the message, and they would push it out of the quotation.
_STACK_FRAME = regex(r"(?m)^[ \t]+at \S.*$")
_FAILURE_BY_OUTCOME: dict[str, str] = {
    Outcome.TIMEOUT: "it ran out of time",
    Outcome.INTERRUPTED: "it was interrupted",
    Outcome.CRASHED: "the `gitmemory run` process died",
}


def find_run_notes(situation: Situation) -> Iterator[Alert]:
    """Yield the notes in the last run's record.

    A run that failed may never have read the notes of the run before it, so in that case yield those too.
    """
    for record in situation.records[:_MAX_RUNS_WITH_NOTES]:
        for note in record.notes:
            yield Alert("run", f"Run {record.run}: {note}", since=record.ended)
        if record.is_complete:
            break


def find_unrecorded_events(situation: Situation) -> Iterator[Alert]:
    """Yield the rescues and errors that came after the last run record was written, such as a failure to push it."""
    latest_by_detail = {
        event.detail: event
        for event in situation.state.load_pending_events()
        if event.event in (EventKind.RESCUE, EventKind.TROUBLE)
    }
    for event in latest_by_detail.values():
        yield Alert("run", f"Run {event.run}: {event.detail}", since=event.time)


def find_reasons_runs_do_not_start(situation: Situation) -> Iterator[Alert]:
    """Yield alerts for a pause, a run that never finished, repeatedly skipped starts, and missed schedules."""
    if not situation.has_usable_tree:
        return

    pause = situation.pause
    if pause:
        yield Alert(
            "paused",
            f"runs are {pause}",
            "run `gitmemory resume`.",
            since=pause.since,
            kind=NeedKind.PAUSED,
            subject=f"at {pause.since}",
            level="warning",
        )

    open_run = situation.state.load_open_run()
    if open_run and not situation.is_running:
        yield Alert(
            "unclosed-run",
            f"run {open_run.run} never closed: its process stopped before the run was recorded",
            "the next `gitmemory run` or `gitmemory tick` saves its work.",
            since=open_run.started,
            kind=NeedKind.OVERDUE,
            subject=open_run.run,
        )

    yield from _find_skipped_starts(situation)

    if not situation.is_stopped_on_purpose:
        yield from _find_missed_schedules(situation)


def find_failed_or_idle_runs(situation: Situation) -> Iterator[Alert]:
    """Yield an alert if the last run failed, or if the last few runs did nothing although there is work to do."""
    if not situation.has_usable_tree or not situation.records:
        return

    last_run = situation.records[0]
    path = get_record_path(situation.store.root, last_run.run)
    # The alert's id comes from the start of the streak, so it stays the same however long the streak grows.
    since = last_run.streak_since or last_run.started
    streak_text = f"{last_run.streak} runs in a row have made no progress"
    idle_count = sum(record.idle for record in situation.records[:_MIN_IDLE_RUNS])

    if last_run.outcome and not last_run.is_complete:
        if _is_one_old_failure(situation.store, last_run):
            return
        sentences = [f"the last run failed: {_describe_failure(last_run)}"]
        if last_run.streak > 1:
            sentences.append(streak_text)
        text = ". ".join([*sentences, *_quote_streams(last_run)])
        action = f"read {path}, fix the cause, and try `gitmemory run` again."
        yield Alert("failing", text, action, since=since, kind=NeedKind.FAILING, subject=since)
    elif idle_count == _MIN_IDLE_RUNS and situation.todo.next_action:
        task = shorten(situation.todo.next_action, _MAX_TASK_CHARS)
        text = f'{streak_text}, though the task "{task}" is open'
        action = f"read {path}, and give the agent a hint with `gitmemory directive add TEXT`."
        yield Alert("stuck", text, action, since=since, kind=NeedKind.STUCK, subject=since)


def find_slow_restore(situation: Situation) -> Iterator[Alert]:
    """Yield an alert if the last run was slow to pull, run its checks and build the agent's brief."""
    if not situation.has_usable_tree or not situation.records:
        return

    last_run = situation.records[0]
    seconds = last_run.restore_seconds or 0
    if seconds > _SLOW_RESTORE_SECONDS:
        yield Alert(
            "slow-restore",
            f"the last run took {seconds} seconds to restore its context (pull, run the checks and build the brief)",
            "time `git fetch`, `gitmemory verify` and `gitmemory brief` to see which is slow.",
            since=last_run.started,
            path=situation.store.root.runs_folder,
            level="warning",
        )


def find_failing_checks_and_deliveries(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each configured check or delivery that failed when it was last run. None is run here."""
    store = situation.store
    failure_by_step = situation.state.load_step_failures()

    for check in _list_failing_checks(store):
        yield Alert(
            "check",
            f"the check {check.name} fails ({check.failure})",
            "fix the problem that the check found, and run `gitmemory verify`.",
            since=check.since,
            kind=NeedKind.CHECK,
            subject=check.name,
        )

    for name in store.committed_config.deliveries:
        if failure := failure_by_step.get(get_delivery_step(name)):
            yield Alert(
                "delivery", failure.text, failure.fix, since=failure.since, kind=NeedKind.DELIVERY, subject=name
            )


def _is_one_old_failure(store: Store, record: RunRecord) -> bool:
    """Return whether this is a single failure from over a week ago, in a run that no schedule started."""
    is_old = record.run < format_run_id_prefix(store.now - CRASH_REMINDER_PERIOD)
    return is_old and record.streak <= 1 and not record.schedule


def _describe_failure(record: RunRecord) -> str:
    description = _FAILURE_BY_OUTCOME.get(record.outcome, f"exit status {record.status}")
    if record.denied:
        description += f" (it was denied {format_paths(record.denied)})"
    return description


def _quote_streams(record: RunRecord) -> Iterator[str]:
    """Yield the end of each output stream that has any text. Either may have the cause, on any line."""
    for name, stream in (("Standard output", record.output), ("Standard error", record.errors)):
        # Mask before cutting, because half of a secret would not be recognised.
        text = redact(strip_colour_codes(stream))
        text = one_line(_STACK_FRAME.sub("", text))
        if len(text) > _MAX_QUOTED_CHARS:
            yield f'{name} ends: "…{text[-_MAX_QUOTED_CHARS:]}"'
        elif text:
            yield f'{name}: "{text}"'


def _find_skipped_starts(situation: Situation) -> Iterator[Alert]:
    """Yield an alert if the last few starts were all skipped because the repository was busy.

    Starts that were skipped for a pause or for the budget do not count.
    """
    events = collect_events(situation.records, situation.state)
    starts = (event for event in reversed(events) if event.event in (EventKind.SKIP, EventKind.FIRE))
    skips = list(takewhile(lambda event: event.cause == BUSY, starts))
    if len(skips) < _MIN_SKIPPED_STARTS:
        return

    # The owner is needed only once the skips have gone on for longer than any one run could last.
    since = skips[-1].time
    is_overdue = since < format_timestamp(_compute_overdue_cutoff(situation.store))
    yield Alert(
        "skip-streak",
        f"the last {len(skips)} starts were skipped ({skips[0].detail})",
        "a run may still be going when the next is due; see `gitmemory runs`.",
        since=since,
        kind=NeedKind.OVERDUE if is_overdue else None,
        level="warning",
    )


def _find_missed_schedules(situation: Situation) -> Iterator[Alert]:
    cutoff = _compute_overdue_cutoff(situation.store)
    for schedule in situation.schedules:
        if not schedule.next:
            continue
        due = datetime.fromisoformat(schedule.next)
        if due >= cutoff or situation.is_running:
            continue

        action = "make sure that a scheduler calls `gitmemory tick`."
        if situation.remote:
            action += " If the scheduler is on another machine, `git pull` first."
        yield Alert(
            "missed-schedule",
            f"the schedule {schedule.name} was due at {due.astimezone(UTC):%Y-%m-%d %H:%M} UTC, and has not run",
            action,
            since=schedule.next,
            kind=NeedKind.OVERDUE,
            subject=f"{schedule.name} {schedule.next}",
        )


def _compute_overdue_cutoff(store: Store) -> datetime:
    """Return the time before which a run that was due counts as overdue.

    A run in another clone shows up only after it has ended, so this allows for a whole run and a late scheduler.
    """
    longest_run = timedelta(seconds=store.committed_config.run.timeout)
    return store.now - longest_run - SCHEDULER_DELAY


def _list_failing_checks(store: Store) -> list[FailedCheck]:
    if not store.committed_config.checks:
        return []
    from gitmemory.agent.memory.verify import failing_checks  # this is slow to import

    return failing_checks(store)
