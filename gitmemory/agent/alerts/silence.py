"""An alert for an agent that used to work regularly and has stopped.

The schedule may be someone else's cron job, which gitmemory cannot see. So the rhythm is read from the past: from the
times of the agent's runs or, failing that, of the commits to its memory.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from gitmemory.agent.alerts.alert import Alert, format_dismiss_command
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.memory.activity import list_memory_commits
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.records import is_dated_in_future, list_record_paths
from gitmemory.core.base import clock
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count

_MINUTE = timedelta(minutes=1)
_HOUR = timedelta(hours=1)
_DAY = timedelta(days=1)

_SAME_SESSION = 4 * _MINUTE  # commits that are closer together than this belong to one piece of work
_MIN_SILENCE = 3 * _HOUR  # however often the agent works, a shorter silence may be one long run or a restart
_PAUSES_UNTIL_SILENT = 2  # one missed start is not enough
_STEADY_PAUSES = 4  # this many pauses of about the same length show a schedule
_STEADY_TOLERANCE = 0.2  # the share by which those pauses may differ, since schedulers are late and runs take time
_RECENT_DAYS = 14  # long enough to include a weekend
_MIN_ACTIVE_DAYS = 9  # of the recent days: every weekday, less one holiday
_DAILY_DELAY = 20 * _MINUTE  # how much the time of a daily job's commit may vary
_HOURLY_DELAY = 5 * _MINUTE
_HISTORY_READ = 60 * _DAY  # long enough to show a weekly schedule


class Rhythm(NamedTuple):
    """How regularly something happened."""

    description: str  # such as "about every 6 hours"
    longest_pause: timedelta  # of the recent ones, such as a weekend


def find_silent_agent(situation: Situation) -> Iterator[Alert]:
    """Yield an alert if the agent worked regularly, and has now been silent for far longer than it ever paused."""
    if not situation.has_usable_tree:
        return
    store = situation.store
    run_times = _list_run_times(store)
    if run_times and store.now - run_times[-1] < _MIN_SILENCE:
        return

    if rhythm := find_rhythm(run_times, must_follow_clock=False):
        last_time = run_times[-1]
        habit = "the agent ran"
    else:
        last_commit = situation.last_memory_commit
        if last_commit and store.now - datetime.fromisoformat(last_commit.date) <= _MIN_SILENCE:
            return  # whatever the rhythm is, so the history need not be read
        commit_times = _list_commit_times(situation)
        rhythm = find_rhythm(commit_times, must_follow_clock=True)
        if not rhythm:
            return
        last_time = max(commit_times + run_times)
        habit = "the memory was updated"

    allowed_silence = max(_PAUSES_UNTIL_SILENT * rhythm.longest_pause, _MIN_SILENCE)
    if store.now - last_time <= allowed_silence or _is_silence_explained(situation):
        return
    if _has_uncommitted_edit_since(situation, store.now - allowed_silence):
        return

    alert = _make_alert(situation, f"{habit} {rhythm.description}", last_time)
    if alert.id not in situation.dismissed_ids:  # `doctor` does not look for dismissals itself
        yield alert


def find_rhythm(times: Sequence[datetime], must_follow_clock: bool) -> Rhythm | None:
    """Return the rhythm with which some sorted times end, or None if they are irregular.

    A rhythm is either a steady interval, or work on most days. `must_follow_clock` accepts the second only from a
    scheduler, and not from a person who happened to be busy for two weeks.
    """
    pauses = _list_pauses(times)
    if len(pauses) < _STEADY_PAUSES:
        return None

    recent_start = times[-1] - _RECENT_DAYS * _DAY
    last_pauses = [length for _, length in pauses[-_STEADY_PAUSES:]]
    recent_pauses = [length for end, length in pauses if end - length >= recent_start]
    longest_pause = max(last_pauses + recent_pauses)

    usual_pause = sum(last_pauses, timedelta()) / len(last_pauses)
    if all(abs(pause - usual_pause) <= _STEADY_TOLERANCE * usual_pause for pause in last_pauses):
        return Rhythm(f"about every {_format_interval(usual_pause)}", longest_pause)

    first_day = times[-1].date() - (_RECENT_DAYS - 1) * _DAY
    recent_times = [time for time in times if time.date() >= first_day]
    active_day_count = len({time.date() for time in recent_times})
    if active_day_count < _MIN_ACTIVE_DAYS or (must_follow_clock and not _follows_clock(recent_times)):
        return None
    return Rhythm(f"on {active_day_count} of {_RECENT_DAYS} days", longest_pause)


def _list_pauses(times: Sequence[datetime]) -> list[tuple[datetime, timedelta]]:
    """Return the end and the length of each pause between two pieces of work."""
    return [(end, end - start) for start, end in pairwise(times) if end - start > _SAME_SESSION]


def _follows_clock(times: Sequence[datetime]) -> bool:
    """Return whether most days share one time of day, or most working hours share one minute, as with a cron job."""
    return _most_periods_share_time(times, _DAY, _DAILY_DELAY) or _most_periods_share_time(times, _HOUR, _HOURLY_DELAY)


def _most_periods_share_time(times: Sequence[datetime], period: timedelta, max_delay: timedelta) -> bool:
    """Return whether over half of the active periods, such as days, have a time at about the same point in them."""
    minutes = {int(time.timestamp()) // 60 for time in times}
    minutes_per_period = period // _MINUTE

    periods_by_start: dict[int, set[int]] = defaultdict(set)
    for minute in minutes:
        for delay in range(max_delay // _MINUTE):
            period_number, start = divmod(minute - delay, minutes_per_period)
            periods_by_start[start].add(period_number)

    active_periods = {minute // minutes_per_period for minute in minutes}
    return any(len(periods) > len(active_periods) / 2 for periods in periods_by_start.values())


def _format_interval(interval: timedelta) -> str:
    """Return the words that follow "every", such as "day" or "6 hours"."""
    for unit, name in ((_DAY, "day"), (_HOUR, "hour")):
        if interval >= (1 - _STEADY_TOLERANCE / 2) * unit:
            return format_count(round(interval / unit), name).removeprefix("1 ")
    return format_count(round(interval / _MINUTE), "minute")


def _list_run_times(store: Store) -> list[datetime]:
    """Return when each recorded run started, oldest first. A run's id starts with that time."""
    times = []
    for path in list_record_paths(store.current_snapshot, store.now):
        run = path.rpartition("/")[2]
        if not is_dated_in_future(run, store.now):
            with suppress(ValueError):  # the file is not named after a run
                times.append(datetime.fromisoformat(run.partition("-")[0]).replace(tzinfo=UTC))
    return times


def _list_commit_times(situation: Situation) -> list[datetime]:
    """Return when the memory was written to before its last change, oldest first, as far back as a rhythm needs."""
    last_commit = situation.last_memory_commit
    if not last_commit:
        return []
    earliest = max(0, last_commit.commit_time - int(_HISTORY_READ.total_seconds()))

    # The recent days decide, unless they have too few pauses.
    last_written = datetime.fromisoformat(last_commit.date).timestamp()
    recent_start = max(earliest, int(last_written - (_RECENT_DAYS * _DAY).total_seconds()))
    recent_times = [time for time in _read_times(situation.store, recent_start) if time.timestamp() >= recent_start]
    if len(_list_pauses(recent_times)) >= _STEADY_PAUSES:
        return recent_times
    return _read_times(situation.store, earliest)


def _read_times(store: Store, earliest_timestamp: int) -> list[datetime]:
    commits = list_memory_commits(store, earliest_timestamp)
    return sorted(datetime.fromisoformat(commit.date).astimezone(UTC) for commit in commits)


def _is_silence_explained(situation: Situation) -> bool:
    """Return whether the agent is at work, was stopped on purpose, or has a schedule with an alert of its own."""
    if situation.is_stopped_on_purpose or situation.state.load_open_run():
        return True
    return any(schedule.next for schedule in situation.schedules)


def _has_uncommitted_edit_since(situation: Situation, start: datetime) -> bool:
    """Return whether something still writes to the memory, but does not commit."""
    store = situation.store
    for path in situation.uncommitted_files:
        file = store.repository.top / path
        is_memory = store.layout.role_of(path) in (MEMORY, DATA, NOTES)
        if is_memory and file.exists() and clock.modification_time(file) > start.timestamp():
            return True
    return False


def _make_alert(situation: Situation, habit: str, last_time: datetime) -> Alert:
    since = last_time.isoformat(timespec="seconds")
    subject = f"silent since {since}"  # so that a dismissal lasts only for this silence
    action = "check whatever starts the agent, such as a cron job."
    if situation.remote:
        action += " If it runs on another machine, `git pull` first."
    action += f" If you stopped it on purpose, run `{format_dismiss_command(NeedKind.OVERDUE, subject)}`."
    return Alert(
        "silent",
        f"{habit} until {last_time:%Y-%m-%d %H:%M} UTC, and has been silent since",
        action,
        since=since,
        kind=NeedKind.OVERDUE,
        subject=subject,
        level="warning",
        is_lasting=True,
    )
