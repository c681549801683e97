"""Read schedules, and work out when each is next due.

A schedule is a Markdown file. Its front matter says when to run the agent, and its body is the prompt. A schedule can
never name a command to run.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain

from gitmemory.agent.runs.record_index import IndexedRecord, load_indexed_records
from gitmemory.agent.runs.records import CLOCK_SKEW, RunRecord, list_record_paths
from gitmemory.agent.runs.state import LocalState, OpenRun, Phase
from gitmemory.agent.runs.unsaved import find_rescued_branches
from gitmemory.agent.schedules.cron import find_next_firing
from gitmemory.core.base import clock
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import ConfigError, GitMemoryError
from gitmemory.core.base.root import Root
from gitmemory.core.git.commits import list_commits
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.front_matter import Page, read_page
from gitmemory.core.markdown.limits import decode
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact

_KNOWN_KEYS = ("cron", "timezone", "deliver", "by", "created", "name", "description", "prompt")
_COMMAND_KEYS = ("command", "run", "cmd")  # not allowed, but people try them
_ASSUMED_AGE = timedelta(days=366)  # old enough for any schedule to be due
_RECENT_RECORDS = 50  # this many run records usually include the last run of every schedule
_PLAUSIBLE_YEARS = range(1971, 9000)


@dataclass(frozen=True)
class Schedule:
    """A prompt that is run at set times. A schedule that has a `problem` never runs.

    `next` is the time at which it is next due. That time is in the past if it is due now.
    """

    name: str
    cron: str = ""
    timezone: str = "UTC"
    prompt: str = ""
    deliver: str | None = None  # the name of the configured delivery that is sent the agent's answer
    by: str = "owner"  # who added it: "owner" or "agent"
    next: str | None = None
    problem: str | None = None


def load_schedules(store: Store) -> list[Schedule]:
    """Return all the schedules. An invalid one is included, with its `problem` set."""
    names = list_schedule_names(store.current_snapshot)
    if not names:
        return []

    last_run_by_name = _find_last_runs(store, names)
    results = []
    for name in names:
        path = get_schedule_path(store.root, name)
        try:
            text = decode(store.current_snapshot.read(path) or b"", path)
            schedule = read_schedule(store, name, read_page(text, path), last_run_by_name.get(name))
        except GitMemoryError as error:
            schedule = Schedule(name, problem=str(error))
        results.append(schedule)
    return results


def find_due_schedules(store: Store) -> list[Schedule]:
    """Return the schedules that should run now. Each is due only once, however many of its times were missed."""
    return [
        schedule
        for schedule in load_schedules(store)
        if schedule.next and datetime.fromisoformat(schedule.next) <= store.now
    ]


def list_schedule_names(snapshot: Snapshot) -> list[str]:
    file_names = snapshot.list_folder(snapshot.root.schedules_folder)
    return [name.removesuffix(".md") for name in file_names if name.endswith(".md") and name.lower() != "readme.md"]


def get_prompt(page: Page) -> str:
    return page.body or page.get("prompt")


def get_schedule_path(root: Root, name: str) -> str:
    return f"{root.schedules_folder}/{name}.md"


def read_schedule(store: Store, name: str, page: Page, last_run: datetime | None) -> Schedule:
    """Build a Schedule from its file's front matter and body. Raise ConfigError if it is invalid."""
    path = get_schedule_path(store.root, name)
    _validate(store, path, page)

    cron = page.get("cron")
    zone = page.get("timezone") or "UTC"
    start = _choose_start_time(store, path, page, last_run)
    try:
        next_time = find_next_firing(cron, zone, after=start)
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from None

    return Schedule(
        name=name,
        cron=cron,
        timezone=zone,
        prompt=redact(get_prompt(page)),
        deliver=page.get("deliver") or None,
        by="agent" if page.get("by") == "agent" else "owner",
        next=next_time.isoformat(),
    )


def _validate(store: Store, path: str, page: Page) -> None:
    deliveries = store.committed_config.deliveries

    unknown_keys = page.fields.keys() - set(_KNOWN_KEYS)
    if unknown_keys:
        key = min(unknown_keys)
        hint = "; a schedule cannot name a command" if key in _COMMAND_KEYS else did_you_mean(key, _KNOWN_KEYS)
        raise ConfigError(f'{path}: unknown key "{key}"{hint}')

    if not page.get("cron") or not get_prompt(page):
        raise ConfigError(f"{path} needs front matter with `cron:` between two --- lines, and a prompt below it")

    delivery = page.get("deliver")
    if delivery and delivery not in deliveries:
        hint = did_you_mean(delivery, deliveries)
        raise ConfigError(
            f'{path}: the committed config has no delivery "{delivery}" (a [deliveries.{delivery}] table){hint}'
        )


def _choose_start_time(store: Store, path: str, page: Page, last_run: datetime | None) -> datetime:
    """Return the time after which the schedule's next firing counts: its creation or its last run, if later."""
    created = _parse_time(page.get("created")) or last_run or _find_time_written(store, path)
    if created > store.now + CLOCK_SKEW:
        # Some clock was wrong. It is better to fire early than never.
        return last_run or store.now - _ASSUMED_AGE
    return max(created, last_run) if last_run else created


def _find_last_runs(store: Store, names: list[str]) -> dict[str, datetime]:
    """Return the time at which each schedule last started a run, using the run records that all clones share."""
    last_run_by_name: dict[str, datetime] = {}

    def take_into_account(run: OpenRun | IndexedRecord | RunRecord) -> None:
        started = _parse_time(run.started)
        if started and started < store.now + CLOCK_SKEW:  # ignore a run that a wrong clock dated in the future
            last_run_by_name[run.schedule] = max(started, last_run_by_name.get(run.schedule, started))

    open_run = LocalState(store.repository).load_open_run()
    if open_run and open_run.phase == Phase.AGENT:
        take_into_account(open_run)

    # The batches are read lazily, so the older records are read only if some schedule has no recent run.
    newest_first = list_record_paths(store.current_snapshot, store.now)[::-1]
    path_batches = (newest_first[:_RECENT_RECORDS], newest_first[_RECENT_RECORDS:])
    record_batches = (load_indexed_records(store, paths, containing=b"schedule").values() for paths in path_batches)
    for record in chain.from_iterable(record_batches):
        take_into_account(record)
        if all(name in last_run_by_name for name in names):
            break

    for branch in find_rescued_branches(store):
        take_into_account(branch.record)
    return last_run_by_name


def _find_time_written(store: Store, path: str) -> datetime:
    """Return the time of the last commit that changed a file or, if it is not committed, its modification time."""
    if store.head.commit and store.head.read(path) is not None:
        last_commit = list_commits(store.repository, "-1", store.head.commit, "--", path)[0]
        return datetime.fromisoformat(last_commit.date)
    return datetime.fromtimestamp(clock.modification_time(store.work_tree.disk_path(path)), UTC)


def _parse_time(text: str) -> datetime | None:
    """Parse an ISO 8601 time, which is in UTC unless it has an offset. Return None if it is invalid or implausible."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if moment.year not in _PLAUSIBLE_YEARS:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
