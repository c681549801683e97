"""Explain one belief: where it came from, what it rests on, and what it led to."""

from __future__ import annotations

from dataclasses import dataclass

from gitmemory.agent.memory.causes.conversation import Conversation, find_conversation
from gitmemory.agent.memory.causes.graph import load_graph
from gitmemory.agent.memory.causes.links import Linked, Unfollowed
from gitmemory.agent.memory.causes.retracted import find_resting_on_retracted
from gitmemory.agent.memory.show import RUN_ID
from gitmemory.core.base.model import UNCOMMITTED, Concern, Moment
from gitmemory.core.beliefs.origins import PossibleOrigin
from gitmemory.core.beliefs.tracing import Life
from gitmemory.core.git.commits import get_run_id, read_commits
from gitmemory.core.history.lineage import Event
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.rules.support import Support, describe_evidence
from gitmemory.core.store.store import Store
from gitmemory.core.text.sources.sourcing import find_labelled_sources


@dataclass(frozen=True)
class Why:
    """Where a belief came from, what it rests on, and what it led to.

    Attributes:
        line: Its line in `path`, or 0 if it is not in the file.
        live: Whether it is still in force. A done task, a retired directive and a reversed ledger row are not.
        state: "live", "done", "retired", "reversed", "removed", "retracted" or "merged".
        first_text: Its first wording, which may have been in a note. `first_section` has the headings above that.
        inferred: Whether any link back to that wording is a guess.
        subject: The first line of the message of the commit that first wrote it, or "" if that is not known.
        run: The agent run that first wrote it, if any. `task` and `schedule` come from that run's record.
        conversation: The Claude Code session that first wrote it, if any.
        promotion: The event that brought it from a note, if it began in one.
        possible_origins: Earlier entries that it may have come from. They are guesses, and not links.
        last_change: The event in which its meaning last changed, if it has.
        removal: The event that took it out of its file, if it is gone.
        retraction: The entry that retracts it, if it was false.
        sources: The sources that its latest wording names. `support` says how far they bear it out.
        evidence: If its support is "evidenced", what that consists of. The source itself may be wrong.
        needs_source: Whether it is a live memory entry that states a figure, and names no source.
        rests_on: Its causes and theirs, nearest first.
        led_to: Its consequences and theirs, nearest first.
        in_doubt: For it and for each entry in those lists that `verify` doubts, the retracted cause's id, by id.
        unfollowed: The ids that it or its causes cite, and that name no known entry.
        unfollowed_elsewhere: How many such ids other entries cite. Any of them may have meant this belief.
    """

    id: str
    text: str
    path: str
    line: int
    label: str
    section: tuple[str, ...]
    live: bool
    state: str
    first_seen: Moment
    first_text: str
    first_section: tuple[str, ...]
    inferred: bool
    subject: str
    run: str | None
    task: str | None
    schedule: str | None
    conversation: Conversation | None
    promotion: Event | None
    possible_origins: tuple[PossibleOrigin, ...]
    last_change: Event | None
    removal: Event | None
    retraction: str | None
    sources: list[str]
    support: str | None
    evidence: str | None
    needs_source: bool
    concerns: tuple[Concern, ...]
    rests_on: list[Linked]
    led_to: list[Linked]
    in_doubt: dict[str, str]
    unfollowed: list[Unfollowed]
    unfollowed_elsewhere: int


def explain(store: Store, life: Life) -> Why:
    """Return the origin of a belief, and its links in both directions. `store` is the memory that has the belief."""
    graph = load_graph(store)
    rests_on = graph.rests_on(life.id)
    led_to = graph.led_to([life.id])
    citing_ids = {life.id, *(cause.id for cause in rests_on)}
    unfollowed = [link for link in graph.unfollowed if link.cited_by in citing_ids]
    listed_ids = citing_ids | {consequence.id for consequence in led_to}
    doubts = find_resting_on_retracted(store, graph) if rests_on or led_to else []

    run, subject = _read_run_and_subject(store, life.first_seen)
    task, schedule = _read_task_and_schedule(store, run)
    start = graph.describe(life.id)
    entry = _find_entry(store, life, start.line if start else 0)
    marks = entry.marks if entry else marks_of(life.text, life.section)
    events = [event for event in life.events if event.id == life.id]
    first_version = _find_first_event(life) or life
    state = _find_state(life, start)
    return Why(
        id=life.id,
        text=life.text,
        path=life.path,
        line=entry.line if entry else 0,
        label=life.label,
        section=life.section,
        live=state == "live",
        state=state,
        first_seen=life.first_seen,
        first_text=first_version.text,
        first_section=first_version.section,
        inferred=life.inferred,
        subject=subject,
        run=run,
        task=task,
        schedule=schedule,
        conversation=find_conversation(store, life),
        promotion=next((event for event in events if event.is_from_note), None),
        possible_origins=life.possible_origins,
        last_change=_find_last_change(life, events),
        removal=None if life.live or not events else events[-1],
        retraction=life.retraction,
        sources=list(dict.fromkeys(filter(None, find_labelled_sources(marks.text_with_source)))),
        support=life.support,
        evidence=describe_evidence(marks) if life.support == Support.EVIDENCED else None,
        needs_source=life.needs_source,
        concerns=life.concerns,
        rests_on=rests_on,
        led_to=led_to,
        in_doubt={doubt.entry.id: doubt.retracted_id for doubt in doubts if doubt.entry.id in listed_ids},
        unfollowed=unfollowed,
        unfollowed_elsewhere=len(graph.unfollowed) - len(unfollowed),
    )


def _find_state(life: Life, start: Linked | None) -> str:
    """Return the belief's state. `start` is None for a file that is not part of the memory."""
    if life.merged_into:
        return "merged"
    if start:
        return start.state
    return "live" if life.live else "removed"


def _read_run_and_subject(store: Store, first_seen: Moment) -> tuple[str | None, str]:
    """Return the run that first wrote a belief, if any, and the first line of that commit's message."""
    # The oldest commit of a shallow clone only seems to have written all that it contains.
    if first_seen.commit == UNCOMMITTED or first_seen.at_or_before:
        return None, ""
    (commit,) = read_commits(store.repository, {first_seen.commit})
    return get_run_id(commit), commit.message.partition("\n")[0]


def _read_task_and_schedule(store: Store, run: str | None) -> tuple[str | None, str | None]:
    """Return what a run's record gives as its task and its schedule. Either is None if it is not there."""
    if not run or not RUN_ID.fullmatch(run):  # anyone can write a trailer, so it may not be used as a path unchecked
        return None, None
    from gitmemory.agent.runs.records import RunRecord, get_record_path

    record = RunRecord.parse(store.current_snapshot.read(get_record_path(store.root, run)))
    return record.task or None, record.schedule or None


def _find_entry(store: Store, life: Life, line: int) -> Entry | None:
    """Return the belief's entry, or None if it is gone. `line` tells equal entries apart, and is 0 if unknown."""
    if not life.live:
        return None
    document = store.read(life.path, store.layout.role_for_parsing(life.path), store.current_snapshot)
    if line:
        return next((entry for entry in document.entries if entry.line == line), None)
    return next((entry for entry in document.entries if entry.text == life.text), None)


def _find_first_event(life: Life) -> Event | None:
    """Return the event that first wrote the belief. One that was split from another belief has none."""
    return next((event for event in life.events if event.commit == life.first_seen.commit), None)


def _find_last_change(life: Life, events: list[Event]) -> Event | None:
    """Return the event in which the belief's meaning last changed, or None if it is still as it entered its file."""
    return next((event for event in events[1:] if event.commit == life.since.commit), None)
