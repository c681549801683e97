"""Adding and removing schedules, and which of them an agent may not write by itself.

This loads the rules, which listing the schedules does not need.
"""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import PurePosixPath

from gitmemory.agent.proposals import open_proposals, propose
from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.state import timestamp
from gitmemory.agent.runs.write_log import log_write
from gitmemory.agent.schedules.cron import fires_within_an_hour
from gitmemory.agent.schedules.schedules import (
    Schedule,
    prompt_of,
    read_schedule,
    schedule_names,
    schedule_path,
    schedules,
)
from gitmemory.agent.writer import required
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.model import errors_in
from gitmemory.core.check import changes
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.git.disk import write_lock, write_whole
from gitmemory.core.git.snapshots import Draft, Snapshot
from gitmemory.core.git.trees import Trees
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.front_matter import Page, read_damaged_page, read_page, write_page
from gitmemory.core.rules import judge
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import content_words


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
