"""Gather the content of a run record: the file that says how a run ended, and what the next run must know."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile

from gitmemory.agent.clients.client import ClientResult
from gitmemory.agent.runs.records import Outcome, RunRecord
from gitmemory.agent.runs.state import EventKind, OpenRun, RunEvent, format_timestamp
from gitmemory.agent.runs.write_log import LoggedWrite
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_paths, shorten
from gitmemory.runner.agent import Ending, read_metrics, read_run_file
from gitmemory.runner.record_writer import count_entry_changes
from gitmemory.runner.reply import Reply
from gitmemory.runner.restore_lost import find_abandoned_writes
from gitmemory.runner.workspace import Workspace

_MAX_NOTES = 50  # the rest can still be found among the record's events
_MAX_QUOTED_CHARS = 400  # how much of a refused write a note quotes; the record's body has all of it
_EVENT_FOR_OUTCOME = {
    Outcome.COMPLETE: EventKind.COMPLETE,
    Outcome.FAILED: EventKind.FAIL,
    Outcome.TIMEOUT: EventKind.TIMEOUT,
    Outcome.INTERRUPTED: EventKind.FAIL,
    Outcome.CRASHED: EventKind.RECOVER,
}


def build_record(
    workspace: Workspace, store: Store, run: OpenRun, ending: Ending, reply: Reply, conversation_notes: Sequence[str]
) -> RunRecord:
    """Return the run's record, without its body."""
    events = workspace.state.load_pending_events()
    entries_added, entries_removed = count_entry_changes(store, run.read)
    notes = _notes_for_next_run(workspace, run, ending, reply, conversation_notes, events)
    result = reply.result or ClientResult()
    final_event = _EVENT_FOR_OUTCOME[ending.outcome].create_event(run.run, store.now, describe_ending(ending))
    return RunRecord(
        run=run.run,
        started=run.started,
        ended=format_timestamp(store.now),
        outcome=ending.outcome,
        status=ending.status,
        read=run.read,
        restore_seconds=run.restore_seconds,
        entries_added=entries_added,
        entries_removed=entries_removed,
        metrics=read_metrics(workspace.state, workspace.gate.mask),
        cost=result.cost,
        input_tokens=result.input_tokens,
        output_tokens=result.output_tokens,
        client=run.client,
        denied=reply.denied,
        throwaway=workspace.is_throwaway,
        schedule=run.schedule,
        conversation=run.conversation,
        notes=notes,
        events=[*events, final_event],
    )


def build_sections(workspace: Workspace, run: OpenRun, ending: Ending, reply: Reply) -> dict[str, str]:
    """Return the sections of the record's body, keyed by their titles."""
    sections = {"Task": run.task, "Output": reply.output}
    if ending.outcome != Outcome.COMPLETE:
        sections["Errors"] = reply.errors

    refused_writes = [f"{write.path}: {write.words}" for write in find_abandoned_writes(workspace)]
    sections["Refused writes"] = "\n\n".join(refused_writes)

    if run.transcript:
        for name in ("prompt", "output", "errors"):
            sections[f"Transcript: {name}"] = read_run_file(workspace.state, name)
    return sections


def describe_ending(ending: Ending) -> str:
    """Return a sentence on what went wrong with the agent, or "" if it completed normally."""
    if ending.outcome == Outcome.COMPLETE or ending.reason:
        return ending.reason
    descriptions = {
        Outcome.TIMEOUT: "The agent ran out of time",
        Outcome.FAILED: f"The agent failed with status {ending.status}",
        Outcome.INTERRUPTED: "The run was interrupted",
        Outcome.CRASHED: "The gitmemory process that ran the agent died",
    }
    return f"{descriptions[ending.outcome]}. What the agent had written was saved, but its task may be half done."


def events_since_agent_started(run: OpenRun, events: Iterable[RunEvent]) -> Iterator[RunEvent]:
    """Yield the events from the run's "fire" event on. That event is logged just before the agent starts."""

    def is_not_start(event: RunEvent) -> bool:
        return event.event != EventKind.FIRE or event.run != run.run

    return dropwhile(is_not_start, events)


def _notes_for_next_run(
    workspace: Workspace,
    run: OpenRun,
    ending: Ending,
    reply: Reply,
    conversation_notes: Sequence[str],
    events: Iterable[RunEvent],
) -> list[str]:
    notes = [describe_ending(ending)]
    if reply.denied and not ending.reason:
        notes.append(f"The agent was denied {format_paths(reply.denied)}.")
    notes += conversation_notes
    notes += [_describe_refused_write(run, write) for write in find_abandoned_writes(workspace)]

    # Earlier events are left out, because this run's own prompt has already reported them.
    for event in events_since_agent_started(run, events):
        if event.event in (EventKind.RESCUE, EventKind.TROUBLE):
            notes.append(event.detail)

    unique_notes = [note for note in dict.fromkeys(notes) if note]
    return unique_notes[:_MAX_NOTES]


def _describe_refused_write(run: OpenRun, write: LoggedWrite) -> str:
    summary = f"A write to {write.path} was refused, and not made again"
    if run.conversation:
        # Do not quote the text: the note goes into the next prompt, which may belong to another conversation.
        return f"{summary}."
    return f'{summary}: "{shorten(write.words, _MAX_QUOTED_CHARS)}". {write.refusal}'
