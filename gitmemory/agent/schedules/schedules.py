"""Schedules: Markdown files that say when to run and with what prompt. None can name a command."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from gitmemory.agent.runs.record_index import IndexedRecord, indexed_records
from gitmemory.agent.runs.records import CLOCK_SKEW, RunRecord, record_paths
from gitmemory.agent.runs.state import LocalState, OpenRun, Phase
from gitmemory.agent.runs.unsaved import rescued_branches
from gitmemory.agent.schedules.cron import next_firing
from gitmemory.core.base import clock
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import ConfigError, GitMemoryError
from gitmemory.core.base.root import Root
from gitmemory.core.git.commits import commits
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.front_matter import Page, read_page
from gitmemory.core.markdown.limits import decode
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact

_UNKNOWN_AGE = timedelta(days=366)  # long enough ago for any schedule to be due
_RECENT = 50  # records, in which most schedules are found
_FIELDS = ("cron", "timezone", "deliver", "by", "created", "name", "description", "prompt")


@dataclass(frozen=True)
class Schedule:
    """`next` is when it is next due, which is in the past if it is due now. One with a `problem` never runs."""

    name: str
    cron: str = ""
    timezone: str = "UTC"
    prompt: str = ""
    deliver: str | None = None
    by: str = "owner"
    next: str | None = None
    problem: str | None = None


def schedules(store: Store) -> list[Schedule]:
    names = schedule_names(store.current)
    last_runs = _last_runs(store, names) if names else {}
    found = []
    for name in names:
        try:
            page = read_page(
                decode(store.current.read(schedule_path(store.root, name)) or b"", schedule_path(store.root, name)),
                schedule_path(store.root, name),
            )
            found.append(read_schedule(store, name, page, last_runs.get(name)))
        except GitMemoryError as error:
            found.append(Schedule(name, problem=str(error)))
    return found


def due(store: Store) -> list[Schedule]:
    """However many firings were missed, a schedule is due once."""
    return [
        schedule
        for schedule in schedules(store)
        if schedule.next and datetime.fromisoformat(schedule.next) <= store.now
    ]


def schedule_names(snapshot: Snapshot) -> list[str]:
    return [
        name[:-3]
        for name in snapshot.names(snapshot.root.schedules)
        if name.endswith(".md") and name.lower() != "readme.md"
    ]


def prompt_of(page: Page) -> str:
    return page.body or page.get("prompt")


def schedule_path(root: Root, name: str) -> str:
    return f"{root.schedules}/{name}.md"


def read_schedule(store: Store, name: str, page: Page, last_run: datetime | None) -> Schedule:
    path, deliveries = schedule_path(store.root, name), store.committed_config.deliveries
    for key in sorted(page.fields.keys() - {*_FIELDS}):
        hint = "; a schedule can name no command" if key in ("command", "run", "cmd") else did_you_mean(key, _FIELDS)
        raise ConfigError(f'{path}: unknown key "{key}"{hint}')
    cron, zone, deliver, prompt = page.get("cron"), page.get("timezone") or "UTC", page.get("deliver"), prompt_of(page)
    if not cron or not prompt:
        raise ConfigError(f"{path} needs front matter with `cron:` between two --- lines, and a prompt below it")
    if deliver and deliver not in deliveries:
        raise ConfigError(
            f'{path}: the committed config has no delivery "{deliver}"{did_you_mean(deliver, deliveries)}'
        )
    created = _moment(page.get("created")) or last_run or _first_written(store, path)
    if created > store.now + CLOCK_SKEW:  # a clock was wrong; it is better to fire early than never
        created = last_run or store.now - _UNKNOWN_AGE
    try:
        coming = next_firing(cron, zone, max(created, last_run or created))
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from None
    return Schedule(
        name,
        cron,
        zone,
        redact(prompt),
        deliver or None,
        "agent" if page.get("by") == "agent" else "owner",
        coming.isoformat(),
    )


def _last_runs(store: Store, names: list[str]) -> dict[str, datetime]:
    """From the run records, which every clone shares. A run dated by a clock that was ahead does not count."""
    opened, found = LocalState(store.repository).open_run(), dict[str, datetime]()
    paths = record_paths(store.current, store.now)[::-1]
    batches = (paths[:_RECENT], paths[_RECENT:])
    records = (record for batch in batches for record in indexed_records(store, batch, b"schedule").values())

    def note(run: OpenRun | IndexedRecord | RunRecord) -> None:
        if (moment := _moment(run.started)) and moment < store.now + CLOCK_SKEW:
            found[run.schedule] = max(moment, found.get(run.schedule, moment))

    if opened and opened.phase == Phase.AGENT:
        note(opened)
    for record in records:
        note(record)
        if found.keys() >= {*names}:
            break
    for branch in rescued_branches(store):
        note(branch.record)
    return found


def _first_written(store: Store, path: str) -> datetime:
    if store.head.commit and store.head.read(path) is not None:
        return datetime.fromisoformat(commits(store.repository, "-1", store.head.commit, "--", path)[0].date)
    return datetime.fromtimestamp(clock.modified(store.work_tree.place(path)), UTC)


def _moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if 1970 < moment.year < 9000:
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
