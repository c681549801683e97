"""Add and remove schedules, and decide which of an agent's schedules need the owner's approval.

This is separate from `schedules.py` because it imports the rules, which are not needed just to list schedules.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePosixPath

from gitmemory.agent.proposals import Proposal, list_open_proposals, propose
from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.state import format_timestamp
from gitmemory.agent.runs.write_log import log_write
from gitmemory.agent.schedules.cron import fires_more_than_hourly
from gitmemory.agent.schedules.schedules import (
    Schedule,
    get_prompt,
    get_schedule_path,
    list_schedule_names,
    load_schedules,
    read_schedule,
)
from gitmemory.agent.writer import require_text
from gitmemory.core.base.config import did_you_mean
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.model import only_errors
from gitmemory.core.check import changes
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.git.disk import write_atomically, write_lock
from gitmemory.core.git.snapshots import DraftSnapshot, Snapshot
from gitmemory.core.git.trees import Trees
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.front_matter import Page, format_page, read_page, read_page_leniently
from gitmemory.core.rules import check_change
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import content_words

_SCHEDULE_NAME = regex(r"\w[\w-]{0,60}")  # "weekly-report"


def add_schedule(
    store: Store, name: str, cron: str, prompt: str, timezone: str, deliver: str | None, as_agent: bool
) -> Schedule:
    """Write a new schedule file, and return the schedule.

    If the schedule is an agent's and needs the owner's approval, it is filed as a proposal instead. The `problem` of
    the returned schedule then says so.
    """
    if not _SCHEDULE_NAME.fullmatch(name) or name.lower() == "readme":
        raise UsageError(
            f'"{name}" cannot be used: a schedule\'s name may contain only letters, digits and dashes, '
            'and may not be "readme"'
        )

    is_by_agent = as_agent or store.author.is_agent
    fields = {
        "cron": cron,
        "timezone": timezone,
        "deliver": deliver or RunContext.from_author(store.author).delivery,
        "by": "agent" if is_by_agent else "owner",
        "created": format_timestamp(store.now),
    }
    front_matter = {key: value for key, value in fields.items() if value}
    text = format_page(front_matter, require_text(prompt, "the prompt"))
    schedule = read_schedule(store, name, read_page(text, name), last_run=None)

    path = get_schedule_path(store.root, name)
    _refuse_if_rules_are_broken(store, path, text, prompt)

    content = text.encode(errors="replace")
    with write_lock(store.repository):
        if store.work_tree.find_path(path):
            raise UsageError(f'there is a schedule "{name}" already')

        if is_by_agent:
            if any(proposal.file == path for proposal in list_open_proposals(store)):
                raise UsageError(f'a schedule "{name}" has been proposed, and is waiting for the owner already')
            reason = find_reason_for_approval(
                store.current_snapshot, DraftSnapshot({path: content}, store.current_snapshot), path
            )
            if reason:
                proposal = _propose_schedule(store, path, content, reason)
                problem = f"{reason}, so it waits for the owner to accept proposal {proposal.id}"
                return replace(schedule, next=None, problem=problem)

        write_atomically(store.work_tree.disk_path(path), content)
    return schedule


def remove_schedule(store: Store, name: str, as_agent: bool) -> Schedule:
    """Delete a schedule's file, and return the schedule. An agent may remove only the schedules that it added."""
    schedule_by_name = {schedule.name: schedule for schedule in load_schedules(store)}
    if name not in schedule_by_name:
        raise UsageError(f'there is no schedule "{name}"{did_you_mean(name, schedule_by_name)}')

    path = get_schedule_path(store.root, name)
    if as_agent or store.author.is_agent:
        # Check the committed version too, or the agent could first edit the file to claim the schedule.
        for snapshot in (store.work_tree, store.head):
            content = snapshot.read(path)
            if content is not None and read_page_leniently(content).get("by") != "agent":
                raise UsageError(f'"{name}" is the owner\'s schedule, and only the owner can remove it')

    store.work_tree.remove(path)
    return schedule_by_name[name]


def find_reason_for_approval(before: Snapshot, after: Snapshot, path: str) -> str:
    """Return why an agent's change to the schedule at `path` needs the owner's approval, or "" if it does not."""
    paths_before = _list_schedule_paths(before)
    paths_after = _list_schedule_paths(after)
    if path in paths_before and _read_schedule_page(before, path).get("by") != "agent":
        return "it is the owner's schedule"
    if path not in paths_after:
        return ""  # the agent removed its own schedule

    page = _read_schedule_page(after, path)
    if fires_more_than_hourly(page.get("cron")):
        return "it fires more often than hourly"

    for other_path in paths_after:
        if other_path == path:
            continue
        # If two new schedules are alike, only the one whose path sorts later counts as the duplicate.
        other_page = _read_schedule_page(after, other_path)
        has_precedence = other_path < path or other_page == _read_schedule_page(before, other_path)
        if has_precedence and _is_duplicate(page, other_page):
            return f"it repeats the schedule {PurePosixPath(other_path).stem}"
    return ""


def _refuse_if_rules_are_broken(store: Store, path: str, text: str, prompt: str) -> None:
    """Raise Refused if the new file would break a rule, for example by containing a secret."""
    findings = check_change(changes.of_file_edit(store, path, NO_ROLE, None, Document(text)))
    if only_errors(findings):
        refusal = Refused(findings, redact(prompt))
        log_write(store, path, words=refusal.text, refusal=str(refusal))
        raise refusal


def _propose_schedule(store: Store, path: str, content: bytes, reason: str) -> Proposal:
    trees = Trees(store.objects)
    tree = trees.with_files(store.head.commit or "", {path: trees.write_blob(content)})
    return propose(store, store.author.run, tree, path, reason)


def _is_duplicate(page: Page, other_page: Page) -> bool:
    """Return whether two schedules' prompts have the same words, or mostly the same words at the same times."""
    words = content_words(get_prompt(page))
    other_words = content_words(get_prompt(other_page))
    if not words:
        return False
    if words == other_words:
        return True

    has_same_times = page.get("cron").split() == other_page.get("cron").split()
    shared_words = words & other_words
    differing_words = words ^ other_words
    return has_same_times and len(shared_words) > len(differing_words)


def _list_schedule_paths(snapshot: Snapshot) -> list[str]:
    return [get_schedule_path(snapshot.root, name) for name in list_schedule_names(snapshot)]


def _read_schedule_page(snapshot: Snapshot, path: str) -> Page:
    """Return a schedule file's front matter and body. A missing file gives an empty page."""
    content = snapshot.read(path) if snapshot.is_file(path) else None
    return read_page_leniently(content)
