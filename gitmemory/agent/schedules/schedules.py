"""Schedules: Markdown files that say when to run and with what prompt. None can name a command."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

from gitmemory.agent.proposals import open_proposals, propose
from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.record_index import IndexedRecord, indexed_records
from gitmemory.agent.runs.records import CLOCK_SKEW, RunRecord, record_paths
from gitmemory.agent.runs.state import LocalState, OpenRun, Phase, timestamp
from gitmemory.agent.runs.unsaved import rescued_branches
from gitmemory.agent.runs.write_log import log_write
from gitmemory.agent.schedules.cron import fires_within_an_hour, next_firing
from gitmemory.agent.writer import required
from gitmemory.core.base import clock
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import ConfigError, GitMemoryError, Refused, UsageError
from gitmemory.core.base.model import errors_in
from gitmemory.core.base.root import Root
from gitmemory.core.check import changes
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.git.commits import commits
from gitmemory.core.git.disk import write_lock, write_whole
from gitmemory.core.git.snapshots import Draft, Snapshot
from gitmemory.core.git.trees import Trees
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.front_matter import Page, read_damaged_page, read_page, write_page
from gitmemory.core.markdown.limits import decode
from gitmemory.core.rules import judge
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import content_words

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


def schedule_objection(before: Snapshot, after: Snapshot, path: str) -> str:
    """Why an agent may not give a schedule this version by itself; or ""."""
    earlier, others = ([schedule_path(each.root, name) for name in schedule_names(each)] for each in (before, after))
    if path in earlier and _page(before, path).get("by") != "agent":
        return "it is the owner's schedule"
    if path not in others:
        return ""
    page = _page(after, path)
    if fires_within_an_hour(page.get("cron")):
        return "it fires more often than hourly"
    # Of two new ones that are alike, the first stands.
    earlier = [each for each in others if each != path and (each < path or _page(before, each) == _page(after, each))]
    twin = next((each for each in earlier if _repeats(page, _page(after, each))), "")
    return f"it repeats the schedule {PurePosixPath(twin).stem}" if twin else ""


def _repeats(one: Page, other: Page) -> bool:
    """It has the other's words or, at the same times, most of them."""
    mine, theirs = content_words(prompt_of(one)), content_words(prompt_of(other))
    is_simultaneous = one.get("cron").split() == other.get("cron").split()
    return bool(mine) and (mine == theirs or (is_simultaneous and len(mine & theirs) > len(mine ^ theirs)))


def _page(snapshot: Snapshot, path: str) -> Page:
    return read_damaged_page(snapshot.read(path) if snapshot.is_file(path) else None)


def add(
    store: Store, name: str, cron: str, prompt: str, timezone: str, deliver: str | None, as_agent: bool
) -> Schedule:
    if not re.fullmatch(r"\w[\w-]{0,60}", name) or name.lower() == "readme":
        raise UsageError("a schedule's name is letters, digits and dashes")
    fields = {"cron": cron, "timezone": timezone, "deliver": deliver or RunContext.of(store.author).delivery}
    fields |= {"by": "agent" if as_agent or store.author.is_agent else "owner", "created": timestamp(store.now)}
    text = write_page({key: value for key, value in fields.items() if value}, required(prompt, "the prompt"))
    schedule = read_schedule(store, name, read_page(text, name), None)
    findings = judge(changes.of_draft(store, schedule_path(store.root, name), NO_ROLE, None, Document(text)))
    if errors_in(findings):
        refusal = Refused(findings, redact(prompt))
        log_write(store, schedule_path(store.root, name), words=refusal.text, refusal=str(refusal))
        raise refusal
    with write_lock(store.repository):
        if store.work_tree.spelled(schedule_path(store.root, name)):
            raise UsageError(f'there is a schedule "{name}" already')
        if schedule.by == "agent" and any(
            each.file == schedule_path(store.root, name) for each in open_proposals(store)
        ):
            raise UsageError(f'a schedule "{name}" is waiting for the owner already')
        path, data = schedule_path(store.root, name), text.encode(errors="replace")
        why = schedule.by == "agent" and schedule_objection(store.current, Draft({path: data}, store.current), path)
        if why:
            trees = Trees(store.objects)
            tree = trees.edited(store.head.commit or "", {path: trees.stored(data)})
            proposal = propose(store, store.author.run, tree, path, why)
            return replace(schedule, next=None, problem=f"{why}, so it waits for the owner to accept {proposal.id}")
        write_whole(store.work_tree.place(path), data)
    return schedule


def remove(store: Store, name: str, as_agent: bool) -> Schedule:
    known = {schedule.name: schedule for schedule in schedules(store)}
    if name not in known:
        raise UsageError(f'there is no schedule "{name}"{did_you_mean(name, known)}')
    versions = [
        data
        for each in (store.work_tree, store.head)
        if (data := each.read(schedule_path(store.root, name))) is not None
    ]
    if (as_agent or store.author.is_agent) and any(read_damaged_page(data).get("by") != "agent" for data in versions):
        raise UsageError(f'"{name}" is the owner\'s schedule, and only the owner removes it')
    store.work_tree.remove(schedule_path(store.root, name))
    return known[name]
