"""Summarize one agent's repository: its memory, its recent work, its money, and what it needs from the owner."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.ledger.balance import Ledger, total_ledger
from gitmemory.agent.ledger.budget import Budget
from gitmemory.agent.ledger.spending import spending_since
from gitmemory.agent.memory.activity import list_changed_memory_paths, list_commits_written_since
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.status.needs import Need, convert_to_need, find_needs
from gitmemory.agent.status.sizes import MemoryFile, measure_memory_files
from gitmemory.agent.todo.items import first_outdated_day, warn_of_old_steps, with_written_days
from gitmemory.core.base.errors import ConfigError, GitMemoryError, UsageError
from gitmemory.core.beliefs.live import live_beliefs
from gitmemory.core.beliefs.queries import events_in_commits
from gitmemory.core.formats.ledger.model import sum_by_currency
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.reversals import find_reversal_pairs
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import Commit, get_run_id
from gitmemory.core.history.lineage import Event
from gitmemory.core.store.deletions import describe_deleted_memory
from gitmemory.core.store.preconditions import has_memory, require_memory
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact

NOTHING_COULD_BE_READ = "everything"  # the only item in `Status.doubts` when no figures could be read
_EARLIEST_TIME_ZONE = timezone(timedelta(hours=14))  # where each day begins first
_COUNTER_BY_EVENT = {
    "added": "added",
    "revived": "added",
    "revised": "revised",
    "removed": "removed",
    "retracted": "removed",
}


@dataclass(frozen=True)
class LastRun:
    """The most recent run: its id, its outcome, and the time at which it ended."""

    run: str
    outcome: str
    time: str


@dataclass(frozen=True)
class LastChange:
    """The most recent commit that changed a memory file or a note."""

    commit: str
    time: str
    author: str
    run: str | None  # the run that made it, if any
    paths: list[str]  # the memory files and notes that it changed
    changes: dict[str, int]  # how many of their entries it added, revised and removed
    notes: list[str] = field(default_factory=list)  # those of `paths` that are notes
    subject: str = ""  # the first line of its message
    commits_since: int = 0  # how many later commits changed other files


@dataclass(frozen=True)
class Status:
    """The state of one agent.

    Attributes:
        changes: How many entries were added, revised and removed since `since`.
        spent: The spending since `since`, by currency.
        doubts: What `spent` may be missing.
        earned: The income since `since`, by currency.
        ledger: The balance and the other totals, or None if there is no ledger.
        files: The memory's files, apart from the notes.
        notes: The number of note files.
        no_memory: If no memory was found, a message that says so and suggests where it may be.
        uncommitted: The memory's files, of any role, that differ from the last commit.
        is_set_up: False if `gitmemory init` was never run here.
        next_action_warnings: Why the next action may be out of date.
    """

    path: str
    last_run: LastRun | None
    needs: list[Need]
    changes: dict[str, int]
    spent: dict[str, Decimal]
    since: str
    budget: Budget | None = None
    doubts: list[str] = field(default_factory=list)
    earned: dict[str, Decimal] = field(default_factory=dict)
    ledger: Ledger | None = None
    files: list[MemoryFile] = field(default_factory=list)
    notes: int = 0
    no_memory: str | None = None
    last_change: LastChange | None = None
    uncommitted: list[str] = field(default_factory=list)
    next_action: str | None = None
    is_set_up: bool = True
    next_action_warnings: list[str] = field(default_factory=list)


def build_status(path: str, get_situation: Callable[[], Situation], start: datetime) -> Status:
    """Return the status of the repository at `path`, with figures for the time since `start`.

    If the repository cannot be read, that is reported as a need and not raised.
    """
    empty_status = Status(
        path=path,
        last_run=None,
        needs=[],
        changes=_count_changes([]),
        spent={},
        since=start.isoformat(timespec="seconds"),
        doubts=[NOTHING_COULD_BE_READ],
    )
    try:
        return _fill_in_status(empty_status, get_situation(), start)
    except (GitMemoryError, OSError) as error:
        alert = Alert(
            "unreadable",
            f"the repository cannot be read: {error}",
            "check that the folder exists, and that `git status` works in it.",
            kind=NeedKind.SETUP,
        )
        return replace(empty_status, needs=[convert_to_need(alert)])


def _fill_in_status(empty_status: Status, situation: Situation, start: datetime) -> Status:
    without_figures = replace(
        empty_status, needs=find_needs(situation), last_run=_get_last_run(situation), is_set_up=situation.is_set_up
    )
    try:
        status = _with_memory(without_figures, situation)
        status = _with_changes(status, situation)
        return _with_money(status, situation, start)
    except ConfigError:
        return without_figures  # the broken config is already one of the needs


def _get_last_run(situation: Situation) -> LastRun | None:
    if not situation.records:
        return None
    record = situation.records[0]
    return LastRun(record.run, record.outcome, record.ended)


def _with_memory(status: Status, situation: Situation) -> Status:
    store = situation.store
    unreadable_paths = situation.read_errors  # each of them is a need, and its size is not known
    return replace(
        status,
        files=[file for file in measure_memory_files(store) if file.path not in unreadable_paths],
        notes=len(store.note_paths),
        no_memory=None if unreadable_paths else _explain_missing_memory(store),
        uncommitted=situation.uncommitted_files,
        next_action=situation.todo.next_action,
        next_action_warnings=_warn_of_next_action(situation),
    )


def _warn_of_next_action(situation: Situation) -> list[str]:
    if not situation.todo.source:
        return []  # a real to-do list gets no warning, so the history need not be read
    store = situation.store
    todo = with_written_days(store, situation.todo)
    outdated_day = first_outdated_day(todo)
    if not outdated_day or not _may_have_changed_since(situation, outdated_day):
        return []
    return warn_of_old_steps(todo, live_beliefs(store))


def _may_have_changed_since(situation: Situation, day: date) -> bool:
    """Return False if no entry can date from this day or later, because nothing at all was written since."""
    start = datetime.combine(day, time.min, _EARLIEST_TIME_ZONE)
    store = situation.store
    has_new_file = not all(map(store.head.is_file, store.layout.paths(MEMORY)))  # git may be ignoring it
    if store.now >= start and (situation.uncommitted_files or has_new_file):
        return True
    return bool(list_commits_written_since(store, start))


def _explain_missing_memory(store: Store) -> str | None:
    if has_memory(store):
        return None
    if deletion := describe_deleted_memory(store):
        return deletion
    try:
        require_memory(store)
    except UsageError as error:
        return str(error)
    return None


def _with_changes(status: Status, situation: Situation) -> Status:
    """Add the recent changes and the last change. The history is read once for both."""
    store = situation.store
    start = datetime.fromisoformat(status.since)
    last_commit = situation.last_memory_commit
    commits = list_commits_written_since(store, start)
    if last_commit:
        commits.append(last_commit)

    events = events_in_commits(store, commits)
    return replace(
        status,
        changes=_count_changes(event for event in events if datetime.fromisoformat(event.date) >= start),
        last_change=_describe_last_change(store, last_commit, events) if last_commit else None,
    )


def _describe_last_change(store: Store, commit: Commit, events: Sequence[Event]) -> LastChange:
    paths = list_changed_memory_paths(store, commit)
    changes = _count_changes(event for event in events if event.commit == commit.id and event.path in paths)
    notes = [path for path in paths if store.layout.is_note(path)]
    change = LastChange(commit.id, commit.date, commit.author, get_run_id(commit), paths, changes, notes)
    if change.run:  # a run's message only names the run, and the commits after it only record its end
        return change
    count = store.repository.git("rev-list", "--count", "--no-merges", f"{commit.id}..HEAD", "--", ".")
    subject = redact(commit.message).partition("\n")[0]
    return replace(change, subject=subject, commits_since=int(count))


def _count_changes(events: Iterable[Event]) -> dict[str, int]:
    counts = {"added": 0, "revised": 0, "removed": 0}
    for event in events:
        if counter := _COUNTER_BY_EVENT.get(event.event):
            counts[counter] += 1
    return counts


def _with_money(status: Status, situation: Situation, start: datetime) -> Status:
    store = situation.store
    spending = spending_since(store, start)
    return replace(
        status,
        spent=spending.sums,
        doubts=spending.doubts,
        earned=_add_up_income(store, start.date()),
        ledger=total_ledger(store) if store.read_primary(LEDGER).text else None,
        budget=situation.budget,
    )


def _add_up_income(store: Store, first_day: date) -> dict[str, Decimal]:
    """Return the income from a day on, without opening balances, reversals and the rows that those cancel."""
    rows = read_book(store.read_primary(LEDGER)).transactions
    cancelled_lines = {row.entry.line for pair in find_reversal_pairs(rows) for row in pair}
    recent_rows = [row for row in rows if row.day and row.day >= first_day and row.entry.line not in cancelled_lines]
    return sum_by_currency([row for row in recent_rows if row.value and row.value > 0 and not row.is_opening])
